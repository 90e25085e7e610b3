import { and, count, desc, eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import { minedCommits } from "../../../db/schema";
import { findMine, viewMine } from "../../collect";
import { type PassedOver, passedOverSchema } from "../../collect/rules";
import { groupBy } from "../../engine/base";
import { authorise, BATCH, byNumber, type Context, countActiveJobs, listPauses } from "../../platform";
import { isActive } from "../../platform/rules";
import type { CandidateWithMiss } from "../candidates/read";
import { runningMs, workOn } from "../rounds/record";
import { FUNNEL_GROUPS, type FunnelStep, type Miss, saysNothingOfTheFix } from "../rules";
import type { FunnelView } from "../views/funnel";
import { fixesOf, isUntried, type MinedFix } from "./fixes";

const PACE_OF_LAST = 20;

export const funnelRequestSchema = byNumber.extend({
  show: z
    .enum(FUNNEL_GROUPS)
    .default("fixes")
    .describe("A step of the funnel, a reason for passing a commit over, or a cause of misses"),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
  offset: z.coerce.number<number>().int().min(0).default(0),
});
type FunnelRequest = z.infer<typeof funnelRequestSchema>;

function stepsOf(context: Context, fixes: readonly MinedFix[]): Record<Exclude<FunnelStep, "commits">, MinedFix[]> {
  const those = (holds: (candidate: CandidateWithMiss) => boolean): MinedFix[] =>
    fixes.filter(({ candidate }) => holds(candidate));
  return {
    fixes: [...fixes],
    with_tests: those(({ changes }) => changes === "source_and_tests"),
    untried: those((candidate) => isUntried(context, candidate)),
    under_way: those(({ state }) => isActive(state)),
    verified: those(({ state }) => state === "verified"),
  };
}

function secondsLeft(context: Context, candidates: readonly CandidateWithMiss[]): number | null {
  const underWay = candidates.filter(({ state }) => isActive(state));
  const ended = candidates
    .filter(({ state, miss }) => state === "verified" || (miss && !saysNothingOfTheFix(miss)))
    .sort((a, b) => (b.job?.id ?? 0) - (a.job?.id ?? 0))
    .slice(0, PACE_OF_LAST);
  if (underWay.length === 0 || ended.length === 0) return null;
  const eachMs = runningMs(ended.flatMap(({ id }) => workOn(context, id).jobs)) / ended.length;
  const left = underWay.reduce((sum, { progress }) => sum + 1 - progress, 0);
  const atOnce = Math.max(underWay.filter(({ state }) => state === "running").length, 1);
  return Math.round((eachMs * left) / atOnce / 1000);
}

/** A page of all the commits, or of those that were passed over for one reason. */
function commitsOf(
  { db }: Context,
  { id, limit, offset }: FunnelRequest,
  fixes: readonly MinedFix[],
  why?: PassedOver,
): FunnelView["items"] {
  const candidates = new Map(fixes.map(({ commit, candidate }) => [commit, candidate]));
  return db
    .select()
    .from(minedCommits)
    .where(and(eq(minedCommits.mine_id, id), why && eq(minedCommits.passed_over, why)))
    .orderBy(desc(minedCommits.position))
    .limit(limit)
    .offset(offset)
    .all()
    .map((row) => ({ ...row, candidate: candidates.get(row.commit) ?? null }));
}

export function passedOverIn({ db }: Context, mineId: number): FunnelView["passed_over"] {
  return db
    .select({ why: minedCommits.passed_over, count: count() })
    .from(minedCommits)
    .where(and(eq(minedCommits.mine_id, mineId), isNotNull(minedCommits.passed_over)))
    .groupBy(minedCommits.passed_over)
    .orderBy(desc(count()))
    .all() as FunnelView["passed_over"];
}

export function getFunnel(context: Context, request: FunnelRequest): FunnelView {
  authorise(context, "curator");
  const { id, show, limit, offset } = request;
  const mine = viewMine(context, findMine(context, id));
  const fixes = fixesOf(context, id);
  const steps = stepsOf(context, fixes);
  const missed = groupBy(
    fixes.filter(({ candidate }) => candidate.miss && !candidate.dismissed),
    ({ candidate }) => `${candidate.miss}`,
  );
  const passed_over = passedOverIn(context, id);

  const why = passedOverSchema.safeParse(show).data;
  const chosen = new Map([...missed, ...Object.entries(steps)]).get(show) ?? [];
  const listed =
    why || show === "commits"
      ? {
          items: commitsOf(context, request, fixes, why),
          total: why ? (passed_over.find((each) => each.why === why)?.count ?? 0) : mine.commits,
        }
      : {
          items: chosen.slice(offset, offset + limit).map((fix) => ({ ...fix, passed_over: null })),
          total: chosen.length,
        };
  const sizes = Object.entries(steps).map(([step, group]) => [step, group.length]);
  return {
    ...listed,
    mine,
    passed_over,
    counts: { commits: mine.commits, ...Object.fromEntries(sizes) },
    misses: Array.from(missed, ([miss, group]) => ({
      miss: miss as Miss,
      count: group.length,
      reason: group[0]?.candidate.reason ?? "",
    })).sort((a, b) => b.count - a.count),
    seconds_left: secondsLeft(
      context,
      fixes.map(({ candidate }) => candidate),
    ),
    is_active: steps.under_way.length + countActiveJobs(context, [BATCH.mine(id)]) > 0,
    paused: listPauses(context, [BATCH.mine(id)]),
  };
}
