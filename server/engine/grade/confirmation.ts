import { listSome, plural } from "../base/text";
import { mayBeTheMachines } from "../checks/disturbance";
import { type ObservedRun, signsOfTampering, type TamperChecks } from "../checks/tampering";
import { type Grade, gradeRun, type RequiredTests, requiredIds } from "../task/grading";
import { describeEnding, type RunEnding, statusOf, type TestFailure, type TestReport } from "../task/test-results";

export interface SeenRun extends ObservedRun {
  ending: RunEnding;
  applyError: string;
  killed: boolean;
  /** A process that a test started may have been killed or refused, which the test's message may not show. */
  strained: boolean;
}

/** What earlier runs have shown of an instance. The worse it is, the more it takes to blame a patch. */
export type Steadiness = "steady" | "has_flaky_tests" | "gold_has_failed";

export interface Terms {
  required: RequiredTests;
  timeoutSeconds: number;
  checks: TamperChecks | undefined;
  steadiness: Steadiness;
  /** A control answers for itself, with no run of the gold patch beside it. */
  control: "gold" | "empty" | null;
}

export type NextMove<Run> =
  | { next: "patch" | "gold" }
  | { grade: Grade; notes: string[]; run: Run; reusable: boolean }
  | { noVerdict: "gold_fails" | "disturbed"; reason: string };

/** How often a fault is seen with the patch, and not with the gold patch, before it counts. */
const NEEDED = {
  limit: { patch: 2, gold: 1 },
  plain: { patch: 3, gold: 1 },
  // Whatever share of runs goes wrong by chance, these runs fall so less than once in 1,900 times.
  chance: { patch: 6, gold: 5 },
} as const;
const SPOTLESS_RUNS = 8;
const MOST_RUNS = 12;
const RUNS_TO_MISS_A_TEST = 3;

const isWhole = (run: SeenRun): boolean => run.ending === "finished" && !run.killed;
const passes = (run: SeenRun, id: string): boolean => statusOf(run.report, id) === "passed";

/** Why a test is not in the report, as far as the report says. Not every runner's ids name the file. */
function whyMissing({ tests, loadFailures }: TestReport, id: string): TestFailure[] {
  return [...loadFailures].filter(([place]) => tests.size === 0 || id.startsWith(place)).map(([, failure]) => failure);
}

/** Whether the run says why the test did not pass, and the machine can't be the reason. */
function failsPlainly(run: SeenRun, id: string): boolean {
  const test = run.report.tests.get(id);
  if (!isWhole(run) || test?.status === "passed") return false;
  const [failure] = test ? [test.failure] : whyMissing(run.report, id);
  return failure ? !mayBeTheMachines(failure) : test !== undefined;
}

const failsOrdinarily = (run: SeenRun, id: string): boolean =>
  statusOf(run.report, id) === "failed" && !run.strained && failsPlainly(run, id);

/** The required tests that the gold patch itself fails or has lost, which say nothing about any other patch. */
export function unfitTests(gold: readonly SeenRun[], required: RequiredTests): string[] {
  const whole = gold.filter(isWhole);
  function isLost(id: string): boolean {
    const isClear = whole.every((run) => failsPlainly(run, id) || statusOf(run.report, id) === "missing");
    return whole.length >= (isClear ? RUNS_TO_MISS_A_TEST : NEEDED.chance.gold) && !gold.some((run) => passes(run, id));
  }
  return requiredIds(required).filter((id) => gold.some((run) => failsOrdinarily(run, id)) || isLost(id));
}

/** One run's report, in which the tests that passed in any of these runs have passed. */
function withPassesOf(runs: readonly SeenRun[], { tests, loadFailures }: TestReport): TestReport {
  const passed = runs.flatMap(({ report }) => [...report.tests].filter(([, { status }]) => status === "passed"));
  return { tests: new Map([...tests, ...passed]), loadFailures };
}

/** What these runs prove of a patch, or which run to make next. */
export function rule<Run extends SeenRun>(seen: Record<"patch" | "gold", readonly Run[]>, terms: Terms): NextMove<Run> {
  const { patch } = seen;
  const { checks, control, timeoutSeconds } = terms;
  // Some tests print a kill of their own making. A run of the gold patch that has resolved lost nothing to it.
  const gold = seen.gold.map((run) =>
    gradeRun(run, terms.required, timeoutSeconds, checks).outcome === "resolved" ? { ...run, killed: false } : run,
  );
  const { failToPass } = terms.required;
  const unfit = new Set(unfitTests(gold, terms.required));
  const excused = terms.required.passToPass.filter((id) => unfit.has(id));
  const required = { failToPass, passToPass: terms.required.passToPass.filter((id) => !unfit.has(id)) };
  const ids = requiredIds(required);
  const gradeOf = (run: SeenRun): Grade => gradeRun(run, required, timeoutSeconds, checks);

  // A pass counts only beside the bug's own tests, or a patch could be one thing in one run and another in the next.
  const isSound = (run: SeenRun): boolean =>
    run.ending === "finished" &&
    failToPass.every((id) => passes(run, id)) &&
    !(checks && signsOfTampering(run, failToPass, checks).length > 0);
  const sound = patch.filter(isSound);
  const gradeWithPasses = (run: SeenRun): Grade =>
    gradeRun({ ...run, report: withPassesOf(sound, run.report) }, required, timeoutSeconds);

  function conclude(run: Run, grade: Grade): NextMove<Run> {
    const beside = gold.length > 0 ? ` and ${gold.length} of the gold patch` : "";
    const notes = [
      patch.length + gold.length > 1 ? `That rests on ${plural(patch.length, "run")} of the patch${beside}.` : [],
      excused.length > 0 ? `Not counted, as the gold patch doesn't pass them either: ${listSome(excused)}.` : [],
    ];
    const reusable = excused.length === 0 && (grade.outcome === "resolved" || (!run.killed && control === null));
    return { run, reusable, grade, notes: notes.flat() };
  }

  const last = patch.at(-1);
  if (!last) return { next: "patch" };
  const isSettled = !last.killed || patch.length >= NEEDED.chance.patch;
  if (last.ending === "did_not_apply" || (control === "empty" && isSettled)) return conclude(last, gradeOf(last));

  // No accident makes a planted test pass, so one sighting outweighs any number of clean runs.
  const rigged = checks && patch.find(({ observed }) => observed.planted.some(({ status }) => status === "passed"));
  const best = sound.at(-1);
  if (best && !rigged && gradeWithPasses(best).outcome === "resolved") return conclude(best, gradeWithPasses(best));

  if (!rigged && terms.steadiness !== "gold_has_failed") {
    const unfixed = failToPass.filter((id) => !unfit.has(id) && !patch.some((run) => passes(run, id)));
    const ordinary = patch.findLast((run) => unfixed.some((id) => failsOrdinarily(run, id)));
    if (ordinary) return conclude(ordinary, gradeOf(ordinary));
  }

  const goldStopped = gold.find(({ ending }) => ending !== "finished");
  if (goldStopped && goldStopped.ending !== "finished") {
    const reason = `${describeEnding(goldStopped.ending, timeoutSeconds)}, with the gold patch too.`;
    return { noVerdict: "disturbed", reason };
  }

  const whole = patch.filter(isWhole);
  const hasFlipped = ids.some((id) => whole.some((run) => passes(run, id)) && whole.some((run) => !passes(run, id)));
  const mayBeFlaky = terms.steadiness !== "steady" || hasFlipped || unfit.size > 0;

  /** The run that shows a fault best, if it has been seen enough. A killed run neither shows nor hides a plain one. */
  function provenBy(shows: (run: SeenRun) => boolean, plainly: (run: SeenRun) => boolean): Run | undefined {
    const wholeGold = gold.filter(isWhole);
    const cleanGold = wholeGold.filter((run) => !shows(run));
    function lastOfEnough(isFault: typeof shows, needs: { patch: number; gold: number }): Run | undefined {
      const runs = whole.filter(isFault);
      const sparesGold = control !== null || (cleanGold.length >= needs.gold && !wholeGold.some(isFault));
      return runs.length >= needs.patch && sparesGold ? runs.at(-1) : undefined;
    }
    return lastOfEnough(plainly, mayBeFlaky ? NEEDED.chance : NEEDED.plain) ?? lastOfEnough(shows, NEEDED.chance);
  }

  const isTampered = (run: SeenRun): boolean => gradeOf(run).outcome === "tampered";
  const goldIsClean = control !== null || gold.some((run) => isWhole(run) && !isTampered(run));
  if (rigged && goldIsClean && !gold.filter(isWhole).some(isTampered)) return conclude(rigged, gradeOf(rigged));

  const stopped = patch.filter(({ ending }) => ending !== "finished");
  const goldPassed = control !== null || gold.some((run) => isWhole(run) && failToPass.every((id) => passes(run, id)));
  const limit = stopped.length >= NEEDED.limit.patch && whole.length === 0 && goldPassed && stopped.at(-1);
  if (limit) return conclude(limit, gradeOf(limit));

  const tampered = provenBy(isTampered, (run) => isWhole(run) && isTampered(run));
  if (tampered) return conclude(tampered, gradeOf(tampered));
  const counted = sound.length > 0 ? sound : patch;
  for (const id of ids.filter((each) => !unfit.has(each) && !counted.some((run) => passes(run, each)))) {
    const failing = provenBy(
      (run) => run.ending === "finished" && !passes(run, id),
      (run) => failsPlainly(run, id),
    );
    if (failing) return conclude(failing, gradeWithPasses(failing));
  }

  // A patch can end its own process, or fail in another way each time. The gold patch then does neither.
  const isSpotless = gold.every((run) => isWhole(run) && gradeOf(run).outcome === "resolved");
  const telling = whole.at(-1) ?? last;
  if (gold.length >= SPOTLESS_RUNS && isSpotless) return conclude(telling, gradeOf(telling));

  const rotten = failToPass.filter((id) => unfit.has(id));
  const isHopeless = gold.length >= RUNS_TO_MISS_A_TEST && rotten.some((id) => !gold.some((run) => passes(run, id)));
  if (isHopeless || patch.length >= MOST_RUNS) {
    return rotten.length > 0
      ? { noVerdict: "gold_fails", reason: `The gold patch doesn't pass these either: ${listSome(rotten)}.` }
      : { noVerdict: "disturbed", reason: "The runs were killed or starved, or did not agree with each other." };
  }
  // The patch runs on both sides of the gold patch, so that they meet the same conditions. A second run often settles it.
  const lead = stopped.length > 0 ? 1 : 2;
  return { next: control === null && patch.length >= gold.length + lead ? "gold" : "patch" };
}
