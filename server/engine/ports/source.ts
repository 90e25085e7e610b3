import type { BugRequest } from "../task/bug-request";
import type { Submodule } from "../task/submodules";
import type { Source } from "../task/version";
import type { Task } from "./task";

/** Content by path. Null deletes the file. */
export type Files = ReadonlyMap<string, string | null>;

/** A version's buggy code, and states of it that are named by git tree ids. None of the code runs. */
export interface Workspace {
  /** The state that holds the buggy code. */
  buggy: string;
  read(state: string, path: string): Promise<string | undefined>;
  write(state: string, files: Files): Promise<string>;
  /** The state after a patch, or git's complaint. */
  apply(state: string, patch: string): Promise<{ state: string } | { complaint: string }>;
  changedPaths(from: string, to: string): Promise<string[]>;
  diff(from: string, to: string): Promise<string>;
}

export type Side = "before" | "after";

/** A project's files before and after a fix. */
export interface FixHistory {
  baseCommit: string;
  changedPaths(): Promise<string[]>;
  listFiles(side: Side): Promise<string[]>;
  read(side: Side, path: string): Promise<string | undefined>;
  /** Lines of the buggy side that hold this text, each as `path:line:text`. */
  search(text: string, most: number): Promise<string[]>;
  /** The fix's changes to these paths, as a patch. */
  diff(paths: readonly string[]): Promise<string>;
  /** The patch that gives these files of the buggy side this content. */
  patchFor(files: Readonly<Record<string, string>>): Promise<string>;
  /** The path of a .tar.gz of the buggy side: a git repository that holds that one commit and nothing later. */
  archiveWorkspace(): Promise<string>;
}

export interface FetchedFix {
  source: Source;
  repo: string;
  pull: number | null;
  fixedAt: string;
  licence: string | null;
  history: FixHistory;
}

export interface Sources {
  /** Fetches a fix, lends it to `use`, and removes what it fetched afterwards. */
  withFix<Result>(
    request: BugRequest["source"],
    task: Task,
    use: (fix: FetchedFix) => Promise<Result>,
  ): Promise<Result>;
  /** Lends `use` the path of a new archive that holds only this commit of an untrusted one. */
  repackWorkspace<Result>(
    archive: Blob,
    baseCommit: string,
    task: Task,
    use: (path: string) => Promise<Result>,
  ): Promise<Result>;
  /** Lends the code in a version's archive to `use`. Nothing is unpacked unless it calls `open`. */
  withWorkspace<Result>(
    archive: Blob,
    baseCommit: string,
    use: (open: () => Promise<Workspace>) => Promise<Result>,
  ): Promise<Result>;
}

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
  hash: string;
  committedAt: string;
  /** Both of its sides are the commit, with its submodules. */
  history: FixHistory;
  /** The commit, and then the same with these files laid over it. Null if they can't be had. */
  withFiles(files: ReleasedFiles): Promise<FixHistory | null>;
}

export interface LoggedCommit {
  commit: string;
  parents: string[];
  committedAt: string;
  subject: string;
  body: string;
}

export interface ChangedFile {
  path: string;
  isNew: boolean;
  /** Git's names for its content before and after. */
  objects: string[];
}

/** The history of a repository's default branch. */
export interface RepositoryLog {
  repo: string;
  /** Null for a folder with no hosted remote. */
  url: string | null;
  licence: string | null;
  /** The branch's tip comes first. */
  commits: LoggedCommit[];
  /** What each changes against its first parent. */
  filesChangedBy(commits: readonly LoggedCommit[]): Promise<ChangedFile[][]>;
  /** Each one's patch to these of its files, or null where that is too large or can't be read. */
  patchesOf(changes: readonly { commit: LoggedCommit; files: readonly ChangedFile[] }[]): Promise<(string | null)[]>;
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
    /** Just these are filled in, and each must be had. By default, all that can be. */
    submodules?: Submodule[],
  ): Promise<Result>;
  /** A folder is read in place. Of an address, no file is fetched until its patch is asked for. */
  withLog<Result>(place: string, task: Task, use: (log: RepositoryLog) => Promise<Result>): Promise<Result>;
}
