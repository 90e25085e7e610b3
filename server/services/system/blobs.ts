import { Refusal } from "../../domain/errors";
import type { Context } from "../context";

export function openBlob({ blobs }: Context, hash: string): Promise<Blob> {
  if (!blobs.has(hash)) throw new Refusal("not_found", `There is no blob ${hash}.`);
  return blobs.open(hash);
}
