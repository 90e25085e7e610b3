import type { BugRequest } from "../task/bug-request";
import type { Source } from "../task/version";
import type { Task } from "./task";
import type { Workspace } from "./workspace";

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
