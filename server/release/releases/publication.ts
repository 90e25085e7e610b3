import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { publicationEnds, publications } from "../../../db/schema";
import { CouldNotRun, listSome, orRefusal, parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch, PRIORITY } from "../../platform";
import { findVersion, lacksSuite, queueSuite } from "../../reproduce";
import type { PublicationView, PublishedView } from "../views/releases";
import {
  controlResults,
  findPublication,
  getPublication,
  hasOpenJobs,
  holds,
  isOver,
  newestPublication,
  type Publication,
  queueControls,
} from "./publication-state";
import { checkRelease, freezeRelease, publishSchema } from "./publish";

const POLL_MS = 250;

/** Ends it, if nothing has yet, and cancels the jobs that it still has. */
function stop(context: Context, id: number, refusal: string): void {
  if (getPublication(context, id).state === "running") {
    context.db.insert(publicationEnds).values({ publication_id: id, refusal }).run();
  }
  cancelBatch(context, BATCH.publication(id));
}

/** Queues what its members still lack: a suite, and then both controls. Once all have passed, it publishes. */
function takeNextStep(context: Context, { id, versions, ...request }: Publication): void {
  const checked = checkRelease(context, request, new Set(versions));
  const held = new Set(checked.members.map(({ verification }) => verification.version));
  const gone = versions
    .filter((version) => !held.has(version))
    .map((version) => findVersion(context, version).instance_id);
  if (gone.length > 0) throw new Refusal("conflict", `${listSome(gone)} left the draft while the controls ran.`);

  const results = controlResults(context, id);
  const controlled = new Set(results.map(({ verification_id }) => verification_id));
  const waiting = checked.members.filter(({ verification }) => !controlled.has(verification.id));
  for (const { content, verification } of waiting) {
    const { instance_id, title } = content;
    if (lacksSuite(context, verification)) {
      queueSuite(context, verification.id, { batch: BATCH.publication(id), title, priority: PRIORITY.submission });
    } else queueControls(context, id, { instance_id, version: verification.version, verification_id: verification.id });
  }
  if (waiting.length > 0 || !results.every(holds)) return;
  const published = freezeRelease(context, checked, () => context.later.adoptControls(context, request.name, results));
  context.db.insert(publicationEnds).values({ publication_id: id, published }).run();
}

/** Call it in each transaction that stores the result of a job, with the job's batch. */
export function advancePublication(worker: Context, batch: string): void {
  const id = Number(batch.slice(BATCH.publication("").length));
  if (batch !== BATCH.publication(id) || hasOpenJobs(worker, id) || isOver(worker, id)) return;
  const publication = findPublication(worker, id);
  const { asked_by: actor, account_id } = publication;
  const context: Context = { ...worker, actor, caller: { role: "curator", account_id } };
  const refusal = orRefusal(() => atomically(context, () => takeNextStep(context, publication)));
  if (refusal) context.db.insert(publicationEnds).values({ publication_id: id, refusal: refusal.message }).run();
}

/**
 * Starts the controls of the approved instances, which are published if all pass. The same request again joins the one
 * that is under way, and another replaces it.
 */
export function startPublication(context: Context, input: unknown): PublicationView {
  authorise(context, "curator");
  const request = parseInput(publishSchema, input);
  return atomically(context, () => {
    const versions = checkRelease(context, request).members.map(({ verification }) => verification.version);
    const earlier = newestPublication(context);
    if (earlier) {
      const view = getPublication(context, earlier.id);
      if (view.state === "running" && isDeepStrictEqual({ ...earlier, ...request, versions }, earlier)) return view;
      stop(context, earlier.id, `${context.actor} asked for release ${request.name} instead.`);
    }
    const values = { ...request, versions, asked_by: context.actor, account_id: context.caller.account_id };
    const publication = context.db.insert(publications).values(values).returning().get();
    audit(context, "publication.start", request.name, { publication: publication.id });
    takeNextStep(context, publication);
    return getPublication(context, publication.id);
  });
}

export function cancelPublication(context: Context, id: number): PublicationView {
  authorise(context, "curator");
  return atomically(context, () => {
    const { state, name } = getPublication(context, id);
    if (state === "published")
      throw new Refusal("conflict", `Release ${name} is published, and a release never changes.`);
    stop(context, id, `${context.actor} cancelled it.`);
    audit(context, "publication.cancel", name, { publication: id });
    return getPublication(context, id);
  });
}

/** Waits for the workers to end it. It goes on if the caller stops waiting. */
export async function releaseOf(context: Context, id: number, signal?: AbortSignal): Promise<PublishedView> {
  for (;;) {
    const { state, release, reason } = getPublication(context, id);
    if (release) return release;
    if (state === "stopped") throw new CouldNotRun("refused", reason);
    await sleep(POLL_MS);
    signal?.throwIfAborted();
  }
}
