import { z } from "zod";
import { secondsOf, timeOf } from "./time";

const SEARCH_CAP = 1000;
export const SEARCH_PAGE_SIZE = 100;
const DAY = 86_400;
const FIRST_REPOSITORY = secondsOf("2007-10-01T00:00:00Z");

/** The first and last second of creation. */
type Slice = [number, number];

export const searchWalkSchema = z.object({
  page: z.int().min(1),
  /** Those still to read, the current one first. Null while the query is asked as it was given. */
  slices: z.array(z.tuple([z.int(), z.int()])).nullable(),
  /** Makes the walk end whatever the server answers. */
  splitsLeft: z.int(),
  /** The ids on the first page, which the slices hold again. */
  given: z.array(z.int()),
});
export type SearchWalk = z.infer<typeof searchWalkSchema>;

export const NEW_SEARCH: SearchWalk = { page: 1, slices: null, splitsLeft: 0, given: [] };

interface SearchPage {
  total: number;
  hasNext: boolean;
  items: { id: number; createdAt: number | null }[];
}

interface SearchStep {
  /** The ids to hand on. */
  take: number[];
  next: SearchWalk | null;
  /** Whether results past the cap were given up here. */
  isCutShort: boolean;
}

const wordsOf = (query: string): string[] => query.match(/(?:"[^"]*"|\S)+/g) ?? [];
const isCreated = (word: string): boolean => /^created:/i.test(word);

function spanOf(text: string): Slice {
  if (text === "*") return [-Infinity, Infinity];
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return [secondsOf(text), secondsOf(text) + DAY - 1];
  const time = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(Z|[+-]\d\d:\d\d)?$/.exec(text);
  const second = time ? secondsOf(`${time[1]}${time[2] ?? "Z"}`) : Number.NaN;
  return [second, second];
}

function rangeOf(value: string): Slice {
  const [from = "", to] = value.split("..");
  if (to !== undefined) return [spanOf(from)[0], spanOf(to)[1]];
  const [first, last] = spanOf(value.replace(/^[<>]=?/, ""));
  if (value.startsWith(">")) return [value.startsWith(">=") ? first : last + 1, Infinity];
  if (value.startsWith("<")) return [-Infinity, value.startsWith("<=") ? last : first - 1];
  return [first, last];
}

/** All that the query allows, or null where its own qualifiers can't be put as one range. */
function wholeRange(query: string, now: number): Slice | null {
  const [own = "created:*", ...others] = wordsOf(query).filter(isCreated);
  const [from, to] = rangeOf(own.slice("created:".length).replaceAll('"', ""));
  // Not today, so that the slices stay the same from run to run, and their ETags with them.
  const yearsEnd = Date.UTC(new Date(now * 1000).getUTCFullYear() + 1, 0) / 1000;
  const range: Slice = [Math.max(from, FIRST_REPOSITORY), Math.min(to, yearsEnd)];
  return others.length === 0 && range[0] < range[1] ? range : null;
}

function halves([from, to]: Slice): Slice[] {
  const middle = Math.floor((from + to) / 2);
  return [
    [middle + 1, to],
    [from, middle],
  ];
}

export function queryAt(query: string, walk: SearchWalk): string {
  const slice = walk.slices?.[0];
  if (!slice) return query;
  return [...wordsOf(query).filter((word) => !isCreated(word)), `created:${slice.map(timeOf).join("..")}`].join(" ");
}

/** What to make of the page that `queryAt` asked for. A range with more than the cap is halved, newer half first. */
export function stepSearch(query: string, walk: SearchWalk, page: SearchPage, now: number): SearchStep {
  const take = page.items.map(({ id }) => id).filter((id) => !walk.given.includes(id));
  const isOverCap = walk.page === 1 && page.total > SEARCH_CAP;
  const [slice, ...later] = walk.slices ?? [];

  if (slice) {
    const strays = page.items.some(({ createdAt: at }) => at !== null && (at < slice[0] - DAY || at > slice[1] + DAY));
    // The server ignores slices, so the rest of the plain query is all that there is to get.
    if (strays) return { take: [], next: { ...walk, slices: null, page: 2 }, isCutShort: true };
    if (isOverCap && slice[0] < slice[1] && walk.splitsLeft > 0) {
      const next = { ...walk, slices: [...halves(slice), ...later], splitsLeft: walk.splitsLeft - 1 };
      return { take: [], next, isCutShort: false };
    }
  } else if (isOverCap) {
    const range = wholeRange(query, now);
    const splitsLeft = 64 + Math.ceil(page.total / 25);
    if (range) return { take, next: { page: 1, slices: halves(range), splitsLeft, given: take }, isCutShort: false };
  }

  const hasNextPage = page.hasNext && walk.page * SEARCH_PAGE_SIZE < SEARCH_CAP;
  const nextSlice = later.length > 0 ? { ...walk, page: 1, slices: later } : null;
  return { take, next: hasNextPage ? { ...walk, page: walk.page + 1 } : nextSlice, isCutShort: isOverCap };
}
