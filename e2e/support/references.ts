import { existsSync } from "node:fs";
import { databaseIn } from "../../db/open";
import { everyRow, withSnapshot } from "../../db/snapshot";
import { allReferences, findUnmentioned } from "../../server/main/storage/references";
import { blobsIn, namesOn } from "../../server/main/storage/shelves";

/** The blobs that a data folder's rows lead to in a way that `check` doesn't know of, and so would not miss. */
export async function undeclaredBlobs(data: string): Promise<string[]> {
  if (!existsSync(databaseIn(data))) return [];
  const blobs = blobsIn(data);
  const stored = await namesOn(blobs);
  if (stored.length === 0) return [];
  return withSnapshot(databaseIn(data), async (snapshot) => {
    const known = await findUnmentioned(everyRow(snapshot), blobs, stored, new AbortController().signal);
    const readDocument = (hash: string): string | null => (blobs.has(hash) ? blobs.readText(hash) : null);
    for (const { hash } of allReferences(everyRow(snapshot), readDocument)) known.add(hash);
    return stored.filter((hash) => !known.has(hash));
  });
}
