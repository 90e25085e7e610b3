import type { Problem } from "../../engine/task";

export interface Amount {
  count: number;
  bytes: number;
}

/** What was removed, or on a dry run would be. */
export interface CollectionView {
  dry_run: boolean;
  blobs: Amount;
  drafts: Amount;
  job_logs: Amount;
  /** Images and local environments, with what the rest of them take, and what could not be removed. */
  environments: Amount & {
    kept_bytes: number;
    /** Those of the rest that were verified and are not known to build again, and so stay whatever the budget. */
    irreplaceable: Amount;
    budget_bytes: number;
    failed: { name: string; reason: string }[];
  };
  /** Blobs that nothing refers to, and whose grace has not ended. */
  waiting: Amount;
}

export interface CheckView {
  ok: boolean;
  /** How many of each there are. */
  blobs: number;
  releases: number;
  problems: Problem[];
}

/** A backup that was made or restored. Its problems are those of the data that it was made from. */
export interface BackupView extends CheckView {
  path: string;
  created_at: string;
}
