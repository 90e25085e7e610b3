import { eq } from "drizzle-orm";
import { remoteWorkers } from "../../../../db/schema";
import { Paused, Refusal, steadyNow } from "../../../engine/base";
import { atomically, type Context } from "../../context";
import { LEASE_MS } from "../../jobs/enqueue";
import { appendToLog, releaseLeases, updateHeld } from "../../jobs/hold";
import { findJob } from "../../jobs/read";
import { ledgerOfJob, recordCall } from "../../models/ledger";
import { type Beat, type CallAnswer, type CallName, type CallRequest, ticketKey } from "../../rules/workers/protocol";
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
