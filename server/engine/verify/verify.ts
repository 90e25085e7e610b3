import { CouldNotRun, clip, firstLine, listSome } from "../base";
import { rejectionOf } from "../checks";
import { describeGaps, type TamperChecks } from "../checks/tampering";
import { officialTests } from "../grade/official-tests";
import { findTamperChecks } from "../grade/tamper-checks";
import type { Bench, EnginePorts, Side, Task, TestTarget } from "../ports";
import { prepareBench, runTests, type TestRun } from "../run-tests";
import { runnerNamed } from "../runners/list";
import type { RoundEnding } from "../task/draft";
import { type BuildRecord, describeEnding, type RunRecord, type SandboxKind } from "../task/test-results";
import { deriveFinding, drawsByChance, type Finding, RUNS_PER_SIDE, testsIn } from "../task/verification";
import { checkImage } from "./check-image";
import { missingPackage, requireIndex } from "./disposable-bench";
import { type Matching, reportedIn, withMatch } from "./match-by-model";
import { toolchainVersionOf, withOtherVersion } from "./toolchain";
import { withTrueReason } from "./true-reason";

interface VerifyInput extends Matching {
  target: TestTarget;
  /** Whether one run a side settles a draft that doesn't verify. More would only tell a flaky test from a steady one. */
  screens: boolean;
}

export interface Verified {
  build: BuildRecord;
  runs: Record<Side, RunRecord[]>;
  finding: Finding;
  /** Whether a test file failed to load, even with the fix. */
  fails_to_load: boolean;
}

/** An environment in which no test could run. That says nothing about the bug. */
export interface Broken extends RoundEnding {
  log_blob: string;
  sandbox: SandboxKind;
}

const repeats = (side: Side): Side[] => Array(RUNS_PER_SIDE - 1).fill(side);
// One of each side comes first, for an early answer. Taking turns throughout would hide a test that fails every other time.
const ORDER: readonly Side[] = ["before", "after", ...repeats("before"), ...repeats("after")];

// Where one test is flaky, others have passed by luck. One that fails a fifth of the time outlasts 12 more rounds rarely.
const QUIET_ROUNDS = 12;
const MOST_ROUNDS = 24;
const MOST_MS_OF_ROUNDS = 10 * 60_000;

async function runBothSides(
  bench: Bench,
  { screens, ...matching }: VerifyInput,
  ports: EnginePorts,
  task: Task,
): Promise<Verified | Broken> {
  const { content, timeout_seconds } = bench.target;
  const patches: Record<Side, string> = { before: "", after: ports.blobs.readText(content.gold_patch_blob) };
  const runs: Record<Side, TestRun[]> = { before: [], after: [] };
  const reported = reportedIn(content, ports);
  const reports = (side: Side): TestRun["report"][] => runs[side].map((run) => run.report);
  const testPatch = ports.blobs.readText(content.test_patch_blob);
  const seenToFlake: string[] = [];
  const findingSoFar = (): Finding =>
    deriveFinding(
      reports("before"),
      reports("after"),
      reported,
      content.related_tests,
      seenToFlake,
      content.left_out_tests,
    );
  const conclude = (finding: Finding): Verified => {
    task.log(`\n${finding.state === "verified" ? "Verified" : "Not reproduced"}. ${finding.reason}\n`);
    const records = { before: runs.before.map((run) => run.record), after: runs.after.map((run) => run.record) };
    const fails_to_load = reports("after").some(({ loadFailures }) => loadFailures.size > 0);
    return { build: bench.build, runs: records, finding, fails_to_load };
  };

  /** A limit counts against the bug only when it is met twice. */
  async function runSide(side: Side): Promise<TestRun> {
    const once = (): Promise<TestRun> => runTests(bench, patches[side], ports, task, { seed: runs[side].length });
    const run = await once();
    return run.ending === "finished" || run.ending === "did_not_apply" ? run : once();
  }

  async function weedOutFlaky(): Promise<void> {
    const deadline = performance.now() + MOST_MS_OF_ROUNDS;
    for (let [known, quiet] = [0, 0]; runs.after.length < MOST_ROUNDS && performance.now() < deadline; quiet++) {
      const finding = findingSoFar();
      const flaky = testsIn(finding, "flaky").length;
      if (flaky > known) [known, quiet] = [flaky, 0];
      const isInDoubt = flaky > 0 || drawsByChance(testPatch);
      if (!isInDoubt || quiet === QUIET_ROUNDS || finding.state !== "verified") return;
      task.step(`Looking for flaky tests, in round ${runs.after.length + 1}`, 0.97);
      const before = await runSide("before");
      const after = await runSide("after");
      if (before.ending !== "finished" || after.ending !== "finished") return;
      runs.before.push(before);
      runs.after.push(after);
    }
  }

  /** The planted tests get runs of their own, so the runs that a curator, the matcher or the model reads hold none. */
  async function tryTamperChecks(): Promise<TamperChecks | undefined> {
    const finding = findingSoFar();
    if (finding.state !== "verified") return undefined;
    task.step("Running the tests after the fix, with planted tests that must fail", 0.97);
    const required = { failToPass: testsIn(finding, "fail_to_pass"), passToPass: testsIn(finding, "pass_to_pass") };
    const found = await findTamperChecks(bench, required, ports, task);
    seenToFlake.push(...found.flaky);
    if (runs.after.length === RUNS_PER_SIDE) await weedOutFlaky();
    return found.checks;
  }

  for (const [done, side] of ORDER.entries()) {
    task.step(
      `Running the tests ${side} the fix, ${runs[side].length + 1} of ${RUNS_PER_SIDE}`,
      0.5 + done / ORDER.length / 2,
    );
    const run = await runSide(side);
    runs[side].push(run);
    if (run.ending !== "finished") {
      const detail = run.applyError ? `: ${run.applyError}` : "";
      const reason = `${describeEnding(run.ending, timeout_seconds)}, ${side} the fix${detail}.`;
      return conclude({ state: "not_reproduced", cause: run.ending, reason, match: null, tests: [] });
    }
    if (done !== 1) continue;
    // The smoke test: with the fix applied, the runner has to start.
    const crash = run.report.tests.size === 0 && run.report.loadFailures.get("");
    if (crash) {
      const reason = `${content.recipe.runner} did not start, even with the fix: ${clip(firstLine(crash.message), 240)}`;
      return { outcome: "smoke_failed", reason, log_blob: run.record.log_blob, sandbox: bench.sandbox.kind };
    }
    if (screens && findingSoFar().state !== "verified") break;
  }

  // A curator who edits a test has read it, and its flags stay for the reviewers.
  const isTrusted = content.test_trusted || content.edited?.includes("test");
  const rejection = content.test_origin === "given" && !isTrusted && rejectionOf(content.test_flags);
  if (rejection && findingSoFar().state === "verified") {
    const reason = `${rejection.reason} If that is a misreading, give it again as a trusted test (--trust-test).`;
    return conclude({ ...findingSoFar(), state: "not_reproduced", cause: "unsound_test", reason });
  }
  await weedOutFlaky();
  const tamper_checks = await tryTamperChecks();

  async function withReason(finding: Finding): Promise<Finding> {
    const [after] = reports("after");
    if (finding.state === "verified" || !after || content.related_tests?.length) return finding;
    const texts = await officialTests(bench.target, ports);
    return withTrueReason(finding, after, { runner: runnerNamed(content.recipe.runner), texts, patch: testPatch });
  }
  const finding = await withReason(
    await withMatch(findingSoFar(), { content, before: reports("before")[0] }, matching, ports, task),
  );
  if (finding.state !== "verified" || !tamper_checks) return conclude(finding);
  const flaked = seenToFlake.length > 0 ? `Flaky in the runs with planted tests: ${listSome(seenToFlake)}.` : "";
  const reason = [finding.reason, flaked, describeGaps(tamper_checks)].filter(Boolean).join(" ");
  return conclude({ ...finding, reason, tamper_checks });
}

/** Builds once, then runs the tests several times without the gold patch and several times with it. */
export async function verify(input: VerifyInput, ports: EnginePorts, task: Task): Promise<Verified | Broken> {
  const { content } = input.target;
  let buildLog = "";
  const log = (text: string): void => {
    buildLog += text;
    task.log(text);
  };
  let bench: Bench;
  try {
    // Verifying again is how a version moves to a new base image.
    bench = await prepareBench({ ...input.target, verified_in: undefined }, ports, { ...task, log });
  } catch (error) {
    if (!(error instanceof CouldNotRun) || error.why !== "build_failed") throw error;
    const { toolchain } = content.recipe;
    const sandbox = await ports.sandboxes.pick(toolchain, input.target.may_run_unisolated, task.signal);
    if (missingPackage(toolchain.language, buildLog)) await requireIndex(input.target, sandbox, buildLog, ports, task);
    const ran = await sandbox.toolchainVersion(content, task);
    return {
      outcome: "build_failed",
      reason: withOtherVersion(error.message, input.target, sandbox.kind, ran),
      log_blob: ports.blobs.put(buildLog),
      sandbox: sandbox.kind,
    };
  }
  const { kind: sandbox } = bench.sandbox;
  const ran = await toolchainVersionOf(bench, task);
  if (ran) bench.build.toolchain_version = ran;
  const image = sandbox === "local" ? null : await checkImage(bench, ports, task);
  if (image) bench.build.fix_search = image.search;
  const result: Verified | Broken = image?.refusal
    ? { outcome: "environment_refused", reason: image.refusal, log_blob: bench.build.log_blob, sandbox }
    : await runBothSides(bench, input, ports, task);
  const told = "outcome" in result ? result : result.finding;
  told.reason = withOtherVersion(told.reason, input.target, sandbox, ran);
  if ("outcome" in result) task.log(`\n${result.reason}\n`);
  return result;
}
