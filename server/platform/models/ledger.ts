import { and, desc, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { modelCalls } from "../../../db/schema";
import { writeWhenFree } from "../../../db/write-lock";
import { Paused } from "../../engine/base";
import type { Ledger } from "../../engine/ports";
import { capReached, type ModelCall, NO_MODEL, type Spending } from "../../engine/task";
import { authorise, type Context } from "../context";
import { stageOf } from "../jobs/stage";
import { conversationIn, type JobKind, stepsOf } from "../rules";
import { type CallSummary, type CallView, callSummary } from "../views/work";

const AFTER_A_STOP_MS = 5000;

export const isFromToday = (): SQL => gte(modelCalls.created_at, new Date().toISOString().slice(0, 10));

export function spentOn({ db }: Context, calls: SQL): Spending {
  const totals = {
    tokens: sql<number>`total(${modelCalls.counted_tokens})`,
    usd: sql<number>`total(${modelCalls.counted_usd})`,
  };
  return db.select(totals).from(modelCalls).where(calls).get() ?? { tokens: 0, usd: 0 };
}

/** Why no job may call the model now, or null. */
export function whyModelWaits(context: Context): Paused | null {
  const { connections, caps } = context.config;
  return connections.hasModel()
    ? capReached("day", spentOn(context, isFromToday()), caps.day)
    : new Paused("no_model", NO_MODEL);
}

export function jobCapReached(context: Context, jobId: number): Paused | null {
  return capReached("job", spentOn(context, eq(modelCalls.job_id, jobId)), context.config.caps.job);
}

/** A call that comes twice with one key, as it may from another machine, is stored once. */
export function recordCall({ db, blobs }: Context, job_id: number | null, call: ModelCall, call_key?: string): number {
  const earlier = call_key && db.select().from(modelCalls).where(eq(modelCalls.call_key, call_key)).get();
  if (earlier) return earlier.id;
  const { request, response, reply, counted, ...facts } = call;
  const blobOf = (text: string | null): string | null => (text === null ? null : blobs.put(text));
  return db
    .insert(modelCalls)
    .values({
      ...facts,
      job_id,
      call_key,
      counted_tokens: counted.tokens,
      counted_usd: counted.usd,
      request_blob: blobs.put(request),
      response_blob: blobOf(response),
      reply_blob: blobOf(reply),
    })
    .returning({ id: modelCalls.id })
    .get().id;
}

export function ledgerOfJob(
  context: Context,
  { id, kind }: { id: number; kind: JobKind },
  signal?: AbortSignal,
): Ledger {
  const ledger = ledgerFor(context, id, stageOf(context, kind).limit === "own");
  if (!signal) return ledger;
  // The call has been paid for, so it waits for the write lock while its job runs, and a little if that was stopped.
  const patience = (): AbortSignal => (signal.aborted ? AbortSignal.timeout(AFTER_A_STOP_MS) : signal);
  return { ...ledger, record: (call) => writeWhenFree(context.db, patience(), () => recordCall(context, id, call)) };
}

/** With no job, it is for a test of the connection. */
export function ledgerFor(context: Context, jobId: number | null, hasOwnLimits = false): Ledger {
  const { db, blobs } = context;
  return {
    async requireBudget() {
      const pause = whyModelWaits(context) ?? (jobId === null || hasOwnLimits ? null : jobCapReached(context, jobId));
      if (pause) throw pause;
    },

    record: async (call) => recordCall(context, jobId, call),

    async recall(questionKey) {
      if (jobId === null) return null;
      const isSame = and(eq(modelCalls.job_id, jobId), eq(modelCalls.question_key, questionKey));
      const call = db
        .select()
        .from(modelCalls)
        .where(and(isSame, eq(modelCalls.outcome, "ok")))
        .get();
      if (!call?.reply_blob) return null;
      return { id: call.id, reply: blobs.readText(call.reply_blob), model: call.model ?? call.model_asked };
    },
  };
}

const LISTED = 50;

/** The newest first. */
export function listCalls(context: Context, { job, before }: { job?: number; before?: number }): CallSummary[] {
  authorise(context, "curator");
  const { db } = context;
  return db
    .select()
    .from(modelCalls)
    .where(and(job ? eq(modelCalls.job_id, job) : undefined, before ? lt(modelCalls.id, before) : undefined))
    .orderBy(desc(modelCalls.id))
    .limit(LISTED)
    .all()
    .map((call) => callSummary.parse(call));
}

export function getCall(context: Context, id: number): CallView {
  authorise(context, "curator");
  const { blobs } = context;
  const call = finderOf(modelCalls, "model call")(context, id);
  return {
    ...callSummary.parse(call),
    messages: stepsOf(conversationIn(JSON.parse(blobs.readText(call.request_blob)))).map(({ role, text }) => ({
      role,
      content: text,
    })),
    reply: call.reply_blob && blobs.readText(call.reply_blob),
  };
}
