export interface Failure {
  name: string;
  reason: string;
}

export interface Swept {
  removed: string[];
  /** The next sweep tries these again. */
  failed: Failure[];
}

export interface CollectOptions {
  dryRun?: boolean;
  /** The names of those that must stay. */
  irreplaceable?: readonly string[];
}

export interface CollectedImages {
  /** What this data folder's images and local environments take now, without their base images. */
  keptBytes: number;
  freedBytes: number;
  /** The part of what is kept that no budget removes. */
  irreplaceable: { count: number; bytes: number };
  removed: string[];
  failed: Failure[];
}

/** Neither method needs a database, or touches what a live process is using. */
export interface Housekeeping {
  /** Removes the containers, builds, disposable environments and temporary folders of dead processes. Never throws. */
  sweep(): Promise<Swept>;
  /** Removes this data folder's images and local environments, least recently used first, until the rest fit. */
  collectImages(budgetBytes: number, options?: CollectOptions): Promise<CollectedImages>;
}
