import { basename } from "node:path";
import { type Command, Option } from "commander";
import { LIMITS } from "../../domain/limits";
import { isActive, type Split, splitSchema } from "../../domain/states";
import { rankLabel } from "../../domain/statistics";
import { clip, listSome, percent } from "../../domain/text";
import { getLeaderboard } from "../../services/grading/leaderboard";
import { getSubmission } from "../../services/grading/read";
import { retrySubmission } from "../../services/grading/retry";
import { getRunReport } from "../../services/grading/run-report";
import { submitPredictions } from "../../services/grading/submit";
import { BATCH } from "../../services/jobs/enqueue";
import type { LeaderboardEntry, RunReportView } from "../../views/grading";
import { wholeNumber } from "../arguments";
import { readUserFile } from "../files";
import { finishWork } from "../finish-work";
import { EXIT, type OpenSession, remark, type Session } from "../session";
import { table } from "../table";

export function finishGrading(session: Session, submissionIds: readonly number[]): Promise<void> {
  const progress = (): number[] =>
    submissionIds.flatMap((id) =>
      getSubmission(session.context, id).results.map((result) => (isActive(result.state) ? 0 : 1)),
    );
  return finishWork(session, submissionIds.map(BATCH.submission), progress);
}

function describeReport(report: RunReportView): string {
  const rows = report.results.map((result) => [
    result.instance_id,
    result.state.replaceAll("_", " "),
    clip(result.reason, 100),
  ]);
  const score =
    report.error_instances > 0
      ? "No score until everything has run."
      : `Resolved ${report.resolved_instances} of ${report.total_instances}.`;
  return `${table(["INSTANCE", "OUTCOME", "WHY"], rows)}\n\n${score}`;
}

async function gradeAndReport(session: Session, submissionId: number): Promise<void> {
  await finishGrading(session, [submissionId]);
  const report = getRunReport(session.context, submissionId);
  const stuck = report.results.find((result) => result.state === "could_not_run");
  if (stuck) {
    process.exitCode = EXIT.couldNotRun;
    remark(
      `error: ${report.error_instances} could not run. ${stuck.reason}\nTry those again with \`bugsmith retry ${submissionId}\`.`,
    );
  }
  session.print(report, () => describeReport(report));
}

function boardRow(entry: LeaderboardEntry): string[] {
  const interval = `${percent(entry.ci_low)} to ${percent(entry.ci_high)}`;
  return [rankLabel(entry), entry.name, `${entry.resolved}/${entry.total}`, percent(entry.rate), interval];
}

export function addGradeCommands(program: Command, open: OpenSession): void {
  const splitOption = (): Option =>
    new Option("--split <split>", "default: the whole release").choices(splitSchema.options);

  program
    .command("evaluate")
    .description("grade a predictions file")
    .argument("<file>", "JSONL or JSON with instance_id and model_patch")
    .requiredOption("--release <name>", "the release to grade against")
    .requiredOption("--name <system>", "the name on the leaderboard")
    .addOption(splitOption())
    .action(async (path: string, options: unknown, command: Command) => {
      const bytes = await readUserFile(path, LIMITS.predictionsFileBytes);
      const session = open(command);
      const { id, ignored_ids } = submitPredictions(session.context, options, { name: basename(path), bytes });
      if (ignored_ids.length > 0) remark(`Not in this release or split, and so ignored: ${listSome(ignored_ids)}.`);
      await gradeAndReport(session, id);
    });

  program
    .command("retry")
    .description("grade again those patches of a submission that could not run")
    .argument("<submission>", "its number", wholeNumber)
    .action(async (id: number, _options: unknown, command: Command) => {
      const session = open(command);
      await gradeAndReport(session, retrySubmission(session.context, id).id);
    });

  program
    .command("leaderboard")
    .description("show resolve rates with their 95% Wilson intervals")
    .argument("<name>", "the release")
    .addOption(splitOption())
    .action((name: string, options: { split?: Split }, command: Command) => {
      const session = open(command);
      const board = getLeaderboard(session.context, name, options.split);
      for (const { name, state } of board.unranked)
        remark(`Not ranked: ${name} ${state === "grading" ? "is being graded" : "could not run"}.`);
      for (const { name, split } of board.one_split_only)
        remark(`${name} was submitted for one split: see --split ${split}.`);
      session.print(board.entries, () =>
        table(["RANK", "SYSTEM", "RESOLVED", "RATE", "95% INTERVAL"], board.entries.map(boardRow)),
      );
    });
}
