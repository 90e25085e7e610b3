import { and, eq, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { jobs, submissions } from "../../../db/schema";
import { type Cause, LIMITS, parseInput, plural, Refusal, Throttled, unixText, visible } from "../../engine/base";
import type { SandboxStatus } from "../../engine/task";
import {
  allowsUnisolated,
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  isCurator,
  isStuck,
  PRIORITY,
  retryStuckJobs,
} from "../../platform";
import { CONTROL_SUFFIX } from "../../platform/rules";
import { type Entering, enter } from "../entries/entry";
import { cutoffSchema, isResultPatch, redactConfiguration, type SubmittedFile } from "../rules";
import type { PreviewView, SubmissionDetail, SubmissionView } from "../views/grading";
import { getSubmissionDetail } from "./detail";
import { type Matched, planSubmission, previewSchema, type SubmissionPlan } from "./preview";
import { getSubmission, limitSealedUploads } from "./read";
import { finishIfComplete, recordPrediction, reuseSchema } from "./record";

const RETRY_SECONDS = 60;
const MOST = { single: LIMITS.queuedTries, submission: LIMITS.queuedPredictions };

/** Call it in the transaction that queues them. With nothing waiting, an upload of any size is taken. */
export function limitQueue(context: Context, sort: keyof typeof MOST, adding: number): void {
  if (isCurator(context)) return;
  const { waiting } = context.db.get<{ waiting: number }>(sql`
    select count(*) as waiting from jobs cross join predictions on predictions.id = cast(jobs.subject as integer)
    where jobs.state in ('queued', 'running') and jobs.priority = ${PRIORITY[sort]} and +jobs.kind = 'evaluate'
      and predictions.account_id = ${context.caller.account_id}`);
  if (waiting === 0 || waiting + adding <= MOST[sort]) return;
  throw new Throttled(
    RETRY_SECONDS,
    `You have ${plural(waiting, "prediction")} waiting to be graded, and the limit is ${MOST[sort].toLocaleString("en")}. ` +
      "Send this again once some have finished. Nothing was stored.",
  );
}

type NewPrediction = Pick<Matched, "member" | "patch" | "repairs" | "usage"> & { trajectory_blob: string | null };

type Extras = Partial<Pick<typeof submissions.$inferInsert, "file_blob" | "ignored_ids" | "stated_cost_usd">>;

/** Enters a run under its name and queues its grading. Call it in a transaction. */
export function storeSubmission(
  context: Context,
  entering: Entering,
  predictions: readonly NewPrediction[],
  { reuse, ...extras }: Extras & { reuse: boolean },
): number {
  const name = enter(context, entering);
  const { release, split, agent, model, configuration_blob } = entering;
  const { account_id } = context.caller;
  const submission = context.db
    .insert(submissions)
    .values({ release, split, name, agent, model, configuration_blob, account_id, ignored_ids: [], ...extras })
    .returning()
    .get();
  for (const { member, patch, repairs, usage, trajectory_blob } of predictions) {
    recordPrediction(context, member, { patch, repairs, reuse, trajectory_blob, ...usage }, submission);
  }
  finishIfComplete(context, submission.id);
  audit(context, "submission.create", submission.id, { release, name });
  return submission.id;
}

const label = z
  .string()
  .trim()
  .regex(/^[^\t\r\n]{0,200}$/u, "must be up to 200 characters on one line")
  .optional();

const flag = z.union([z.boolean(), z.stringbool()], "must be true or false").default(false);

export const submissionSchema = previewSchema.extend({
  name: z
    .string()
    .trim()
    .regex(/^[^\t\r\n]{1,100}$/u, "must be 1 to 100 characters on one line")
    .refine((name) => !name.toLowerCase().endsWith(CONTROL_SUFFIX), `can't end in "${CONTROL_SUFFIX.trim()}"`)
    .describe("The system's name on the leaderboard"),
  agent: label.describe("Like the next two, it wins over what the files say"),
  model: label,
  configuration: z.string().max(LIMITS.configurationBytes).optional(),
  cost_usd: z
    .union(
      [
        z.number().min(0),
        z
          .string()
          .regex(/^\d{1,9}(\.\d+)?$/)
          .transform(Number),
      ],
      "must be dollars, such as 12.50",
    )
    .optional()
    .describe("What the whole run cost"),
  training_cutoff: cutoffSchema.optional(),
  private: flag.describe("Keep the entry from the public until you publish it"),
  replace: flag.describe("Withdraw the name's earlier runs on this release, instead of adding to them"),
  reuse: reuseSchema,
});

/** The predictions file as it came. Where there were many files, one that holds all their patches. */
function fileToKeep({ sources: [first, second], all }: SubmissionPlan): Uint8Array {
  if (first && !second && !isResultPatch(first.name)) return first.bytes;
  return Buffer.concat(
    all.map(({ instanceId, patch }) =>
      Buffer.from(`${JSON.stringify({ instance_id: instanceId, model_patch: patch })}\n`),
    ),
  );
}

/** Checks every file first, so that one which is malformed anywhere stores nothing. */
export function submitPredictions(
  context: Context,
  input: unknown,
  files: SubmittedFile | readonly SubmittedFile[],
  trajectories: readonly SubmittedFile[] = [],
): SubmissionDetail & { preview: PreviewView } {
  authorise(context, "submitter");
  const { release, split, reuse, ...given } = parseInput(submissionSchema, input);
  const plan = planSubmission(context, { release, split }, [files].flat(), trajectories);
  const { obstacle, unknown_ids, system } = plan.preview;
  if (obstacle) throw new Refusal("bad_input", `${obstacle} Nothing was stored.`);

  // Redacting and writing take a while, so they are done before the database is locked.
  const file_blob = context.blobs.put(fileToKeep(plan));
  const matched = plan.matched.map((each) => ({
    ...each,
    trajectory_blob: each.trajectory && context.blobs.put(each.trajectory()),
  }));
  // A form sends line ends of its own, which must not make another entry of it.
  const configuration = given.configuration?.trim()
    ? redactConfiguration(unixText(given.configuration))
    : system.configuration;
  // Spelled out once, so that no page, terminal or file has to.
  const identity = {
    agent: given.agent ? visible(given.agent) : system.agent,
    model: given.model ? visible(given.model) : system.model,
    configuration_blob: configuration && context.blobs.put(configuration),
  };

  const id = atomically(context, () => {
    limitQueue(context, "submission", matched.length);
    limitSealedUploads(
      context,
      matched.map(({ member }) => member.instance_id),
    );
    return storeSubmission(context, { ...given, ...identity, release, split, name: visible(given.name) }, matched, {
      reuse,
      file_blob,
      ignored_ids: unknown_ids,
      stated_cost_usd: given.cost_usd,
    });
  });
  return { ...getSubmissionDetail(context, id), preview: plan.preview };
}

const MAY_PASS: Cause[] = [
  "engine_down",
  "disturbed",
  "gold_fails",
  "needs_opt_in",
  "missing_tool",
  "network",
  "interrupted",
  "unexpected",
];
/** Before each further job. They run out, as a patch that brings its container down would fail for ever. */
const WAITS_IN_MINUTES = [0, 2, 10, 60, 360];

/** Grades again only what could not run. */
export function retrySubmission(context: Context, id: number): SubmissionView {
  authorise(context, "submitter");
  if (!getSubmission(context, id).may_manage) authorise(context, "curator");
  retryStuckJobs(context, { batch: BATCH.submission(id) });
  return getSubmission(context, id);
}

/** Once a worker's sandbox can run patches, queues again those that could not run for a cause that may have passed. */
export function retryGradingIfAble(context: Context, sandbox: SandboxStatus | null, now = Date.now()): void {
  if (!sandbox?.ready) return;
  if (sandbox.kind === "local" && !sandbox.chosen_by_setting && !allowsUnisolated(context)) return;
  const stuck = context.db
    .select({
      id: jobs.id,
      finished_at: jobs.finished_at,
      tries: sql<number>`(select count(*) from jobs same where same.kind = 'evaluate' and same.subject = jobs.subject)`,
    })
    .from(jobs)
    .where(and(eq(jobs.state, "failed"), eq(jobs.kind, "evaluate"), inArray(jobs.cause, MAY_PASS), isStuck))
    .all();
  for (const { id, finished_at, tries } of stuck) {
    const minutes = WAITS_IN_MINUTES[tries - 1] ?? Number.POSITIVE_INFINITY;
    const waited = now - Date.parse(finished_at ?? "");
    // A job that ended in the future did so before the clock was set back.
    if (waited >= minutes * 60_000 || (waited < 0 && Number.isFinite(minutes))) retryStuckJobs(context, { id });
  }
}
