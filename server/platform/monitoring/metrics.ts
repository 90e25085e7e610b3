import { stat, statfs } from "node:fs/promises";
import { join } from "node:path";
import type { Metrics, Reading } from "../ports/metrics";

type Client = typeof import("prom-client");
type Sample = [labels: Record<string, string>, value: number];

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
/** Gauges with a counter's name, which promtool refuses. Each has a twin without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

const sizeOf = (path: string): Promise<number> =>
  stat(path).then(
    ({ size }) => size,
    () => 0,
  );

const by = (label: string, values: Record<string, number>): Sample[] =>
  Object.entries(values).map(([name, value]) => [{ [label]: name }, value]);

async function renderReading({ Registry, Gauge, Counter }: Client, reading: Reading, dataDir: string): Promise<string> {
  const registry = new Registry();
  function add(name: string, help: string, given: number | Sample[]): void {
    const samples: Sample[] = typeof given === "number" ? [[{}, given]] : given;
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const options = { name: `bugsmith_${name}`, help, labelNames, registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  const database = join(dataDir, "bugsmith.db");
  const [main, journal, disk] = await Promise.all([sizeOf(database), sizeOf(`${database}-wal`), statfs(dataDir)]);
  const jobs = reading.jobs.map(({ count, ...labels }): Sample => [labels, count]);

  add("jobs", "Jobs by kind and state", jobs);
  add("oldest_queued_job_age_seconds", "Age of the oldest queued job, or 0", reading.oldestQueuedSeconds);
  add("workers", "Live workers, beside the data or on other machines", by("place", reading.workers));
  add("candidates", "Candidates", reading.candidates);
  add("instances", "Instances", reading.instances);
  add("releases", "Releases", reading.releases);
  add("open_errata", "Errata that are open", reading.openErrata);
  add("model_calls_total", "Calls to the model", reading.model.calls);
  add("model_tokens_total", "Tokens that count against the caps", reading.model.tokens);
  add("model_cost_dollars_total", "US dollars that count against the caps", reading.model.usd);
  add("webhook_deliveries", "Events that the webhook has not accepted", by("state", reading.deliveries));
  add("database_bytes", "Size of the database and its journal", main + journal);
  add("disk_free_bytes", "Free space on the data folder's disk", disk.bavail * disk.bsize);
  return registry.metrics();
}

async function start(dataDir: string): Promise<Metrics> {
  const { default: client } = await import("prom-client");
  const register = new client.Registry();
  client.collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 50 });
  for (const name of MISNAMED) register.removeSingleMetric(name);
  const requests = new client.Counter({
    name: "bugsmith_http_requests_total",
    help: "Requests that have ended",
    labelNames: ["method", "route", "status"],
    registers: [register],
  });
  const durations = new client.Histogram({
    name: "bugsmith_http_request_duration_seconds",
    help: "Time from a request's headers to its answer's last byte",
    labelNames: ["method", "route"],
    buckets: BUCKET_SECONDS,
    registers: [register],
  });
  return {
    countRequest({ method, route, status, seconds }) {
      requests.inc({ method, route, status });
      durations.observe({ method, route }, seconds);
    },
    render: async (reading) => `${await renderReading(client, reading, dataDir)}\n${await register.metrics()}`,
  };
}

/** It starts at its first use, so that only the server pays for it. */
export function createMetrics(dataDir: string): Metrics {
  let starting: Promise<Metrics> | undefined;
  const started = (): Promise<Metrics> => {
    starting ??= start(dataDir);
    return starting;
  };
  return {
    countRequest: (request) => void started().then((metrics) => metrics.countRequest(request)),
    render: async (reading) => (await started()).render(reading),
  };
}
