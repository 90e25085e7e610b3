import type { BlobStore } from "../../engine/ports";
import type { StoredFile } from "../../platform/rules";

export interface Shelf {
  list(): AsyncIterable<StoredFile>;
  /** Removes a file, unless it has been used since `usedBy`. */
  remove(name: string, usedBy: number): boolean;
}

/** A folder of blobs, as those who look after it see it. */
export interface BlobShelf extends Shelf, BlobStore {
  /** Whether its bytes can be read, and have the hash that names them. */
  isWhole(hash: string): Promise<boolean>;
  createdAt(hash: string): number;
  /** What writers that were killed have left. */
  drafts: Shelf;
  /** Puts back what a collection had set aside when it was killed. */
  recover(): Promise<void>;
}
