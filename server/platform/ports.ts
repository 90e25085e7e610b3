import type { Commits, EnginePorts, Housekeeping, Images } from "../engine/ports";
import type { FleetProbe, Machine } from "./ports/machine";
import type { Metrics } from "./ports/metrics";
import type { Webhook } from "./ports/webhook";

/**
 * All that a stage may touch while it runs. There is no database here, so it runs the same on any machine.
 * A feature adds its own ports in its `needs.ts`.
 */
export interface Ports extends EnginePorts {
  commits: Commits;
  downloadFile(url: string, limit: number, signal: AbortSignal): Promise<Uint8Array>;
  machine: Machine;
  fleetProbe: FleetProbe;
  images: Images;
  housekeeping: Housekeeping;
  metrics: Metrics;
  webhook: Webhook;
}
