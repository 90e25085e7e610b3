import { z } from "zod";
import { CouldNotRun } from "../../engine/base";
import type { RepositoryFacts } from "../rules/discovery";
import { secondsOf, timeOf } from "../rules/github/time";
import { type Client, PAGE_SIZE, type Page } from "./client";
import { pathOf } from "./repositories";
import { type Cursor, type ListedIssue, listedIssueSchema, readCursor } from "./schemas";

/** By time of change, in seconds. A page number would slip whenever an earlier issue changed. */
const positionSchema = z.object({
  /** What GitHub is asked for. It lags behind while the answer fits one page, so that the ETag holds. */
  since: z.int().nullable(),
  /** All that changed before this is done, and of this very second, those in `seen`. */
  at: z.int(),
  seen: z.array(z.int()),
});
type Position = z.infer<typeof positionSchema>;

export type WalkStart = { cursor: Cursor | null; since: string | null };

export interface ClosedIssues {
  /** Each cursor resumes the walk after its issue. */
  issues: { number: number; cursor: Cursor }[];
  /** It resumes after them all, now if there is `more`, or on a later day. */
  cursor: Cursor | null;
  more: boolean;
}

const pageSchema = z.array(listedIssueSchema);
const MOST_PAGES = 300;
/** After this long, nothing more will turn up with the same time. */
const SETTLED_SECONDS = 60;

const changedAt = (issue: ListedIssue): number => secondsOf(issue.updated_at);
const isNew = (issue: ListedIssue, { at, seen }: Position): boolean =>
  changedAt(issue) > at || (changedAt(issue) === at && !seen.includes(issue.number));
const mayHaveFix = ({ pull_request, state, state_reason }: ListedIssue): boolean =>
  !pull_request && state === "closed" && state_reason !== "not_planned" && state_reason !== "duplicate";

function startAt(since: string | null): Position {
  if (since === null) return { since: null, at: 0, seen: [] };
  const at = secondsOf(since);
  if (Number.isNaN(at)) throw new CouldNotRun("bad_input", "Give the day to start from as YYYY-MM-DD.");
  return { since: at - 1, at, seen: [] };
}

/** Asks from a second earlier, as GitHub documents `since` as "after". */
function past(issue: ListedIssue, position: Position): Position {
  const at = changedAt(issue);
  return { since: at - 1, at, seen: [...(at === position.at ? position.seen : []), issue.number] };
}

/** Reads up to the first page with something new. Null where the repository or its issues are gone. */
async function readOn(
  client: Client,
  first: string,
  position: Position,
): Promise<{ listed: ListedIssue[]; last: Page<ListedIssue[]> } | null> {
  const passed: string[] = [];
  let address = first;
  let last = await client.page(address, pageSchema, { cached: true });
  while (last?.next && !last.value.some((issue) => isNew(issue, position))) {
    if (passed.push(address) > MOST_PAGES) throw new CouldNotRun("bad_reply", "GitHub's list of issues doesn't end.");
    address = last.next;
    last = await client.page(address, pageSchema, { cached: true });
  }
  if (!last) return null;
  // When an issue changes, those behind it slip to earlier pages. Reading those again, backwards, catches them all.
  const listed = [...last.value];
  for (const earlier of passed.reverse())
    listed.push(...((await client.get(earlier, pageSchema, { cached: true })) ?? []));
  return { listed, last };
}

export async function listClosedIssues(
  client: Client,
  repository: RepositoryFacts,
  from: WalkStart,
): Promise<ClosedIssues> {
  const start = readCursor(from.cursor, positionSchema) ?? startAt(from.since);
  const query = `state=closed&sort=updated&direction=asc&per_page=${PAGE_SIZE}`;
  const address = `${pathOf(repository.name)}/issues?${query}${start.since === null ? "" : `&since=${timeOf(start.since)}`}`;
  const read = await readOn(client, address, start);
  if (!read) {
    client.log(`${repository.name} is gone, or has its issues turned off.`);
    return { issues: [], cursor: from.cursor, more: false };
  }

  const issues: ClosedIssues["issues"] = [];
  let position = start;
  for (const issue of read.listed.sort((a, b) => changedAt(a) - changedAt(b) || a.number - b.number)) {
    if (!isNew(issue, position)) continue;
    position = past(issue, position);
    if (mayHaveFix(issue)) issues.push({ number: issue.number, cursor: JSON.stringify(position) });
  }

  const hasNext = read.last.next !== null;
  const isSettled = !hasNext && read.last.answeredAt - position.at > SETTLED_SECONDS;
  const fitsOnePage = !hasNext && read.listed.length < PAGE_SIZE;
  const since = fitsOnePage ? start.since : position.at + (isSettled ? 1 : -1);
  // A new `since` is asked once now, so that a later run has an ETag for it.
  return { issues, cursor: JSON.stringify({ ...position, since }), more: hasNext || since !== start.since };
}
