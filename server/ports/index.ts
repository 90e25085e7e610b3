import type { BlobStore } from "./blob-store";
import type { Machine } from "./machine";
import type { Sandboxes } from "./sandbox";
import type { Sources } from "./source";

/** All that a stage may touch while it runs. There is no database here, so it runs the same on any machine. */
export interface Ports {
  blobs: BlobStore;
  sources: Sources;
  machine: Machine;
  sandboxes: Sandboxes;
}
