import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Option } from "commander";
import { LIMITS, messageOf, Refusal } from "../../engine/base";
import {
  BATCH,
  type Command,
  EXIT,
  finishWork,
  notEmpty,
  readUserFile,
  remark,
  type Session,
  stopSignal,
} from "../../platform";
import { type ExportFile, getGuard, startGuard } from "../guard/guards";
import type { GuardResult } from "../rules/guard/result";
import type { GuardView } from "../views/health";

interface GuardOptions {
  repo: string;
  from?: string;
  logs?: string;
}

const MARKS: Record<GuardResult["state"], string> = {
  bug_back: "✗ BUG IS BACK",
  no_longer_runs: "! No longer runs",
  skipped: "- Skipped",
  still_fixed: "✓ Still fixed",
};

function describeResult({ state, instance_id, title, reason, notes }: GuardResult): string {
  const lines = [title, ...(state === "still_fixed" ? [] : [reason]), ...notes];
  return [`${MARKS[state]}: ${instance_id}`, ...lines.map((line) => `    ${line}`)].join("\n");
}

function describeView({ repo, commit, ref, tests_from, results, reason }: GuardView): string {
  const heading = `${repo} at ${commit?.slice(0, 12) ?? ref}, against ${tests_from}`;
  return [heading, ...results.map(describeResult), reason].join("\n\n");
}

async function readExport({ ports }: Session, from: string): Promise<ExportFile> {
  if (!/^https?:\/\//i.test(from))
    return { name: basename(from), bytes: await readUserFile(from, LIMITS.importFileBytes) };
  if (!URL.canParse(from)) throw new Refusal("bad_input", "--from is not a valid URL.");
  // The rest of the address may hold a secret, and the name is stored.
  const { origin, pathname } = new URL(from);
  return { name: origin + pathname, bytes: await ports.downloadFile(from, LIMITS.importFileBytes, stopSignal()) };
}

async function writeLogs({ context }: Session, { results }: GuardView, folder: string): Promise<void> {
  for (const { instance_id, logs } of results) {
    for (const [index, { kind, log_blob }] of logs.entries()) {
      const name = `${instance_id.replace(/[^\w.-]/g, "-")}-${index + 1}-${kind}.log`;
      await context.blobs.copyTo(log_blob, join(folder, name));
    }
  }
  remark(`The logs are in ${folder}.`);
}

export function addGuardCommand(program: Command): void {
  program
    .command("guard")
    .description("run a repository's released tests on one of its commits, and exit 1 if a bug is back")
    .requiredOption("--repo <path-or-url>", "a git repository")
    .requiredOption("--ref <ref>", "a commit, tag or branch")
    .addOption(new Option("--release <name>", "a release in the data folder (default: the latest)").conflicts("from"))
    .option("--from <file-or-url>", "a release's export as JSONL or Parquet, in place of the data folder", notEmpty)
    .option("--as <owner/name>", "whose bugs to look for (default: by the remote, else the folder's name)")
    .option("--strict", "also exit 1 if a test no longer runs")
    .option("--logs <folder>", "write every build's and run's log there", notEmpty)
    .action(async ({ repo, from, logs, ...options }: GuardOptions, command: Command) => {
      const session = command.open(from === undefined ? "refuse" : "create");
      const { context, ports } = session;
      const file = from === undefined ? undefined : await readExport(session, from);
      if (logs) {
        await mkdir(logs, { recursive: true }).catch((error: unknown) => {
          throw new Refusal("bad_input", `${logs} can't be made: ${messageOf(error)}`);
        });
      }
      const { id } = await startGuard(
        context,
        ports,
        { repo: existsSync(repo) ? resolve(repo) : repo, ...options },
        file,
      );
      await finishWork(session, [BATCH.guard(id)], () => [getGuard(context, id).job?.progress ?? 0]);

      const guard = getGuard(context, id);
      if (logs) await writeLogs(session, guard, logs);
      if (guard.state === "could_not_run") remark(`error: Could not run. ${guard.reason}`);
      if (!guard.passed) process.exitCode = guard.job?.cause === "bad_input" ? EXIT.badInput : EXIT.couldNotRun;
      session.print(guard, describeView);
    });
}
