import Sqlite from "better-sqlite3";
import { wordsIn } from "../server/engine/base";

/** Gives the places of the texts that hold a string, which must be in lower case and have no white space. */
export type TextSearch = (part: string) => Set<number>;

/** The index is a database of its own in memory, so backups and collection never meet it. */
export function searchOver(texts: readonly string[]): TextSearch {
  const sqlite = new Sqlite(":memory:");
  sqlite.exec("create virtual table texts using fts5(words, tokenize='trigram case_sensitive 1', detail=none)");
  // GLOB stops reading at a NUL.
  const words = texts.map((text) => wordsIn(text.replaceAll("\0", " ")).join(" "));
  sqlite.prepare("insert into texts (rowid, words) select key, value from json_each(?)").run(JSON.stringify(words));
  const find = sqlite.prepare<[string], number>("select rowid from texts where words glob ?").pluck();
  return (part) => new Set(part.includes("\0") ? [] : find.all(`*${part.replace(/[*?[]/g, "[$&]")}*`));
}
