import { and, eq, isNull, not, sql } from "drizzle-orm";
import { predictions, submissions } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { audit, type Context } from "../../platform";
import { listMembers } from "../../release";
import { IS_WITHDRAWN } from "../entries/visibility";
import { finishIfComplete } from "./finish";
import { queuePrediction } from "./record";
import type { Submission } from "./read";


/** Each system's runs on the newest release that it uploaded to. Those of one split go after older whole ones. */
function standingUploads({ db }: Context): Submission[] {
  const isUpload = and(isNull(submissions.control), isNull(submissions.carried_from), not(IS_WITHDRAWN));
  const oldestFirst = sql`(select rowid from releases where releases.name = submissions.release)`;
  const uploads = db.select().from(submissions).where(isUpload).orderBy(oldestFirst, submissions.id).all();
  return [...groupBy(uploads, ({ name }) => name).values()].flatMap((own) =>
    own.filter(
      ({ release, split }) => release === own.findLast((other) => !other.split || other.split === split)?.release,
    ),
  );
}

/** Enters each system on a new release with the patches that it has. Their jobs reuse whatever is unchanged. */
export function carryOverSubmissions(context: Context, release: string): number[] {
  const { db } = context;
  const members = new Map(listMembers(context, release).map((member) => [member.instance_id, member]));
  return standingUploads(context).flatMap(({ id: uploadId, created_at: _uploaded_at, ...upload }) => {
    const all = db.select().from(predictions).where(eq(predictions.submission_id, uploadId)).all();
    const kept = all.flatMap(({ id: _id, created_at: _made_at, ...prediction }) => {
      const member = members.get(prediction.instance_id);
      const isInScope = member && (upload.split === null || member.split === upload.split);
      return isInScope ? [{ ...prediction, verification_id: member.verification_id, reuse: true }] : [];
    });
    // With no prediction at all, a rate of nothing would say nothing of the system.
    if (kept.length === 0) return [];

    const submission = db
      .insert(submissions)
      .values({
        ...upload,
        release,
        carried_from: uploadId,
        ignored_ids: [],
        stated_cost_usd: kept.length === all.length ? upload.stated_cost_usd : null,
      })
      .returning()
      .get();
    for (const prediction of kept) queuePrediction(context, prediction, submission);
    finishIfComplete(context, submission.id);
    audit(context, "submission.carry", submission.id, { release, name: upload.name, from: uploadId });
    return [submission.id];
  });
}
