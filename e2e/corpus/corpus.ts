import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeUtf8 } from "../../server/engine/base/utf8";

/** A place in the corpus: published files that the project may not hold itself. */
export function corpusPath(...parts: string[]): string {
  const corpus = process.env.BUGSMITH_CORPUS;
  if (!corpus)
    throw new Error("Set BUGSMITH_CORPUS to the folder of sample files, which holds predictions/ and issues/.");
  return join(corpus, ...parts);
}

/** The text of each file in a folder of the corpus. */
export function corpusFiles(folder: string): { name: string; text: string }[] {
  const names = readdirSync(corpusPath(folder)).sort();
  if (names.length === 0) throw new Error(`The corpus has no files in ${folder}/.`);
  return names.map((name) => ({ name, text: decodeUtf8(readFileSync(corpusPath(folder, name)), name) }));
}
