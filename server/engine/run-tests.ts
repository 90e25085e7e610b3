import { randomInt } from "node:crypto";
import { CouldNotRun, ranOutOfRoom } from "./base/errors";
import { isOutOfRoom, wasKilled } from "./checks/disturbance";
import type { SeenRun } from "./grade/confirmation";
import { plantable, sourcesWithTests } from "./grade/official-tests";
import { planPatch } from "./grade/set-aside";
import { pathsInPatch } from "./patch/parse";
import type { Bench, EnginePorts, Execution, Task, TestTarget } from "./ports";
import { REPORT_FILE, runnerNamed, STRAINED, WORKSPACE } from "./runners";
import {
  overTexts,
  type Planting,
  planDooming,
  planPlanting,
  plantingNote,
  planVouching,
  takeOutPlanted,
} from "./runners/planted";
import { RECEIPTS } from "./runners/planted/dialect";
import { crashFailure } from "./runners/report-lines";
import type { Runner } from "./runners/runner";
import {
  explainApplyError,
  listSetAside,
  type PatchPlan,
  parseNumstat,
  planFiles,
  SCRIPT_FILES,
  testScript,
} from "./scripts/test-script";
import { type BuildRecord, mayRevise, type RunRecord, type TestReport, withRelatedTests } from "./task";

/** Its report is without the planted tests. */
export interface TestRun extends SeenRun {
  record: RunRecord;
  /** Files, or sections as `file (section)`, that the patch changes, but that belong to the official tests or their runner. */
  setAside: string[];
  /** The tests whose receipts show that they were not passed by name. */
  vouched: string[];
}

export interface RunOptions {
  /** The files that get tests that must fail. */
  plantIn?: readonly string[];
  unfitHelpers?: readonly string[];
  /** Tests that get a last step which leaves a receipt. */
  vouching?: readonly string[];
  /** Tests that get a last step which fails. */
  dooming?: readonly string[];
  /** Whether `runTests` believes a limit only when it is met twice. */
  confirmsLimit?: boolean;
  /** For the tests' random numbers. A repeat is given another. */
  seed?: number;
}

const RUNS_WHEN_KILLED = 4;

const millisecondsSince = (start: number): number => Math.round(performance.now() - start);

export async function prepareBench(target: TestTarget, { sandboxes, blobs }: EnginePorts, task: Task): Promise<Bench> {
  const { recipe, dockerfile, base_commit, repo, fixed_at } = target.content;
  const verifiedIn = target.verified_in;
  task.step("Finding a sandbox and its base image", 0.02);
  const sandbox = await sandboxes.pick(recipe.toolchain, target.may_run_unisolated, task.signal, verifiedIn);
  if (recipe.revised && !mayRevise(sandbox.kind)) {
    const who = recipe.revised === "by_hand" ? "A curator edited this Dockerfile" : "A model revised this environment";
    throw new CouldNotRun("build_failed", `${who}, so it needs Docker or Podman.`);
  }

  task.step(
    sandbox.kind === "local" ? "Installing dependencies locally" : `Building the image with ${sandbox.kind}`,
    0.1,
  );
  const start = performance.now();
  const fetchWorkspace = (path: string): Promise<void> => blobs.copyTo(target.workspace_blob, path);
  const environment = await sandbox.build(
    { recipe, dockerfile, baseCommit: base_commit, repo, fixedAt: fixed_at, fetchWorkspace, verifiedIn },
    task,
  );
  if (environment.reused) task.log(`Reusing ${environment.name}, which is already built.\n`);

  const build: BuildRecord = {
    sandbox: sandbox.kind,
    environment: environment.name,
    built_on: environment.builtOn,
    platform: environment.platform,
    reused: environment.reused,
    log_blob: blobs.put(environment.log),
    duration_ms: millisecondsSince(start),
  };
  return { target, sandbox, environment, build };
}

/** Runs the script. Where git finds paths in the patch that were not read from its text, it is planned again. */
async function execute(
  bench: Bench,
  patch: string,
  planting: Planting,
  seed: number,
  ports: EnginePorts,
  task: Task,
): Promise<Execution & { plan: PatchPlan | null }> {
  const content = withRelatedTests(bench.target.content);
  async function runWith(plan: PatchPlan | null): ReturnType<typeof execute> {
    const files = {
      ...runnerNamed(content.recipe.runner).supportFiles,
      ...planting.files,
      ...(plan && planFiles(content, plan)),
      [SCRIPT_FILES.patch]: patch,
      [SCRIPT_FILES.testPatch]: ports.blobs.readText(content.test_patch_blob),
    };
    const script = testScript(content, plan, planting.script, seed);
    const request = { script, files, timeoutSeconds: bench.target.timeout_seconds };
    return { ...(await bench.sandbox.run(bench.environment, request, task)), plan };
  }

  if (patch === "") return runWith(null);
  const first = await runWith(await planPatch(bench, patch, pathsInPatch(patch), ports, task));
  if (first.outputs[SCRIPT_FILES.unforeseen] === undefined) return first;
  // Patched code could write these outputs too, so they only add to the paths.
  const touched = new Set([...pathsInPatch(patch), ...parseNumstat(first.outputs[SCRIPT_FILES.touched] ?? "")]);
  return runWith({ ...(await planPatch(bench, patch, [...touched], ports, task)), confirmed: true });
}

/** A runner that fails and reports nothing has crashed. */
export function reportOf(runner: Runner, rawReport: string, exitCode: number | null, log: string): TestReport {
  const report = runner.parseReport(rawReport);
  const isEmpty = report.tests.size + report.loadFailures.size === 0;
  if (isEmpty && exitCode !== 0 && exitCode !== (runner.exitCodeForNoTests ?? 0)) {
    report.loadFailures.set("", crashFailure(log));
  }
  return report;
}

/** Applies a patch ("" for none) and runs the tests. Verifying and grading both come here, and nowhere else. */
export async function runOnce(
  bench: Bench,
  patch: string,
  ports: EnginePorts,
  task: Task,
  { plantIn = [], unfitHelpers = [], vouching = [], dooming = [], seed = 0 }: RunOptions = {},
): Promise<TestRun> {
  const { blobs } = ports;
  const { target } = bench;
  const { recipe, test_files } = target.content;
  const runner = runnerNamed(recipe.runner);
  const grafted = await sourcesWithTests(target, patch, ports);
  const sources = new Map(grafted.map(({ path, text }) => [path, text]));
  const extended = vouching.length + dooming.length > 0 ? test_files : [];
  const instance = await plantable(target, extended, unfitHelpers, ports, sources);
  const receipts = vouching.length > 0 ? planVouching(instance, vouching, randomInt) : null;
  const { texts } = receipts ?? planDooming(instance, dooming, randomInt);
  const homeOf = (path: string): string => grafted.find((each) => each.path === path)?.home ?? path;
  const planting = overTexts(
    planPlanting(await plantable(target, plantIn, unfitHelpers, ports), randomInt),
    new Map([...sources, ...texts].map(([path, text]) => [homeOf(path), text])),
  );
  const start = performance.now();
  const note = plantingNote(planting);
  if (note) task.log(note);
  const { ending: howItEnded, log, outputs, plan } = await execute(bench, patch, planting, seed, ports, task);

  const status = Number.parseInt(outputs[SCRIPT_FILES.exitCode] ?? "", 10);
  const exitCode = Number.isNaN(status) ? null : status;
  const applyError = exitCode === null ? outputs[SCRIPT_FILES.applyError] : undefined;
  // git gives the system's reason last, after any path of the patch's choosing.
  if (/: (No space left on device|Disk quota exceeded)$/m.test(applyError ?? "")) {
    throw ranOutOfRoom("the patch could not be applied");
  }
  const ending = applyError === undefined ? howItEnded : "did_not_apply";
  // Each local run has a folder of its own. A test that is named by a whole path gets the id that a container gives it.
  const folder = (bench.sandbox.kind === "local" && outputs[SCRIPT_FILES.workspace]) || WORKSPACE;
  const rawReport = outputs[REPORT_FILE]?.replaceAll(folder, WORKSPACE);
  const report = reportOf(runner, rawReport ?? "", exitCode, log);
  const planted = takeOutPlanted(report, planting);
  const hasFailure = report.loadFailures.size > 0 || [...report.tests.values()].some(({ failure }) => failure);
  if (hasFailure && ending === "finished" && isOutOfRoom(outputs[SCRIPT_FILES.room] ?? "")) {
    throw ranOutOfRoom("tests failed with no room left");
  }
  const rewritten = (outputs[SCRIPT_FILES.rewritten] ?? "").split("\n").filter(Boolean);
  // A log is read from either end.
  const isNoted = note !== "" && ending !== "did_not_apply";

  return {
    ending,
    report,
    killed: ending === "finished" && wasKilled(exitCode, report, log),
    strained: outputs[STRAINED] !== undefined,
    vouched: receipts?.vouchedBy(report, outputs[RECEIPTS] ?? "") ?? [],
    observed: { planted, exitCode, rewritten },
    applyError: explainApplyError(applyError ?? ""),
    setAside: [
      ...(plan ? listSetAside(plan, outputs[SCRIPT_FILES.setAside] ?? "") : []),
      ...grafted.filter(({ isChanged }) => isChanged).map(({ home }) => `${home} (its tests)`),
    ],
    record: {
      sandbox: bench.sandbox.kind,
      ending,
      exit_code: exitCode,
      log_blob: blobs.put(isNoted ? `${note}\n${log}\n${note}` : log),
      report_blob: rawReport ? blobs.put(rawReport) : null,
      duration_ms: millisecondsSince(start),
      ...(isNoted && { planted: planted.map(({ name }) => name) }),
    },
  };
}

/** Runs again where a process was killed. Code that is killed every time has done it to itself. */
export async function runTests(...request: Parameters<typeof runOnce>): Promise<TestRun> {
  let repeatsStopped = request[4]?.confirmsLimit;
  for (let kills = 0; ; ) {
    const run = await runOnce(...request);
    if (run.killed && ++kills < RUNS_WHEN_KILLED) request[3].log("\nA process was killed, so the tests run again.\n");
    else if (repeatsStopped && run.ending !== "finished" && run.ending !== "did_not_apply") repeatsStopped = false;
    else return run;
  }
}
