import type { Command } from "commander";
import { isOpen } from "../../domain/states";
import { plural } from "../../domain/text";
import { BATCH } from "../../services/jobs/enqueue";
import { countActiveJobs } from "../../services/jobs/read";
import { getJudging, queueJudging } from "../../services/judge/queue";
import { getTriage } from "../../services/triage/read";
import { finishWork } from "../finish-work";
import { EXIT, type OpenSession, remark, type Session } from "../session";
import { table } from "../table";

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

export function addJudgeCommand(program: Command, open: OpenSession): void {
  program
    .command("judge")
    .description("have the model judge whether candidates are harness bugs")
    .argument("[candidates...]", "judge these, even if they have a verdict (default: all that are due)")
    .action(async (named: string[], _options: unknown, command: Command) => {
      const session = open(command);
      const { context } = session;
      const ids = queueJudging(context, named);
      const batches = ids.map(BATCH.judge);
      await finishWork(session, batches, () => {
        const left = countActiveJobs(context, batches);
        return ids.map((_id, index) => Number(index >= left));
      });

      const results = ids.map((id) => resultFor(session, id));
      const inState = (wanted: Result["state"]): Result[] => results.filter(({ state }) => state === wanted);
      const [judged, failed, waiting] = [inState("judged"), inState("failed"), inState("waiting")];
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
