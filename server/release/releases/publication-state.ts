import { and, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import { countRows, finderOf, hasRow, IS_NEWEST_EVALUATION } from "../../../db/rows";
import {
  evaluations,
  jobs,
  predictions,
  publicationControls,
  publicationEnds,
  publications,
  submissions,
} from "../../../db/schema";
import type { Outcome } from "../../engine/task";
import { authorise, BATCH, type Context, enqueue, isOpenJob, listActiveJobs } from "../../platform";
import { CONTROL_SUFFIX, type Control, controlSchema } from "../../platform/rules";
import { findVerification, findVersion } from "../../reproduce";
import { type PublicationView, publishedView, type ReleaseMember } from "../views/releases";
import { tellFaults } from "./exportable";

export type Member = Pick<ReleaseMember, "instance_id" | "version" | "verification_id">;
type NewPrediction = typeof predictions.$inferInsert;

export interface ControlResult extends Pick<Member, "instance_id" | "verification_id"> {
  control: Control;
  prediction_id: number;
  /** These are null until it is graded. */
  outcome: Outcome | null;
  reason: string | null;
}

/** The real fix must resolve its instance, and no patch must not. */
export const holds = ({ control, outcome }: ControlResult): boolean =>
  outcome !== null && (outcome === "resolved") === (control === "gold");

export function predictionOf(
  context: Context,
  control: Control,
  { instance_id, version, verification_id }: Member,
): NewPrediction {
  const patch_blob = control === "gold" ? findVersion(context, version).content.gold_patch_blob : context.blobs.put("");
  return { instance_id, verification_id, patch_blob, repairs: [], reuse: false };
}

/** Queues the grading of both controls of an instance that a publication is to release. */
export function queueControls(context: Context, publication_id: number, member: Member): void {
  const { db } = context;
  for (const control of controlSchema.options) {
    const { id } = db
      .insert(predictions)
      .values(predictionOf(context, control, member))
      .returning()
      .get();
    db.insert(publicationControls).values({ prediction_id: id, publication_id, control }).run();
    enqueue(context, {
      kind: "evaluate",
      subject: id,
      batch: BATCH.publication(publication_id),
      title: `${control}${CONTROL_SUFFIX} on ${member.instance_id}`,
    });
  }
}

export function controlResults({ db }: Context, publicationId: number): ControlResult[] {
  const { control, prediction_id, publication_id } = publicationControls;
  const { instance_id, verification_id } = predictions;
  return db
    .select({
      control,
      prediction_id,
      instance_id,
      verification_id,
      outcome: evaluations.outcome,
      reason: evaluations.reason,
    })
    .from(publicationControls)
    .innerJoin(predictions, eq(predictions.id, prediction_id))
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(eq(publication_id, publicationId))
    .orderBy(prediction_id)
    .all();
}

/** Which control a prediction is, whether it runs for a publication or on a release's board. */
export function controlOf({ db }: Context, predictionId: number): Control | null {
  const found = db
    .select({ control: sql<Control | null>`coalesce(${submissions.control}, ${publicationControls.control})` })
    .from(predictions)
    .leftJoin(submissions, eq(submissions.id, predictions.submission_id))
    .leftJoin(publicationControls, eq(publicationControls.prediction_id, predictions.id))
    .where(eq(predictions.id, predictionId))
    .get();
  return found?.control ?? null;
}

export type Publication = typeof publications.$inferSelect;
type Fault = PublicationView["faults"][number];

const WENT_WRONG = { gold: "The gold patch does not resolve it.", empty: "The empty patch resolves it." };

const inBatch = (id: number): SQL => eq(jobs.batch, BATCH.publication(id));

export const findPublication = finderOf(publications, "publication");

export function newestPublication({ db }: Context): Publication | undefined {
  return db.select().from(publications).orderBy(desc(publications.id)).get();
}

export function hasOpenJobs({ db }: Context, id: number): boolean {
  return hasRow(db, jobs, and(inBatch(id), isOpenJob));
}

export function countControlsDone({ db }: Context, id: number): number {
  const isGraded = and(inBatch(id), eq(jobs.kind, "evaluate"), eq(jobs.state, "done"));
  return countRows(db, jobs, isGraded);
}

const endOf = ({ db }: Context, id: number): typeof publicationEnds.$inferSelect | undefined =>
  db.select().from(publicationEnds).where(eq(publicationEnds.publication_id, id)).get();

/** A job that failed stays a fault when it is tried again, so a release that was stopped never appears later. */
function faultsOf(context: Context, id: number): Fault[] {
  const results = controlResults(context, id);
  const wrong = results
    .filter((result) => result.outcome !== null && !holds(result))
    .map(({ instance_id, control, prediction_id, reason }): Fault => {
      return { instance_id, reason: `${WENT_WRONG[control]} ${reason}`, page: `/predictions/${prediction_id}` };
    });
  const byPrediction = new Map(results.map((result) => [String(result.prediction_id), result]));
  const isStuck = and(inBatch(id), inArray(jobs.state, ["failed", "cancelled"]));
  const stuck = context.db
    .select()
    .from(jobs)
    .where(isStuck)
    .all()
    .map(({ id: jobId, kind, subject, error }): Fault => {
      const result = kind === "evaluate" ? byPrediction.get(subject) : undefined;
      const { instance_id } = result ?? findVersion(context, findVerification(context, Number(subject)).version);
      const what = result ? `The ${result.control} patch` : "Its suite";
      return { instance_id, reason: `${what} could not run. ${error}`, page: `/jobs/${jobId}` };
    });
  return [...wrong, ...stuck];
}

/** Whether it has an end or a fault, after which it never publishes. */
export const isOver = (context: Context, id: number): boolean =>
  endOf(context, id) !== undefined || faultsOf(context, id).length > 0;

const describeFault = ({ instance_id, reason, page }: Fault): string => `${instance_id}: ${reason} See ${page}.`;

function viewPublication(context: Context, id: number): PublicationView {
  const { name, versions, created_at } = findPublication(context, id);
  const end = endOf(context, id);
  const faults = end ? [] : faultsOf(context, id);
  const release = end?.published ? publishedView.parse(end.published) : null;
  const state = release ? "published" : end || faults.length > 0 ? "stopped" : "running";
  const [job] = listActiveJobs(context, [BATCH.publication(id)], 1);
  const reasons = {
    published: `Release ${name} is published.`,
    stopped: `Release ${name} was not published. ${end?.refusal ?? tellFaults(faults.map(describeFault))}`,
    running: `${job?.step ?? "Waiting its turn"} · ${job?.title}`,
  };
  const done = countControlsDone(context, id);
  const total = Math.max(done, versions.length * controlSchema.options.length);
  return { id, name, state, reason: reasons[state], controls: { done, total }, faults, release, created_at };
}

/** It is read at one moment, so that its jobs and its end agree. */
export function getPublication(context: Context, id: number): PublicationView {
  authorise(context, "curator");
  return context.db.transaction(() => viewPublication(context, id));
}

/** The newest request to publish, unless its release came out. */
export function unfinishedPublication(context: Context): number | null {
  const id = newestPublication(context)?.id;
  return id === undefined || endOf(context, id)?.published ? null : id;
}
