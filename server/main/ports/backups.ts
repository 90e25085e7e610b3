import type { Problem } from "../../engine/task";
import type { Manifest } from "../../platform/rules";
import type { BlobShelf } from "./shelf";

export interface BackupFolder {
  database: string;
  blobs: BlobShelf;
  /** Null where it can't be read. */
  hashOf(file: string): Promise<string | null>;
}

export interface BackupDraft extends BackupFolder {
  /** From the data folder. */
  copyBlobs(hashes: readonly string[], signal: AbortSignal): Promise<void>;
  saveEnvironments(names: readonly string[], signal: AbortSignal): Promise<Pick<Manifest, "archives" | "problems">>;
}

export interface Backups {
  /** Fills a draft beside `path`, which takes that name only once it is whole and on the disk. */
  write(path: string, fill: (draft: BackupDraft) => Promise<Manifest>): Promise<Manifest>;
  /** Refuses what is not a finished backup. The manifest is as it was found. */
  open(path: string): BackupFolder & { manifest: unknown };
  /** Refuses a data folder that holds anything but what an unfinished restore left. */
  requireEmptyTarget(): void;
  /** Copies a backup into the data folder, the database last. Until then, nothing opens that folder. Gives the environments that failed. */
  install(path: string, manifest: Manifest, signal: AbortSignal): Promise<Problem[]>;
}
