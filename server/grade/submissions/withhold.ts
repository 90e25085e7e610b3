import { and, countDistinct, eq, gt, isNull, sql } from "drizzle-orm";
import { predictions, submissions } from "../../../db/schema";
import { DAY_MS, Refusal } from "../../engine/base";
import { outcomeSchema } from "../../engine/task";
import { type Context, isCurator } from "../../platform";
import { idsFor, isSealed, isSealedSql, withheldFrom } from "../../release";
import { SEALED_UPLOADS_A_DAY } from "../../release/rules";
import type { PredictionView, ResultView } from "../views/grading";

/** A run's reason names tests, and quotes what the patch printed. Without a run, the words are Bugsmith's own. */
function withoutReason(result: ResultView): ResultView {
  const hasRun = outcomeSchema.exclude(["no_patch"]).safeParse(result.state).success;
  return hasRun ? { ...result, reason: "Sealed: only the outcome is shown." } : result;
}

export function withholdResults(context: Context, results: readonly ResultView[]): ResultView[] {
  const withheld = withheldFrom(context);
  const { on } = idsFor(context);
  return results.map((result) => (withheld.has(result.instance_id) ? on(withoutReason(result)) : result));
}

/** Every field is named, so a new one has to be decided on before this compiles. */
export function withholdPrediction(
  context: Context,
  view: Omit<PredictionView, "withheld">,
  isOwn: boolean,
): PredictionView {
  if (isCurator(context) || !isSealed(context, view.instance_id)) return { ...view, withheld: false };
  const instance_id = idsFor(context).publicOf(view.instance_id);
  const { prediction_id, state, cause, title, version, verification_id, submission, created_at } = view;
  return {
    instance_id,
    prediction_id,
    state,
    cause,
    title,
    version,
    verification_id,
    submission,
    created_at,
    withheld: true,
    reason: withoutReason(view).reason,
    patch_blob: isOwn ? view.patch_blob : null,
    repairs: isOwn ? view.repairs : [],
    set_aside: [],
    tests: [],
    build: null,
    run: null,
    job: null,
  };
}

/** A try is private and unlimited, so its outcomes could be used to read the tests a few bits at a time. */
export function refuseSealedTry(context: Context, id: string): void {
  if (isCurator(context) || !isSealed(context, idsFor(context).meant(id))) return;
  throw new Refusal(
    "forbidden",
    `${id} is sealed, so it takes no single tries. Try an instance of the train split, or upload predictions.`,
  );
}

/** Call it in the transaction that stores the upload. */
export function limitSealedUploads(context: Context, instanceIds: readonly string[]): void {
  const withheld = withheldFrom(context);
  if (!instanceIds.some((id) => withheld.has(id))) return;
  const recent = context.db
    .select({ uploads: countDistinct(submissions.id), first: sql<string>`min(${submissions.created_at})` })
    .from(submissions)
    .innerJoin(predictions, eq(predictions.submission_id, submissions.id))
    .where(
      and(
        eq(submissions.account_id, context.caller.account_id ?? ""),
        isNull(submissions.carried_from),
        gt(submissions.created_at, new Date(Date.now() - DAY_MS).toISOString()),
        isSealedSql(sql`${predictions.instance_id}`),
      ),
    )
    .get();
  if (!recent || recent.uploads < SEALED_UPLOADS_A_DAY) return;
  const next = new Date(Date.parse(recent.first) + DAY_MS + 60_000).toISOString().slice(0, 16).replace("T", " ");
  throw new Refusal(
    "too_many",
    `Sealed instances take ${SEALED_UPLOADS_A_DAY} uploads from one account in 24 hours. Upload again after ${next} UTC, ` +
      "or to the train split now. Nothing was stored.",
  );
}
