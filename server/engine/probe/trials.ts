import { benchForPart } from "../grade/evaluate";
import type { Bench, EnginePorts, Task } from "../ports";
import { runTests, type TestRun } from "../run-tests";
import { type RunRecord, type SuitePart, statusOf, type Variant } from "../task";

const TRIAL_SECONDS = { least: 10, timesTheWhole: 4 };
const MOST_NAMED = 20;

/** A spoilt fix can loop for ever, and shouldn't cost the whole time limit each time. */
export function hurried(bench: Bench, whole: RunRecord): Bench {
  const { target } = bench;
  const ample = Math.max(TRIAL_SECONDS.least, Math.ceil((TRIAL_SECONDS.timesTheWhole * whole.duration_ms) / 1000));
  return { ...bench, target: { ...target, timeout_seconds: Math.min(ample, target.timeout_seconds) } };
}

/** Each run's log is stored. Hundreds of them would bury the job's own. */
export const runQuietly = (bench: Bench, patch: string, ports: EnginePorts, task: Task, seed = 0): Promise<TestRun> =>
  runTests(bench, patch, ports, { ...task, log() {} }, { seed });

export const passesIn = ({ ending, report }: TestRun, id: string): boolean =>
  ending === "finished" && statusOf(report, id) === "passed";

export type Outcome = Pick<Variant, "run" | "failed" | "loaded">;

/** Runs patches on some tests, and names those that fail by their places. */
export class Trials {
  constructor(
    readonly bench: Bench,
    readonly tests: readonly string[],
    readonly ports: EnginePorts,
    readonly task: Task,
  ) {}

  async once(patch: string, seed = 0): Promise<Outcome> {
    const run = await runQuietly(this.bench, patch, this.ports, this.task, seed);
    const failed = this.tests.flatMap((id, place) => (passesIn(run, id) ? [] : place));
    const isStopped = run.ending !== "finished" && run.ending !== "did_not_apply";
    return { run: run.record, failed, loaded: isStopped || this.tests.some((id) => run.report.tests.has(id)) };
  }

  /** A failure that is held against a test must be seen twice. */
  async confirmed(patch: string): Promise<Outcome> {
    const first = await this.once(patch);
    if (first.failed.length === 0) return first;
    const second = await this.once(patch, 1);
    return { ...second, failed: second.failed.filter((place) => first.failed.includes(place)) };
  }

  /** It stops at the first part in which a test fails twice. */
  async onSuite(patch: string, parts: readonly SuitePart[]): Promise<NonNullable<Variant["suite"]>> {
    const runs: RunRecord[] = [];
    for (const part of parts) {
      const { run, failed } = await new Trials(
        benchForPart(this.bench, part),
        part.tests,
        this.ports,
        this.task,
      ).confirmed(patch);
      runs.push(run);
      if (failed.length > 0)
        return { runs, failed: failed.slice(0, MOST_NAMED).map((place) => part.tests[place] as string) };
    }
    return { runs, failed: [] };
  }
}
