import { and, desc, eq, lt } from "drizzle-orm";
import { modelCalls } from "../../../db/schema";
import { orNotFound } from "../../engine/base";
import { authorise, type Context } from "../context";
import { stepsOf } from "../rules/trajectory";
import { type CallSummary, type CallView, callSummary } from "../views/model";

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
  const { db, blobs } = context;
  const call = orNotFound(db.select().from(modelCalls).where(eq(modelCalls.id, id)).get(), `model call ${id}`);
  return {
    ...callSummary.parse(call),
    messages: stepsOf(JSON.parse(blobs.readText(call.request_blob))).map(({ role, text }) => ({ role, content: text })),
    reply: call.reply_blob && blobs.readText(call.reply_blob),
  };
}
