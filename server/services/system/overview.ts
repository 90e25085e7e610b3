import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { submissions } from "../../../db/schema";
import { isWanted, type Profile } from "../../domain/triage-index";
import type { OverviewView } from "../../views/system";
import { describeReports, listStarters } from "../candidates/read";
import { authorise, type Context } from "../context";
import { countFlags } from "../grading/flags";
import { listSuspects } from "../health/suspicion";
import { countInstances, countMyTurns } from "../instances/current";
import { countActiveJobs, listActiveJobs } from "../jobs/read";
import { getOutlook } from "../releases/outlook";
import { listReleaseNames, sizeOfRelease } from "../releases/read";
import { profilesOf } from "../triage/profiles";
import { countOpen } from "../triage/queue";

const count = z.coerce.number<number>().int();
export const overviewRequestSchema = z.object({
  limit: count.min(1).max(1000).optional().describe("The most candidates, and active jobs. Without it, all candidates"),
  offset: count.min(0).optional().describe("Counts from the newest candidate, with the starter bugs last"),
});

const rankOf = (profile: Profile): number | null => (isWanted(profile) ? Number(profile.origin === "starter") : null);

export function getOverview(
  context: Context,
  { limit, offset = 0 }: z.infer<typeof overviewRequestSchema> = {},
): OverviewView {
  authorise(context, "curator");
  const { index } = profilesOf(context);
  const page = index.select({ rankOf, offset, limit: limit ?? Number.POSITIVE_INFINITY });
  const starters = listStarters(context);
  const latest = listReleaseNames(context)[0] ?? null;
  const { train, test } = latest ? sizeOfRelease(context, latest) : { train: 0, test: 0 };
  const isUpload = and(eq(submissions.release, latest ?? ""), isNull(submissions.control));

  return {
    funnel: { candidates: page.total, ...countInstances(context), released: train + test },
    awaiting_review: countMyTurns(context),
    ...getOutlook(context),
    awaiting_triage: countOpen(context).found,
    suspects: listSuspects(context),
    awaiting_look: countFlags(context),
    latest_release: latest,
    has_submission: hasRow(context.db, submissions, isUpload),
    candidates: describeReports(context, page.ids),
    under_way: index.count((profile) => isWanted(profile) && Boolean(profile.under_way)),
    starters: { total: starters.length, could_not_run: starters.filter(({ state }) => state === "error").length },
    active_jobs: listActiveJobs(context, undefined, limit),
    total_active_jobs: countActiveJobs(context),
  };
}
