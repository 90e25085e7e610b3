import { and, count, eq, min } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { wallTimeOf } from "../../engine/base";
import { authorise, type Context } from "../context";
import { isStuck } from "../jobs/control";
import { findJob, isOpenJob, newestJobs, viewJob } from "../jobs/read";
import { stageOf } from "../jobs/stage";
import { hasModelOf, kindsForServer, kindsForWorker, runsCode } from "../rules/workers/placement";
import { modelLabel, OFF_REDIS } from "../rules/workers/protocol";
import type { FleetView, QueueView, WorkerView } from "../views/jobs";
import { findLiveWorker, isLost, REMEMBERED_MS, type RemoteWorker, usableWorkers, workersSeenWithin } from "./fleet";

const FAILURES_LISTED = 30;

function hindrancesOf(worker: RemoteWorker, serverModel: string | null): string[] {
  const { reaches_redis, sandbox, model } = worker;
  return [
    !reaches_redis && OFF_REDIS,
    sandbox && !runsCode(sandbox) && `It has no container engine, so it runs no tests. ${sandbox.detail}`,
    !hasModelOf(serverModel, worker) &&
      `Its model is ${model ?? "not set"}, and the server's is ${serverModel}. Give it the server's BUGSMITH_LLM_ settings, or it neither verifies nor runs agents.`,
  ].filter((text) => typeof text === "string");
}

/** A lost worker that was started again under its name is no longer missing. */
function withoutReplaced(all: readonly RemoteWorker[]): RemoteWorker[] {
  const isReplaced = ({ name, seen_at }: RemoteWorker): boolean =>
    isLost({ seen_at }) &&
    all.some((other) => other.name === name && Date.parse(other.created_at) > wallTimeOf(seen_at));
  return all.filter((worker) => !isReplaced(worker));
}

function listWorkers(context: Context): WorkerView[] {
  const { config, db } = context;
  const model = modelLabel(config.model);
  const own = findLiveWorker(context);
  const rows = [
    ...(own ? [{ ...own, name: null, slots: config.concurrency, model, hindrances: [] }] : []),
    ...withoutReplaced(workersSeenWithin(context, REMEMBERED_MS)).map((each) => ({
      ...each,
      hindrances: hindrancesOf(each, model),
    })),
  ];
  const running = db.select().from(jobs).where(eq(jobs.state, "running")).orderBy(jobs.id).all();
  return rows.map(({ id, name, slots, sandbox, model, seen_at, hindrances }) => {
    const held = running.filter((job) => job.lease_owner === id).map((job) => viewJob(context, job));
    const atRest = hindrances.length > 0 ? "hindered" : "idle";
    const lost = isLost({ seen_at });
    return {
      id,
      name,
      slots,
      model,
      jobs: held,
      seen_at: new Date(wallTimeOf(seen_at)).toISOString(),
      state: lost ? "lost" : held.length > 0 ? "working" : atRest,
      // The server's row holds its workers' sandbox, for the other pages.
      sandbox: name === null && config.redisUrl ? null : sandbox,
      hindrances: lost ? [] : hindrances,
    };
  });
}

function listQueues(context: Context): QueueView[] {
  const { config, db, stages } = context;
  const model = modelLabel(config.model);
  const workers = usableWorkers(context);
  const remote = workers.flatMap((worker) => kindsForWorker(stages, worker, model));
  const own = config.redisUrl ? kindsForServer(stages, workers, model) : stages.map(({ kind }) => kind);
  const counts = db
    .select({ kind: jobs.kind, state: jobs.state, total: count(), first: min(jobs.id) })
    .from(jobs)
    .where(isOpenJob)
    .groupBy(jobs.kind, jobs.state)
    .all();
  return [...new Set(counts.map(({ kind }) => kind))].map((kind) => {
    const [queued, running, paused] = ["queued", "running", "paused"].map((state) =>
      counts.find((row) => row.kind === kind && row.state === state),
    );
    return {
      kind,
      label: stageOf(context, kind).label,
      queued: queued?.total ?? 0,
      running: running?.total ?? 0,
      paused: paused?.total ?? 0,
      oldest: queued?.first ? { job_id: queued.first, queued_at: findJob(context, queued.first).created_at } : null,
      taken_by: own.includes(kind) ? "server" : remote.includes(kind) ? "workers" : "nobody",
    };
  });
}

export function getFleet(context: Context): FleetView {
  authorise(context, "curator");
  const failures = newestJobs(context, and(eq(jobs.state, "failed"), isStuck), FAILURES_LISTED);
  return {
    redis: context.config.redisUrl === null ? "off" : findLiveWorker(context)?.reaches_redis ? "up" : "down",
    workers: listWorkers(context),
    queues: listQueues(context),
    failures: failures.map((job) => viewJob(context, job)),
  };
}
