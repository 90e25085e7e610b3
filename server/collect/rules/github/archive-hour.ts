import { LIMITS, LineSplitter } from "../../../engine/base";
import { keywordMatcher } from "../keywords";
import { readEventLine } from "./archive-event";

export interface ScannedHour {
  events: number;
  closings: number;
  unreadable: number;
  /** In the order and the spelling in which they first counted. */
  repositories: string[];
}

/**
 * Finds, in an hour's unpacked bytes, the repositories where a closing holds one of the keywords. The archive has
 * lacked most closings since mid-2026, so any other event counts too if its repository's name holds one.
 */
export async function scanHour(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  keywords: readonly string[],
): Promise<ScannedHour> {
  const hasKeyword = keywordMatcher(keywords);
  // With no keywords, that would be every repository that anyone pushed to.
  const isWanted = keywords.length > 0 ? hasKeyword : () => false;
  const spellings = new Map<string, string>();
  let events = 0;
  let closings = 0;
  let unreadable = 0;

  const lines = new LineSplitter(LIMITS.archiveLineBytes, (line) => {
    const found = line ? readEventLine(line, isWanted) : "unreadable";
    if (found === "unreadable") unreadable++;
    else if (found !== "blank") events++;
    if (typeof found === "string") return;
    if (found.isClosing) closings++;
    const key = found.repository.toLowerCase();
    if (!spellings.has(key) && found.texts.some(found.isClosing ? hasKeyword : isWanted))
      spellings.set(key, found.repository);
  });
  for await (const chunk of chunks) lines.write(chunk);
  lines.end();
  return { events, closings, unreadable, repositories: [...spellings.values()] };
}
