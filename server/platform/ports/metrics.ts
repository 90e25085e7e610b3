import type { JobKind, JobState } from "../rules/states";

/** What the database holds at one moment. */
export interface Reading {
  jobs: { kind: JobKind; state: JobState; count: number }[];
  oldestQueuedSeconds: number;
  workers: Record<"local" | "remote", number>;
  candidates: number;
  instances: number;
  releases: number;
  openErrata: number;
  model: { calls: number; tokens: number; usd: number };
  deliveries: Record<"waiting" | "failed", number>;
}

export interface Metrics {
  countRequest(request: { method: string; route: string; status: number; seconds: number }): void;
  /** Prometheus's text format: the reading, the requests so far, the disk and this process. */
  render(reading: Reading): Promise<string>;
}
