import type { CandidateView } from "../../collect";
import { groupBy, pick } from "../../engine/base";
import { editedCode, type VersionContent } from "../../engine/task";
import { authorise, type Context, type JobView } from "../../platform";
import { isOpen } from "../../platform/rules";
import { listAttempted } from "../candidates/read";
import {
  type PipelineRow,
  type PipelineStage,
  type Spent,
  stageOfJob,
  stageOfOutcome,
  total,
  yieldBy,
  yieldByStage,
  yieldOfRows,
} from "../rules/pipeline";
import { findVersion } from "../versions/evidence";
import { currentHash } from "../versions/record";
import type { PipelineView } from "../views/candidates";
import { roundsSinceStart } from "./attempts";
import { type Round, runningMs, type Work, workOn } from "./record";

function missOf({ state, reason }: CandidateView, job: JobView, rounds: readonly Round[]): PipelineRow["miss"] {
  if (state === "verified") return null;
  const last = rounds.findLast(({ end }) => end)?.end ?? null;
  if (last?.job_id !== job.id) {
    return { stage: stageOfJob(job.kind, last?.outcome ?? null), cause: job.cause ?? "unexpected", reason };
  }
  // What the last run showed says more than a proposal that was turned down after it.
  const lastRun = rounds.findLast(({ draft_blob, end }) => draft_blob && end)?.end;
  const { outcome } = lastRun && lastRun.outcome !== "verified" ? lastRun : last;
  return { stage: stageOfOutcome(outcome), cause: outcome, reason };
}

/** A verified one is the rules' only if nothing in it is a model's, whichever candidate paid for that. */
function modelOf({ state }: CandidateView, content: VersionContent | null, calls: Work["calls"]): string | null {
  const revisions = calls.filter(
    ({ prompt_version, tokens }) => tokens > 0 && !prompt_version.startsWith("failure-match"),
  );
  const model = revisions.at(-1)?.model;
  if (state !== "verified") return model ?? null;
  if (content && editedCode(content).length > 0) return "A curator's edit";
  return content?.test_origin === "model" || content?.recipe.revised ? (model ?? "A model's repair, reused") : null;
}

function rowOf(context: Context, candidate: CandidateView, job: JobView, work: readonly Work[]): PipelineRow {
  const { id, version } = candidate;
  const rounds = roundsSinceStart(context, id);
  const calls = work.flatMap((each) => each.calls);
  const callsWith = (prompt: string): typeof calls => calls.filter((call) => call.prompt_version.startsWith(prompt));
  const spent_by_stage: Record<PipelineStage, Spent> = {
    fetch: total([]),
    test: total(callsWith("test-writer")),
    environment: total(callsWith("environment-repair")),
    reproduce: total(callsWith("failure-match")),
  };
  const content = version ? findVersion(context, version).content : null;
  return {
    ...pick(candidate, "id", "title", "origin"),
    spent_by_stage,
    miss: missOf(candidate, job, rounds),
    language: rounds[0]?.language ?? content?.recipe.toolchain.language ?? null,
    fix_has_tests: rounds[0]?.fix_has_tests ?? null,
    model: modelOf(candidate, content, calls),
    ...total(calls),
    duration_ms: runningMs(work.flatMap(({ jobs }) => jobs)),
  };
}

/** A commit is one fix, whichever pull request names its instance. One commit may lie behind several packages' fixes. */
function fixOf(context: Context, { id, instance_id, version }: CandidateView): string {
  const content = version ? findVersion(context, version).content : null;
  const commit = content?.source.kind === "git" && content.source.fix_commit;
  return commit ? `${content.repo.toLowerCase()} ${commit}` : (instance_id ?? `candidate ${id}`);
}

/** Where a starter and an added bug, say, lead to one instance, the one that made its current version stands for both. */
function makerAmong(context: Context, same: readonly CandidateView[]): CandidateView {
  const [first] = same as [CandidateView];
  const newest = same.at(-1)?.instance_id;
  const current = same.length > 1 && newest && currentHash(context, newest);
  return (current && same.find(({ version }) => version === current)) || first;
}

/** A fix counts once, as it stands now, with the cost of all its attempts. One that was dismissed or dropped still counts. */
export function getPipeline(context: Context): PipelineView {
  authorise(context, "curator");
  const all = listAttempted(context);
  const rows = [...groupBy(all, (candidate) => fixOf(context, candidate)).values()].flatMap((same) => {
    const maker = makerAmong(context, same);
    const work = same.map(({ id }) => workOn(context, id));
    return maker.job && !isOpen(maker.job.state) ? rowOf(context, maker, maker.job, work) : [];
  });
  return {
    under_way: all.filter(({ job }) => isOpen(job?.state)).length,
    overall: yieldOfRows("All", rows),
    by: {
      stage: yieldByStage(rows),
      language: yieldBy("language", rows),
      model: yieldBy("model", rows),
      tests: yieldBy("tests", rows),
      origin: yieldBy("origin", rows),
    },
    candidates: rows,
  };
}
