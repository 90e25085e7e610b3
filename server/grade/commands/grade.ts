import { clip, LIMITS } from "../../engine/base";
import {
  BATCH,
  type Command,
  collect,
  countActiveJobs,
  EXIT,
  fail,
  finishJobs,
  readUserText,
  remark,
  type Session,
  splitOption,
  table,
  wholeNumber,
} from "../../platform";
import { getEntry } from "../entries/entry";
import type { SubmittedFile } from "../rules/submitted-files";
import { getRunReport, getSubmissionDetail } from "../submissions/detail";
import { listFlags, markLookedAt } from "../submissions/flags";
import { previewPredictions } from "../submissions/preview";
import { retrySubmission, submitPredictions } from "../submissions/submit";
import { readSubmittedPaths } from "../submissions/submitted-files";
import { describeCarried, describePreview, describeReport, summarisePreview } from "./grading-text";

interface FileOptions {
  trajectories?: string[];
}

interface EvaluateOptions extends FileOptions {
  name: string;
  config?: string;
  cost?: string;
  cutoff?: string;
}

export function finishGrading(session: Session, submissionIds: readonly number[]): Promise<void> {
  const batches = submissionIds.map(BATCH.submission);
  return finishJobs(session, batches, countActiveJobs(session.context, batches));
}

/** Grades what a release carried over, and says how each system fared. */
export async function finishCarrying(session: Session, submissionIds: readonly number[]): Promise<void> {
  await finishGrading(session, submissionIds);
  for (const id of submissionIds) {
    const submission = getSubmissionDetail(session.context, id);
    const advice = submission.state === "graded" ? "" : ` Try those again with \`bugsmith retry ${id}\`.`;
    remark(describeCarried(submission) + advice);
  }
}

async function readFiles(path: string, options: FileOptions): Promise<[SubmittedFile[], SubmittedFile[]]> {
  return [await readSubmittedPaths([path]), await readSubmittedPaths(options.trajectories ?? [])];
}

async function gradeAndReport(session: Session, submissionId: number): Promise<void> {
  await finishGrading(session, [submissionId]);
  const report = getRunReport(session.context, submissionId);
  const stuck = report.results.find((result) => result.state === "could_not_run");
  if (stuck) {
    fail(
      `${report.error_instances} could not run. ${stuck.reason}\nTry those again with \`bugsmith retry ${submissionId}\`.`,
    );
  }
  session.print(report, describeReport);
}

export function addGradeCommands(program: Command): void {
  const takingPredictions = (name: string): Command =>
    program
      .command(name)
      .argument("<file>", "JSONL or JSON with instance_id and model_patch, or a folder or archive of results")
      .requiredOption("--release <name>", "the release to grade against")
      .addOption(splitOption())
      .option("--trajectories <path>", "a trajectory, or a folder or archive of them; may be repeated", collect);

  takingPredictions("preview")
    .description("check predictions against a release, and store and grade nothing")
    .run(async (session, path: string, options: FileOptions) => {
      const preview = previewPredictions(session.context, options, ...(await readFiles(path, options)));
      session.print(preview, describePreview);
      if (preview.obstacle) fail(preview.obstacle, EXIT.badInput);
    });

  takingPredictions("evaluate")
    .description("grade predictions")
    .requiredOption("--name <system>", "the name on the leaderboard. Using it again adds a run")
    .option("--replace", "withdraw the name's earlier runs on this release")
    .option("--private", "keep the entry from the public, until `bugsmith entry NAME --publish`")
    .option("--cutoff <date>", "the model's training cutoff, such as 2025-03")
    .option("--agent <name>", "default: what the files say")
    .option("--model <name>", "default: what the files say")
    .option("--config <file>", "the agent's configuration, in any text format")
    .option("--cost <dollars>", "what the whole run cost")
    .option("--no-reuse", "run the tests even where an earlier result could be reused")
    .action(async (path: string, options: EvaluateOptions, command: Command) => {
      const configuration = options.config && (await readUserText(options.config, LIMITS.configurationBytes));
      const session = command.open();
      const input = { ...options, configuration, cost_usd: options.cost, training_cutoff: options.cutoff };
      // In a function of their own, the files are let go of before the grading starts.
      const submit = async () => submitPredictions(session.context, input, ...(await readFiles(path, options)));
      const { id, name, preview } = await submit();
      remark(summarisePreview(preview));
      const runs = getEntry(session.context, name).uploads.filter(
        (run) => run.release === preview.release && !run.withdrawn,
      );
      if (runs.length > 1) remark(`This is run ${runs.length} of "${name}", whose rate is the mean of its runs.`);
      if (/ #\d+$/.test(name) && name !== options.name) {
        remark(`Entered as "${name}": its agent, model or configuration differs from that of "${options.name}".`);
      }
      await gradeAndReport(session, id);
    });

  addFlagCommands(program);

  program
    .command("retry")
    .description("grade again those patches of a submission that could not run")
    .argument("<submission>", "its number", wholeNumber)
    .run((session, id: number) => gradeAndReport(session, retrySubmission(session.context, id).id));
}

function addFlagCommands(program: Command): void {
  const flagged = program.command("flagged").description("predictions that are suspected of tampering");

  flagged
    .command("list", { isDefault: true })
    .description("list those that wait for a curator, newest first")
    .option("--looked-at", "list those that a curator has looked at instead")
    .option("--offset <count>", "skip this many")
    .run(({ context, print }, { lookedAt, offset }: { lookedAt?: boolean; offset?: string }) => {
      const list = listFlags(context, { show: lookedAt ? "looked_at" : "waiting", offset });
      const rows = list.flags.map((flag) => [
        String(flag.prediction_id),
        flag.submission?.name ?? "(a single try)",
        flag.instance_id,
        clip(flag.looks.at(-1)?.note ?? flag.reason, 100),
      ]);
      const counts = `${list.waiting} waiting, ${list.looked_at} looked at.`;
      print(list, () =>
        rows.length > 0
          ? `${table(["PREDICTION", "SYSTEM", "INSTANCE", lookedAt ? "NOTE" : "WHY"], rows)}\n\n${counts}`
          : counts,
      );
    });

  flagged
    .command("mark")
    .description("mark one as looked at, which leaves its score as it is")
    .argument("<prediction>", "its number", wholeNumber)
    .requiredOption("--note <text>", "what you found")
    .run(({ context, print }, id: number, { note }: { note: string }) => {
      const flag = markLookedAt(context, { id, note });
      print(flag, () => `Marked prediction ${id} as looked at. It stays unresolved.`);
    });
}
