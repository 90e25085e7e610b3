import { z } from "zod";
import { memoised } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";
import type { RepositoryFacts } from "../rules/discovery";
import {
  CLOSE_AFTER_MERGE,
  type Closing,
  closedByDescription,
  closers,
  type IssueReference,
  isMergedAtClosing,
  type Mention,
} from "../rules/github/closing";
import { secondsOf, timeOf } from "../rules/github/time";
import { type Client, PAGE_SIZE } from "./client";
import { getRepository, pathOf } from "./repositories";
import {
  eventSchema,
  type Hit,
  hitSchema,
  type Issue,
  type IssueEvent,
  issueSchema,
  pullSchema,
  searchSchema,
} from "./schemas";

const MOST_EVENTS = 3000;
/** A text can name any number of repositories, and each costs a request. */
const MOST_OTHER_NAMES = 5;
/** Only these, and no token at all, are known to be shown every cross-reference. A fine-grained one is not. */
const CLASSIC_TOKEN = /^gh[po]_/;

/** One repository for the length of one trace, in which nothing is asked twice. */
export class Project {
  readonly path: string;
  /** Whether this token's timelines may leave out the pull requests that refer to an issue. */
  readonly mayMissReferences: boolean;
  /** Search doesn't follow renames, so it is given this name. */
  private currentName: string;

  constructor(
    readonly client: Client,
    readonly repository: RepositoryFacts,
    token: string | null,
  ) {
    this.path = pathOf(repository.name);
    this.mayMissReferences = token !== null && !CLASSIC_TOKEN.test(token);
    this.currentName = repository.name;
  }

  /** A transferred issue comes from its new repository: see `owns`. */
  readonly issue = memoised((number: number) => this.client.get(`${this.path}/issues/${number}`, issueSchema));
  readonly pull = memoised((number: number) => this.client.get(`${this.path}/pulls/${number}`, pullSchema));
  readonly timeline = memoised((number: number) =>
    this.client.list(`${this.path}/issues/${number}/timeline`, z.array(eventSchema), MOST_EVENTS / PAGE_SIZE),
  );

  private readonly isOwnName = memoised(async (name: string) => {
    if (name === this.repository.name.toLowerCase()) return true;
    const named = isRepositoryName(name) ? await getRepository(this.client, name) : null;
    if (named?.github_id !== this.repository.github_id) return false;
    this.currentName = named.name;
    return true;
  });

  private readonly search = memoised(async (query: string) => {
    const address = `/search/issues?q=${encodeURIComponent(query)}&per_page=${PAGE_SIZE}`;
    const found = await this.client.get(address, searchSchema(hitSchema), { resource: "search", absent: [422] });
    return (found?.items ?? []).flatMap((item) => item ?? []);
  });

  async owns(issue: Issue): Promise<boolean> {
    if (issue.repository?.id) return issue.repository.id === this.repository.github_id;
    const name = issue.repository_url?.split("/").slice(-2).join("/") ?? this.repository.name;
    return this.isOwnName(name.toLowerCase());
  }

  /** The numbers that refer to this repository, under any name that it has had. */
  async ownNumbers(references: IssueReference[]): Promise<number[]> {
    const nameOf = ({ repo }: IssueReference): string => (repo ?? this.repository.name).toLowerCase();
    const names = new Set([this.repository.name.toLowerCase(), ...references.map(nameOf)]);
    const own = new Set<string>();
    for (const name of [...names].slice(0, 1 + MOST_OTHER_NAMES)) if (await this.isOwnName(name)) own.add(name);
    return references.filter((reference) => own.has(nameOf(reference))).map(({ number }) => number);
  }

  /** The pull requests merged, or issues closed, within these seconds. */
  during(what: "merged" | "closed", from: number, to: number): Promise<Hit[]> {
    const kind = what === "merged" ? "pr" : "issue";
    return this.search(`repo:${this.currentName} is:${kind} ${what}:${timeOf(from)}..${timeOf(to)}`);
  }

  /** The merged pull requests whose description holds this number. */
  mergedWith(number: number): Promise<Hit[]> {
    return this.search(`repo:${this.currentName} is:pr is:merged in:body ${number}`);
  }
}

export type FixSearch = { mentions: number[] } & ({ pull: number } | { pull: null; why: string });

const UNKNOWN_COMMIT = 422;

/** REST says that there is such a link, but not what is at its other end. */
export function isLinkedByHand(events: IssueEvent[]): boolean {
  const countOf = (kind: string): number => events.filter(({ event }) => event === kind).length;
  return countOf("connected") > countOf("disconnected");
}

async function saysItCloses(project: Project, { body }: Hit, issue: Issue): Promise<boolean> {
  const withKeyword = closedByDescription(body ?? "").filter(({ number }) => number === issue.number);
  return (await project.ownNumbers(withKeyword)).length > 0;
}

const mergedAtClosing = (project: Project, { at }: Closing): Promise<Hit[]> =>
  project.during("merged", at - CLOSE_AFTER_MERGE.latest, at - CLOSE_AFTER_MERGE.earliest);

/** It asks by time first, as a small number is in more descriptions than one page of a search holds. */
async function closersBySearch(project: Project, issue: Issue, closing: Closing): Promise<Mention[]> {
  for (const search of [() => mergedAtClosing(project, closing), () => project.mergedWith(issue.number)]) {
    const withKeyword: Mention[] = [];
    for (const hit of await search()) {
      const mergedAt = (await saysItCloses(project, hit, issue)) && (await project.pull(hit.number))?.merged_at;
      if (mergedAt) withKeyword.push({ number: hit.number, mergedAt: secondsOf(mergedAt), hasKeyword: true });
    }
    if (withKeyword.length > 0) return withKeyword;
  }
  return [];
}

async function mentionsOf(project: Project, issue: Issue, events: IssueEvent[]): Promise<Mention[]> {
  const mentions = new Map<number, Mention>();
  for (const { event, source } of events) {
    const from = source?.issue;
    if (event !== "cross-referenced" || !from?.pull_request || from.state !== "closed") continue;
    if (from.pull_request.merged_at === null || !(await project.owns(from))) continue;
    // Older servers leave the time of the merge out.
    const mergedAt = from.pull_request.merged_at ?? (await project.pull(from.number))?.merged_at;
    if (!mergedAt) continue;
    const hasKeyword = await saysItCloses(project, from, issue);
    mentions.set(from.number, { number: from.number, mergedAt: secondsOf(mergedAt), hasKeyword });
  }
  return [...mentions.values()];
}

/** The first to be merged: a later one, such as a release, only carried the commit along. */
async function pullOfCommit({ client, path, repository }: Project, sha: string): Promise<number | undefined> {
  const pulls = await client.list(`${path}/commits/${sha}/pulls`, z.array(pullSchema), 1, { absent: [UNKNOWN_COMMIT] });
  return pulls
    .filter(({ merged_at, base }) => merged_at && (base?.repo?.id ?? repository.github_id) === repository.github_id)
    .sort((a, b) => secondsOf(a.merged_at as string) - secondsOf(b.merged_at as string))[0]?.number;
}

async function pullLinkedByHand(project: Project, mentions: Mention[], closing: Closing): Promise<number | undefined> {
  const mentioned = mentions.filter(({ mergedAt }) => isMergedAtClosing(mergedAt, closing));
  const merged = mentioned.length > 0 ? mentioned : await mergedAtClosing(project, closing);
  return merged.length === 1 ? merged[0]?.number : undefined;
}

/** A backport repeats the fix's description, so one for the default branch comes first. */
async function bestCloser(project: Project, withKeyword: Mention[]): Promise<number | undefined> {
  for (const { number } of withKeyword.slice(0, 5))
    if (withKeyword.length === 1 || (await project.pull(number))?.base?.ref === project.repository.default_branch)
      return number;
  return withKeyword[0]?.number;
}

/** The merged pull request behind an issue's last close, by the strongest evidence first. */
export async function findFix(project: Project, issue: Issue): Promise<FixSearch> {
  if (issue.state !== "closed") return { pull: null, why: "The issue is still open.", mentions: [] };
  if (issue.state_reason === "not_planned" || issue.state_reason === "duplicate") {
    const reason = issue.state_reason === "duplicate" ? "a duplicate" : "not planned";
    return { pull: null, why: `The issue was closed as ${reason}.`, mentions: [] };
  }

  const events = await project.timeline(issue.number);
  // Its last close would be among the events that were not read.
  if (events.length >= MOST_EVENTS)
    return { pull: null, why: "The issue's timeline is too long to read.", mentions: [] };
  const closed = events.findLast(({ event }) => event === "closed");
  const reopenedAt = events.findLast(({ event }) => event === "reopened")?.created_at;
  const closing: Closing = {
    at: secondsOf(issue.closed_at ?? closed?.created_at ?? ""),
    reopenedAt: reopenedAt ? secondsOf(reopenedAt) : null,
  };
  const found = await mentionsOf(project, issue, events);
  let pull = closed?.commit_id ? await pullOfCommit(project, closed.commit_id) : undefined;
  const isUnexplained = pull === undefined && closers(found, closing).length === 0;
  if (isUnexplained && project.mayMissReferences && !Number.isNaN(closing.at)) {
    const searched = await closersBySearch(project, issue, closing);
    found.push(...searched.filter(({ number }) => !found.some((known) => known.number === number)));
  }

  const withKeyword = closers(found, closing);
  pull ??= await bestCloser(
    project,
    withKeyword.filter(({ mergedAt }) => isMergedAtClosing(mergedAt, closing)),
  );
  if (!closed?.commit_id) {
    if (isLinkedByHand(events) && !Number.isNaN(closing.at)) pull ??= await pullLinkedByHand(project, found, closing);
    pull ??= await bestCloser(project, withKeyword);
  }

  const mentions = found.map(({ number }) => number);
  if (pull !== undefined) return { pull, mentions };
  const why = closed?.commit_id
    ? `Commit ${closed.commit_id.slice(0, 7)} closed the issue, and is in no merged pull request of this repository.`
    : "No merged pull request of this repository closed the issue.";
  return { pull: null, why, mentions };
}
