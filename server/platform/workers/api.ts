import { eq } from "drizzle-orm";
import { remoteWorkers } from "../../../db/schema";
import { LIMITS, megabytes, messageOf, Paused, parseInput, Refusal, sha256, steadyNow } from "../../engine/base";
import { atomically, type Context, untilWritable } from "../context";
import { bears } from "../http/visitor";
import { appendToLog, LEASE_MS, releaseLeases, updateHeld } from "../jobs/queue";
import { findJob } from "../jobs/read";
import { ledgerOfJob, recordCall } from "../models/ledger";
import {
  type Beat,
  CALLS,
  type CallAnswer,
  type CallName,
  type CallRequest,
  ticketKey,
  WORKER_API,
} from "../rules/workers/protocol";
import { ANSWERING_MS, forgiveSilence, workersSeenWithin } from "./fleet";

function hello({ config: { build } }: Context, { version }: CallRequest<"hello">): null {
  if (version === build) return null;
  throw new Refusal("conflict", `It runs Bugsmith ${version}, and the server ${build}. Install the same on both.`);
}

/** Renews only the jobs that the worker says it has, so one that never reached it is soon given out again. */
function beat(context: Context, { id, version, jobs, ...facts }: Beat): CallAnswer<"beat"> {
  hello(context, { version });
  const held = atomically(context, () => {
    if (workersSeenWithin(context, ANSWERING_MS).length === 0) forgiveSilence(context);
    const seen = { ...facts, seen_at: steadyNow() };
    context.db
      .insert(remoteWorkers)
      .values({ id, ...seen })
      .onConflictDoUpdate({ target: remoteWorkers.id, set: seen })
      .run();
    return jobs.filter(({ ticket, step, progress }) =>
      updateHeld(context, { ...ticket, lease_owner: id }, { step, progress, lease_until: steadyNow() + LEASE_MS }),
    );
  });
  for (const { ticket, log } of held) appendToLog(context, ticket.id, log);
  return { held: held.map(({ ticket }) => ticketKey(ticket)) };
}

export type Answers = {
  [Name in CallName]: (context: Context, request: CallRequest<Name>) => CallAnswer<Name> | Promise<CallAnswer<Name>>;
};

/** The server's side of each call, but the one that only the features can answer. The API has checked the worker token. */
export const ANSWERS: Omit<Answers, "irreplaceable"> = {
  hello,
  beat,

  leave: (context, { id }) =>
    atomically(context, () => {
      releaseLeases(context, id);
      // As if long gone, so that the coordinator removes its queue and its row.
      context.db.update(remoteWorkers).set({ seen_at: 0 }).where(eq(remoteWorkers.id, id)).run();
      return null;
    }),

  async budget(context, { job_id }) {
    try {
      await ledgerOfJob(context, findJob(context, job_id)).requireBudget();
      return null;
    } catch (error) {
      if (error instanceof Paused) return { why: error.why, message: error.message, waitMs: error.waitMs };
      throw error;
    }
  },

  // Also for a job that the worker has lost, since the call was paid for.
  record: (context, { job_id, call, call_key }) => recordCall(context, findJob(context, job_id).id, call, call_key),

  recall: (context, { job_id, question_key }) => ledgerOfJob(context, findJob(context, job_id)).recall(question_key),
};

const STATUS: Partial<Record<Refusal["kind"], number>> = { not_found: 404, conflict: 409 };

const plain = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "content-type": "text/plain", "cache-control": "no-store" } });

/** The worker token opens this API and nothing else, and nothing else opens this API. */
export function isWorker({ config: { redisUrl, workerToken } }: Context, authorization: string | null): boolean {
  return redisUrl !== null && bears(authorization, workerToken);
}

async function answerBlob({ blobs }: Context, hash: string, request: Request): Promise<Response> {
  if (request.method === "GET") {
    if (!blobs.has(hash)) return plain(404, `There is no blob ${hash}.`);
    return new Response(await blobs.open(hash), { headers: { "cache-control": "no-store" } });
  }
  const content = new Uint8Array(await request.arrayBuffer());
  if (sha256(content) !== hash) return plain(400, `What was sent is not the blob ${hash}.`);
  return plain(200, blobs.put(content));
}

async function answerCall(context: Context, name: CallName, request: Request, answers: Answers): Promise<Response> {
  const body: unknown = await request.json().catch(() => undefined);
  const answer = answers[name] as (context: Context, request: unknown) => unknown;
  await untilWritable(context);
  return Response.json(await answer(context, parseInput(CALLS[name].request, body)));
}

/** Serves the workers on other machines. It is no part of /api/v1, as both ends are always the same version. */
export async function answerWorker(context: Context, request: Request, answers: Answers): Promise<Response> {
  if (!isWorker(context, request.headers.get("authorization"))) {
    const isOn = context.config.redisUrl !== null;
    return plain(
      401,
      isOn ? "Its BUGSMITH_WORKER_TOKEN is not the server's." : "The server has no BUGSMITH_REDIS_URL.",
    );
  }
  const size = Number(request.headers.get("content-length") ?? Number.NaN);
  if (request.method !== "GET" && !(size <= LIMITS.workerRequestBytes)) {
    return plain(413, `A request must state its length, and be at most ${megabytes(LIMITS.workerRequestBytes)}.`);
  }

  const path = new URL(request.url).pathname.slice(WORKER_API.length);
  const hash = /^blobs\/([0-9a-f]{64})$/.exec(path)?.[1];
  try {
    if (hash && ["GET", "PUT"].includes(request.method)) return await answerBlob(context, hash, request);
    if (request.method === "POST" && Object.hasOwn(CALLS, path))
      return await answerCall(context, path as CallName, request, answers);
    return plain(404, "There is no such call.");
  } catch (error) {
    if (error instanceof Refusal) return plain(STATUS[error.kind] ?? 400, error.message);
    // A busy or full disk. The worker keeps what it has, and asks again.
    context.log.error({ err: error }, "A worker could not be answered");
    return plain(503, messageOf(error));
  }
}
