import { CouldNotRun, listSome, plural, sha256 } from "../base";
import { fittedPatch } from "../grade/evaluate";
import type { Bench, EnginePorts, Task, TestTarget } from "../ports";
import { prepareBench } from "../run-tests";
import { failuresUnder, type Probe, type RequiredTests, requiredIds, type SuitePart, type Variant } from "../task";
import type { Change } from "./changes";
import { planDamaged } from "./damaged";
import { findNeeds } from "./needs";
import { surveyFix } from "./surveyed-fix";
import { hurried, passesIn, runQuietly, Trials } from "./trials";

export interface ProbeInput {
  target: TestTarget;
  required: RequiredTests;
  suite: SuitePart[];
  /** Patches that are known to be right or wrong. They are run whatever the time. */
  known: { patch_blob: string; change: string }[];
  /** What an earlier probe of the same code found, which is not run again. */
  earlier: Probe | null;
  /** No variant starts after this, which counts from the end of the build. */
  seconds: number;
}

/** The rest of the time is for running what has passed so far on the suite. */
const SHARE_BEFORE_THE_SUITE = 0.7;
const GOLD_TRIES = 2;

async function startingPoint(
  bench: Bench,
  { required }: ProbeInput,
  ports: EnginePorts,
  task: Task,
): Promise<Pick<Probe, "tests" | "gold">> {
  task.step("Running the tests with the gold patch", 0.15);
  const gold = ports.blobs.readText(bench.target.content.gold_patch_blob);
  for (let tries = 1; ; tries++) {
    const run = await runQuietly(bench, gold, ports, task, tries);
    const failing = requiredIds(required).filter((id) => !passesIn(run, id));
    const tests = [...run.report.tests.keys()].filter((id) => passesIn(run, id));
    if (failing.length === 0) return { tests, gold: run.record };
    if (tries === GOLD_TRIES) {
      throw new CouldNotRun(
        "gold_fails",
        `The gold patch itself no longer passes ${listSome(failing)}. Verify it again.`,
      );
    }
  }
}

/** Runs harmless and damaged variants of the gold patch, and the known patches, on a verified version's tests. */
export async function probe(input: ProbeInput, ports: EnginePorts, task: Task): Promise<Probe> {
  const { target, required, suite, known, earlier, seconds } = input;
  const { blobs } = ports;
  const bench = await prepareBench(target, ports, task);
  const start = performance.now();
  const hasTime = (share = 1): boolean => performance.now() - start < seconds * 1000 * share;
  const { tests, gold } = earlier ?? (await startingPoint(bench, input, ports, task));
  const fix = await surveyFix(target, ports, task);
  const trials = new Trials(bench, tests, ports, task);
  const inHaste = new Trials(hurried(bench, gold), tests, ports, task);
  const failures = failuresUnder({ tests }, required);
  const ran = new Map(earlier?.variants.map((variant) => [`${variant.kind} ${variant.patch_blob}`, variant]));

  const strict = await findNeeds(fix, trials, gold, hasTime, earlier);
  const variants = [...strict.variants];
  let complete = strict.complete;

  const lacksSuite = (variant: Variant): boolean =>
    !variant.suite && suite.length > 0 && failures(variant).length === 0;
  const unchecked = new Set<Change>();
  const seen = new Set(["", blobs.readText(target.content.gold_patch_blob)].map(sha256));
  const planned = planDamaged(fix);
  for (const [done, { patch: makePatch, within, isWhole, ...facts }] of planned.entries()) {
    // Where leaving a change out goes unnoticed, spoiling its lines one by one tells no more.
    if (within.every((change) => unchecked.has(change))) continue;
    const isLate = !hasTime(
      variants.some((each) => each.kind === "damaged" && lacksSuite(each)) ? SHARE_BEFORE_THE_SUITE : 1,
    );
    const patch = makePatch();
    if (seen.has(sha256(patch))) continue;
    if (isLate && !ran.has(`damaged ${sha256(patch)}`)) {
      complete = false;
      break;
    }
    const patch_blob = blobs.put(patch);
    seen.add(patch_blob);
    task.step(`Trying damaged variant ${done + 1} of ${planned.length}`, 0.4 + (0.4 * done) / planned.length);
    const variant: Variant = ran.get(`damaged ${patch_blob}`) ?? {
      kind: "damaged",
      patch_blob,
      ...facts,
      ...(await inHaste.once(patch)),
    };
    variants.push(variant);
    const passes = failures(variant).length === 0;
    task.log(`${facts.path}: ${facts.change} ${passes ? "The tests pass." : "A test fails."}\n`);
    if (passes && isWhole) for (const change of within) unchecked.add(change);
  }

  const patchOf = async ({ patch_blob }: { patch_blob: string }): Promise<string> =>
    (await fittedPatch({ target, patch_blob }, ports)).patch;
  for (const each of known) {
    task.step(`Trying ${plural(known.length, "known patch", "known patches")}`, 0.8);
    const outcome = ran.get(`known ${each.patch_blob}`) ?? (await trials.confirmed(await patchOf(each)));
    variants.push({ ...outcome, kind: "known", path: null, lines: [], ...each });
  }

  for (const [place, variant] of variants.entries()) {
    if (strict.variants.includes(variant) || !lacksSuite(variant)) continue;
    if (variant.kind === "damaged" && !hasTime()) complete = false;
    else {
      task.step("Running the suite on what has passed", 0.85 + (0.15 * place) / variants.length);
      variants[place] = { ...variant, suite: await trials.onSuite(await patchOf(variant), suite) };
    }
  }
  return {
    tests,
    gold,
    variants,
    needs: strict.needs,
    has_all_needs: strict.complete,
    complete,
    unparsed: fix.unparsed,
  };
}
