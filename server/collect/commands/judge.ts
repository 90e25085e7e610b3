import { plural } from "../../engine/base";
import { BATCH, type Command, EXIT, finishJobs, remark, type Session, table, whyModelWaits } from "../../platform";
import { isOpen } from "../../platform/rules";
import { dueIds, getJudging, queueJudging } from "../judge/queue";
import { getTriage } from "../triage/read";

const A_LOT = 100;

interface Result {
  id: string;
  state: "judged" | "failed" | "waiting";
  verdict: string | null;
  component: string | null;
  reason: string | null;
}

function resultFor({ context }: Session, id: string): Result {
  const { judge_job: job, judgments } = getTriage(context, id);
  const judgment = job?.state === "done" ? judgments[0] : undefined;
  return {
    id,
    state: judgment ? "judged" : isOpen(job?.state) ? "waiting" : "failed",
    verdict: judgment?.verdict ?? null,
    component: judgment?.component ?? null,
    reason: job?.error ?? null,
  };
}

/** A lot at a time keeps the job table's queries small. Once the model must wait, the rest are not queued. */
async function judgeInLots(session: Session, ids: readonly string[]): Promise<Result[]> {
  const { context } = session;
  const results: Result[] = [];
  for (let start = 0; start < ids.length; start += A_LOT) {
    const lot = ids.slice(start, start + A_LOT);
    const waiting = results.findLast(({ state }) => state === "waiting");
    const pause = start > 0 && (whyModelWaits(context) ?? (waiting?.reason && { message: waiting.reason }));
    if (pause) {
      results.push(
        ...lot.map((id): Result => ({ id, state: "waiting", verdict: null, component: null, reason: pause.message })),
      );
      continue;
    }
    if (ids.length > A_LOT) remark(`Judging ${start + 1} to ${start + lot.length} of ${ids.length}`);
    await finishJobs(session, queueJudging(context, lot).map(BATCH.judge), lot.length);
    results.push(...lot.map((id) => resultFor(session, id)));
  }
  return results;
}

export function addJudgeCommand(program: Command): void {
  program
    .command("judge")
    .description("have the model judge whether candidates are harness bugs")
    .argument("[candidates...]", "judge these, even if they have a verdict (default: all that are due)")
    .run(async (session, named: string[]) => {
      const { context } = session;
      const ids = named.length > 0 ? queueJudging(context, named) : dueIds(context);
      const results = await judgeInLots(session, ids);
      const inState = (wanted: Result["state"]): Result[] => results.filter(({ state }) => state === wanted);
      const judged = inState("judged");
      const failed = inState("failed");
      const waiting = inState("waiting");
      for (const { id, reason } of failed) remark(`${id}: ${reason}`);
      for (const reason of new Set(waiting.map((result) => result.reason))) remark(`Waiting: ${reason}`);
      if (ids.length === 0)
        remark(
          `Nothing is due. ${getJudging(context).waits_for?.reason ?? "`bugsmith starter`, `discover` and `import` add candidates."}`,
        );
      if (judged.length < ids.length) process.exitCode = EXIT.couldNotRun;

      const counts = { judged: judged.length, failed: failed.length, waiting: waiting.length };
      const verdicts = table(
        ["CANDIDATE", "VERDICT", "COMPONENT"],
        judged.map(({ id, verdict, component }) => [id, verdict ?? "", component ?? "-"]),
      );
      session.print({ ...counts, results }, () =>
        [
          judged.length > 0 && verdicts,
          `${plural(counts.judged, "candidate")} judged, ${counts.failed} failed, ${counts.waiting} waiting.`,
        ]
          .filter(Boolean)
          .join("\n"),
      );
    });
}
