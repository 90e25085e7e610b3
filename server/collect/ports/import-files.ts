import type { ImportedRecord, Rejection } from "../rules/imported";
import type { ReleaseRow } from "../rules/release-import";

/** A file or folder on this machine, and what to call it in messages. */
export interface ImportPath {
  path: string;
  name: string;
}

export interface ImportFiles {
  /** Every record in these files, folders and archives, one at a time. Whatever can't be used is a rejection. */
  read(paths: readonly ImportPath[]): AsyncIterable<ImportedRecord | ReleaseRow | Rejection>;
  /** The same for uploads. A file's name may hold its place in a dropped folder, such as `run/issue_7/f2p.txt`. */
  readUploads(files: readonly File[]): AsyncIterable<ImportedRecord | ReleaseRow | Rejection>;
}
