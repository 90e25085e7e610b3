export interface SubmittedFile {
  /** With its place in a folder or archive, where it has one. */
  name: string;
  bytes: Uint8Array;
}

export const isResultPatch = (path: string): boolean => /(?:^|\/)generated_patch\.diff$/i.test(path);
export const isPatchName = (path: string): boolean => /\.(?:patch|diff)$/i.test(path);
export const isTrajectoryName = (path: string): boolean => /(?:\.traj|(?:^|[/._-])traj(?:ectory)?\.json)$/i.test(path);
export const isJsonName = (path: string): boolean => /\.(?:json|jsonl|ndjson)$/i.test(path);

/** Whether a file in a folder or archive may be part of a submission. Logs and the like are not read. */
export const mayBeSubmitted = (path: string): boolean =>
  isPatchName(path) || isTrajectoryName(path) || isJsonName(path);
