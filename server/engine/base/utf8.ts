import { Refusal } from "./errors";

export function decodeUtf8(bytes: Uint8Array, name: string, advice = "Save it as UTF-8 and try again."): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("bad_input", `${name} is not UTF-8 text. ${advice}`);
  }
}
