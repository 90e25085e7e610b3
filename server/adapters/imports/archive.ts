import { messageOf, Refusal } from "../../domain/errors";
import type { Rejection } from "../../domain/imported";
import { containerOf } from "../../formats/imports/container";
import { foldersOf } from "./entries";
import type { Folder } from "./folder";
import { openSpool } from "./spool";
import { unpackTar } from "./tar";
import { unpackZip } from "./zip";

/** The folders of an archive. A damaged one is refused whole, since a folder of it could lack files unnoticed. */
export async function* archiveFolders(where: string, bytes: Uint8Array): AsyncGenerator<Folder | Rejection> {
  const unpack = containerOf(bytes) === "zip" ? unpackZip : unpackTar;
  const spool = await openSpool();
  try {
    const entries = await unpack(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), spool).catch((error) => {
      throw error instanceof Refusal ? error : new Refusal("bad_input", `it can't be unpacked (${messageOf(error)})`);
    });
    yield* foldersOf(where, entries);
  } finally {
    await spool.close();
  }
}
