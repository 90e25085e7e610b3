import { authorise, type Context, stageOf } from "../../platform";
import { isOpen } from "../../platform/rules";
import { getCandidate } from "../candidates/read";
import { total } from "../rules/pipeline";
import type { RoundView, TimelineView } from "../views/candidates";
import { attemptsAt, draftOf, type Round, roundsOf } from "./record";
import { obstaclesToRetry } from "./retry";
import { runningMs, type Work, workOn } from "./spending";
import { logsOf } from "./story";

function between({ jobs, calls }: Work, firstJob: number, lastJob: number): Work {
  const isIn = (id: number): boolean => id >= firstJob && id <= lastJob;
  return { jobs: jobs.filter(({ id }) => isIn(id)), calls: calls.filter(({ job_id }) => isIn(job_id)) };
}

function viewRound(context: Context, round: Round, { jobs, calls }: Work): RoundView {
  const { id, action, note, borrowed_from, changes_blob, end } = round;
  return {
    ...{ id, action, note, borrowed_from, changes_blob },
    outcome: end?.outcome ?? null,
    reason: end?.reason ?? null,
    stopped: end?.stopped ?? null,
    instance_id: draftOf(context, round)?.content.instance_id ?? null,
    verification_id: end?.verification_id ?? null,
    logs: logsOf(context, round),
    jobs: jobs.map(({ id, kind }) => ({ id, kind, label: stageOf(context, kind).label })),
    calls: calls.map((call) => ({ id: call.id, model: call.model })),
    ...total(calls),
    duration_ms: runningMs(jobs),
  };
}

/** Every attempt at a candidate, oldest first. A round's jobs are those since the round before it ended. */
export function getTimeline(context: Context, id: string): TimelineView {
  authorise(context, "curator");
  const candidate = getCandidate(context, id);
  const attempts = attemptsAt(context, candidate.id);
  const all = workOn(context, candidate.id);
  return {
    attempts: attempts.map((attempt, index) => {
      const { id, stage, hint, asked_by, created_at, first_job_id } = attempt;
      const work = between(all, first_job_id, (attempts[index + 1]?.first_job_id ?? Infinity) - 1);
      const rounds = roundsOf(context, attempt).map((round, at, each) =>
        viewRound(context, round, between(work, (each[at - 1]?.end?.job_id ?? 0) + 1, round.end?.job_id ?? Infinity)),
      );
      return { id, stage, hint, asked_by, created_at, rounds, ...total(work.calls), duration_ms: runningMs(work.jobs) };
    }),
    is_active: isOpen(candidate.job?.state),
    obstacles: obstaclesToRetry(context, candidate),
  };
}
