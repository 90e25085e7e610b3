import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { submissions } from "../../../db/schema";
import { countOpen, profilesOf } from "../../collect";
import { isWanted, type Profile } from "../../collect/rules";
import { countFlags } from "../../grade";
import {
  allowsUnisolated,
  authorise,
  awaitsWorkers,
  type Context,
  countActiveJobs,
  findLiveWorker,
  listActiveJobs,
  listPauses,
} from "../../platform";
import { getOutlook, listReleaseNames, listSuspects, sizeOfRelease } from "../../release";
import { describeReports, listStarters } from "../../reproduce";
import { countInstances, countMyTurns, decisionOn } from "../../review";
import type { OverviewView, StatusView } from "../views/system";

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
    awaiting_triage: countOpen(context),
    suspects: listSuspects(context),
    awaiting_look: countFlags(context),
    latest_release: latest,
    has_submission: hasRow(context.db, submissions, isUpload),
    candidates: describeReports(context, page.ids).map((each) => ({
      ...each,
      decided: decisionOn(context, each.instance_id),
    })),
    under_way: index.count((profile) => isWanted(profile) && Boolean(profile.under_way)),
    starters: { total: starters.length, could_not_run: starters.filter(({ state }) => state === "error").length },
    active_jobs: listActiveJobs(context, undefined, limit),
    total_active_jobs: countActiveJobs(context),
  };
}

export function getStatus(context: Context): StatusView {
  authorise(context, "curator");
  const worker = findLiveWorker(context);
  return {
    worker_running: worker !== undefined,
    awaits_workers: awaitsWorkers(worker),
    sandbox: worker?.sandbox ?? null,
    allow_unisolated: allowsUnisolated(context),
    active_jobs: countActiveJobs(context),
    paused: listPauses(context),
    awaiting_triage: countOpen(context),
    awaiting_review: countMyTurns(context),
  };
}
