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
