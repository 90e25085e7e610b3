import type { Task } from "../../engine/ports";
import type { Lead } from "../rules/lead";
import type { RepositoryFacts } from "../rules/repository";

type Caller = Pick<Task, "signal" | "log">;

/** Where a walk stands. It is stored between jobs, and means something only to the adapter. */
export type Cursor = string;

export interface ClosedIssue {
  number: number;
  /** Resumes the walk after this issue. */
  cursor: Cursor;
}

/** A lead, or why there is none. `lead` then holds the issue alone, if there is such an issue. */
export type Traced = { lead: Lead; why_no_fix: null } | { lead: Lead | null; why_no_fix: string };

export interface GitHubAccess {
  /** Requests left this hour, or null where the server sets no limit. */
  remaining: number | null;
  limit: number | null;
}

/** Any method throws `Paused` for a rate limit that is too long to wait out, and `CouldNotRun` for other trouble. */
export interface GitHub {
  /** Has the next request sent, whatever limit was met before. */
  forgetLimits(): void;
  /** Follows renames. Null where it is gone, private or blocked. */
  getRepository(name: string, caller: Caller): Promise<RepositoryFacts | null>;
  /** The default branch's files. `whole` is false where GitHub cut the list short. */
  listFiles(repository: RepositoryFacts, caller: Caller): Promise<{ paths: string[]; whole: boolean }>;
  /** A file's text, or with no path the README. Null where there is none. */
  readFile(file: { repo: string; path?: string; ref?: string }, caller: Caller): Promise<string | null>;
  /** One page of a search that goes on past GitHub's cap of 1,000 results. `next` is null at its end. */
  searchRepositories(
    query: string,
    cursor: Cursor | null,
    caller: Caller,
  ): Promise<{ repositories: RepositoryFacts[]; next: Cursor | null }>;
  /**
   * The next closed issues that changed after the cursor, or with none after `since`. Pull requests, and issues closed
   * as not planned, are passed over. `cursor` resumes after them all, now if there is `more`, or on a later day.
   */
  listClosedIssues(
    repository: RepositoryFacts,
    from: { cursor: Cursor | null; since: string | null },
    caller: Caller,
  ): Promise<{ issues: ClosedIssue[]; cursor: Cursor | null; more: boolean }>;
  /** From an issue to the merged pull request that fixed it, or from a pull request to the issues that it closed. */
  trace(repository: RepositoryFacts, number: number, caller: Caller): Promise<Traced>;
  /** The same, where someone else says which pull request fixed the issue. */
  tracePair(repository: RepositoryFacts, issue: number, pull: number, caller: Caller): Promise<Traced>;
  checkAccess(caller: Caller): Promise<GitHubAccess>;
}
