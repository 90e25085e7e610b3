import { keywordMatcher } from "../domain/keywords";
import { LIMITS } from "../domain/limits";
import { readEventLine } from "./archive-event";
import { LineSplitter } from "./lines";

export interface ScannedHour {
  events: number;
  unreadable: number;
  /** In the order and the spelling in which they first counted. */
  repositories: string[];
}

/** Finds, in an hour's unpacked bytes, the repositories where a closing holds one of the keywords. */
export async function scanHour(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  keywords: readonly string[],
): Promise<ScannedHour> {
  const hasKeyword = keywordMatcher(keywords);
  const spellings = new Map<string, string>();
  let events = 0;
  let unreadable = 0;

  const lines = new LineSplitter(LIMITS.archiveLineBytes, (line) => {
    const found = line ? readEventLine(line) : "unreadable";
    if (found === "unreadable") unreadable++;
    else if (found !== "blank") events++;
    if (typeof found === "string") return;
    const key = found.repository.toLowerCase();
    if (!spellings.has(key) && found.texts.some(hasKeyword)) spellings.set(key, found.repository);
  });
  for await (const chunk of chunks) lines.write(chunk);
  lines.end();
  return { events, unreadable, repositories: [...spellings.values()] };
}
