import { jsonIfAny, LIMITS, LineSplitter } from "../../../engine/base";
import { escapeRegExp } from "../../../engine/languages";
import { isRepositoryName, valueAt } from "../../../platform/rules";

// Only a letter that has case continues a word, since Chinese and Japanese put no space before an English one.
// The other two branches are the humps of "myAgent" and "LLMAgent".
const WORD_START = /(?<![\p{LC}\p{M}])|(?<=\p{Ll})(?=\p{Lu})|(?=\p{Lu}\p{Ll})/uy;

function startsWord(text: string, offset: number): boolean {
  WORD_START.lastIndex = offset;
  return WORD_START.test(text);
}

/** Tells whether a text has one of the keywords at the start of a word, ignoring case. With none, any text does. */
export function keywordMatcher(keywords: readonly string[]): (text: string) => boolean {
  const literals = keywords.map((keyword) => escapeRegExp(keyword.trim())).filter(Boolean);
  if (literals.length === 0) return () => true;
  // One character is consumed at a time, so that a find inside a word doesn't hide one that overlaps it.
  const anyKeyword = new RegExp(`(?=${literals.join("|")}).`, "giu");
  return (text) => {
    for (const { index } of text.matchAll(anyKeyword)) if (startsWord(text, index)) return true;
    return false;
  };
}

/** An event of a repository. */
interface Sighting {
  /** `owner/name`. */
  repository: string;
  /** An issue was closed, or a pull request was merged. */
  isClosing: boolean;
  /** The repository's name. A closing adds its description, and the title and body, as far as it has them. */
  texts: string[];
}

// A quote inside a JSON string is escaped, so no title or body can match these two.
const EVENT_TYPE = /"type"\s*:\s*"\w+Event"/;
const CLOSING_ACTION = /"action"\s*:\s*"(?:closed|merged)"/;
/** JSON may spell a letter as an escape, which the patterns above would miss. */
const ESCAPED_LETTER = /\\u00[4-7]/;
const LIKE_A_REPOSITORY = /"name"\s*:\s*"([\w-]{1,100}\\?\/[\w.-]{1,100})"/g;

/** Since October 2025 a pull request's payload may not say whether it was merged. Then it may have been. */
function mayBeMerged(pull: unknown): boolean {
  const merged = valueAt(pull, "merged");
  return typeof merged === "boolean" ? merged : valueAt(pull, "merged_at") !== null;
}

function sightingOf(event: unknown): Sighting | null {
  const type = valueAt(event, "type");
  const action = valueAt(event, "payload.action");
  const subject = valueAt(event, type === "IssuesEvent" ? "payload.issue" : "payload.pull_request");
  const isClosedIssue = type === "IssuesEvent" && action === "closed";
  const isMerge = type === "PullRequestEvent" && (action === "merged" || (action === "closed" && mayBeMerged(subject)));

  const repository = valueAt(event, "repo.name");
  if (typeof repository !== "string" || !isRepositoryName(repository)) return null;
  if (!isClosedIssue && !isMerge) return { repository, isClosing: false, texts: [repository] };
  const description = valueAt(subject, "base.repo.description");
  const texts = [repository, description, valueAt(subject, "title"), valueAt(subject, "body")];
  return { repository, isClosing: true, texts: texts.filter((text) => typeof text === "string") };
}

/**
 * Reads one line of GH Archive. Parsing takes most of the time, so a line is parsed only if it may be a closing or
 * may name a wanted repository. Any other passes as an event if it is in braces and names an event's type.
 */
export function readEventLine(
  line: Buffer,
  isWanted: (repository: string) => boolean,
): Sighting | "other_event" | "blank" | "unreadable" {
  // To trim(), a byte order mark is white space.
  const text = line.toString().trim();
  if (text === "") return "blank";
  if (!text.startsWith("{") || !text.endsWith("}")) return "unreadable";
  const namesWanted = [...text.matchAll(LIKE_A_REPOSITORY)].some(([, name = ""]) => isWanted(name.replace("\\", "")));
  if (!namesWanted && !CLOSING_ACTION.test(text) && !ESCAPED_LETTER.test(text)) {
    return EVENT_TYPE.test(text) ? "other_event" : "unreadable";
  }

  const event = jsonIfAny(text);
  const type = valueAt(event, "type");
  if (typeof type !== "string" || !/^\w+Event$/.test(type)) return "unreadable";
  return sightingOf(event) ?? "other_event";
}

export interface ArchiveHour {
  events: number;
  /** The events in which an issue was closed or a pull request merged. */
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
): Promise<ArchiveHour> {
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
