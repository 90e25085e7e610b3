import type { UnreferencedSince } from "../../platform/rules";
import type { Backups } from "./backups";
import type { BlobShelf, Shelf } from "./shelf";

export interface Lock {
  unlock(): void;
}

/** The files of the data folder. */
export interface Storage {
  blobs: BlobShelf;
  /** Each is named by its job's id. */
  jobLogs: Shelf;
  backups: Backups;
  /** Whether the disks of the data folder and of temporary files can take a job. */
  hasRoom(): boolean;
  /** Null where there is none. */
  databaseCreatedAt(): number | null;
  /** Keeps collections and backups apart. Null while another holds it. It ends with its process. */
  tryLock(): Lock | null;
  readUnreferenced(): { at: number; since: UnreferencedSince };
  writeUnreferenced(at: number, since: UnreferencedSince): void;
}
