import type { Commits, EnginePorts, Housekeeping, Images } from "../engine/ports";

/**
 * All that a stage may touch while it runs. There is no database here, so it runs the same on any machine.
 * A feature adds its own ports in its `needs.ts`.
 */
export interface Ports extends EnginePorts {
  commits: Commits;
  downloadFile(url: string, limit: number, signal: AbortSignal): Promise<Uint8Array>;

  images: Images;
  housekeeping: Housekeeping;
  /** Whether the disks of the data folder and of temporary files can take a job. */
  hasRoom(): boolean;
}
