import { hashOf } from "../../../engine/base";
import type { Definition } from "./definition";

/** Names all that decides how an agent behaves, which its name does not. */
export function fingerprintOf({ command, inside, packages, model, flags, skill, prompt }: Definition): string {
  return hashOf({ command, model, flags, skill, prompt, ...(inside && { inside, packages }) });
}
