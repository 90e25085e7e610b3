import type { FixHistory } from "./source";
import type { Task } from "./task";

/** Test files as an instance was released with them. */
export interface ReleasedFiles {
  baseCommit: string;
  /** The workspace, where it is at hand. Otherwise the buggy commit is sought in the repository. */
  archive: Blob | null;
  patch: string;
  /** Those to take, once the patch is applied. */
  paths: readonly string[];
  /** Those of them that must be there. */
  needed: readonly string[];
  /** Where they go in the new commit. */
  folder: string;
}

export interface FetchedCommit {
  committedAt: string;
  /** Both of its sides are the commit. */
  history: FixHistory;
  /** The commit, and then the same with these files laid over it. Null if they can't be had. */
  withFiles(files: ReleasedFiles): Promise<FixHistory | null>;
}

/** Any commit of a repository, as opposed to a fix. None of its code runs. */
export interface Commits {
  /** The `owner/name` that its instances would have. It asks no server. */
  identify(place: string): Promise<string>;
  withCommit<Result>(
    place: string,
    ref: string,
    task: Task,
    use: (commit: FetchedCommit) => Promise<Result>,
  ): Promise<Result>;
}
