import { isWithin } from "../../languages/tree";
import { SUITE_SECONDS, type UnusableFile } from "../../task/suite";
import { describeEnding, type RunRecord, type TestReport, type TestStatus } from "../../task/test-results";
import { RUNS_PER_SIDE } from "../../task/verification";

export interface SuiteRun {
  side: "before" | "after";
  record: RunRecord;
  report: TestReport;
  /** A process of it died by a signal each time that it was tried. */
  killed?: boolean;
}

/** Files that ran together to the end each time, with every one of them heard from. */
export interface Group {
  files: string[];
  runs: SuiteRun[];
}

export interface Search {
  groups: Group[];
  unusable_files: (UnusableFile & Pick<SuiteRun, "side">)[];
  files_left_out_for_time: number;
}

/** Runs these files on one side of the fix, and stops them at the time limit. */
export type RunFiles = (
  files: readonly string[],
  side: SuiteRun["side"],
  seed: number,
) => Promise<Omit<SuiteRun, "side">>;

const FILES_AT_ONCE = 64;
// Each step of the search for a file that hangs costs the whole time limit, so it takes few and wide steps.
const PIECES = { unfinished: 8, silent: 2 };
/** Files that hang or crash may use up this much. Those that have not been tried by then are left out for time. */
const MOST_WASTED_MS = 3_600_000;

const ONCE: readonly SuiteRun["side"][] = ["after"];
const STEADILY = (["after", "before"] as const).flatMap((side) => Array<SuiteRun["side"]>(RUNS_PER_SIDE).fill(side));

function inPiecesOf(size: number, files: readonly string[]): string[][] {
  return Array.from({ length: Math.ceil(files.length / size) }, (_, at) => files.slice(at * size, (at + 1) * size));
}

const split = (files: readonly string[], pieces: number): string[][] =>
  inPiecesOf(Math.ceil(files.length / pieces), files);

/** A file that the report says nothing of has no tests, or ended the runner, or never had its turn. */
function heardFrom({ tests, loadFailures }: TestReport, files: readonly string[]): string[] {
  const withTests = new Set(Array.from(tests.values(), ({ file }) => file));
  const unloaded = [...loadFailures.keys()].filter((place) => place !== "");
  return files.filter((file) => withTests.has(file) || unloaded.some((place) => isWithin(file, place)));
}

function filesWith({ tests }: TestReport, wanted: TestStatus): Set<string> {
  return new Set([...tests.values()].filter(({ status }) => status === wanted).map(({ file }) => file));
}

/** A hook of one file can fail the tests of all, so a file that only fails is tried apart from the others. */
function onlyFailsIn(report: TestReport): (file: string) => boolean {
  const passing = filesWith(report, "passed");
  const failing = filesWith(report, "failed");
  return (file) => failing.has(file) && !passing.has(file);
}

export const durationOf = ({ runs }: Group): number =>
  Math.max(...runs.filter(({ side }) => side === "after").map(({ record }) => record.duration_ms));

class SuiteSearch {
  readonly unusable: Search["unusable_files"] = [];
  private readonly ran = new Map<string, SuiteRun>();
  private wastedMs = 0;

  constructor(
    private readonly runFiles: RunFiles,
    private readonly limitSeconds: number,
  ) {}

  private async run(files: readonly string[], side: SuiteRun["side"], turn: number): Promise<SuiteRun> {
    const key = JSON.stringify([files, turn]);
    const run = this.ran.get(key) ?? { side, ...(await this.runFiles(files, side, turn % RUNS_PER_SIDE)) };
    this.ran.set(key, run);
    return run;
  }

  private leaveOut(file: string, why: string, { side, record }: SuiteRun): void {
    this.unusable.push({ file, reason: `${why}, ${side} the fix.`, log_blob: record.log_blob, side });
  }

  /** The groups that these files run soundly in, in order. A file that can't run even alone is left out. */
  private async *sift(files: string[], sides: readonly SuiteRun["side"][]): AsyncGenerator<Group> {
    const runs: SuiteRun[] = [];
    for (const [turn, side] of sides.entries()) {
      if (sides === ONCE && this.wastedMs > MOST_WASTED_MS) return;
      const run = await this.run(files, side, turn);
      runs.push(run);
      const { ending, duration_ms } = run.record;
      const isSuspect = sides === ONCE && files.length > 1 ? onlyFailsIn(run.report) : () => false;
      const heard =
        ending === "finished" && !run.killed ? heardFrom(run.report, files).filter((file) => !isSuspect(file)) : [];
      if (heard.length === files.length) continue;

      this.wastedMs += duration_ms;
      if (files.length === 1) {
        const fault = run.killed ? "Its process was killed" : "It reported no test";
        const why = ending === "finished" ? fault : describeEnding(ending, this.limitSeconds);
        return this.leaveOut(files[0] as string, why, run);
      }
      const pieces =
        heard.length > 0
          ? [heard, files.filter((file) => !heard.includes(file))]
          : split(files, ending === "finished" ? PIECES.silent : PIECES.unfinished);
      for (const piece of pieces) yield* this.sift(piece, sides);
      return;
    }
    yield { files, runs };
  }

  private withPassingTests({ files, runs: [run] }: Group): string[] {
    if (!run) return [];
    const passing = filesWith(run.report, "passed");
    for (const file of files) if (!passing.has(file)) this.leaveOut(file, "None of its tests passed", run);
    return files.filter((file) => passing.has(file));
  }

  /** Runs files with the fix until the suite's time is used up, and packs the usable ones into few runs. */
  async screen(all: readonly string[]): Promise<string[][]> {
    const packs: { files: string[]; ms: number }[] = [];
    let leftMs = SUITE_SECONDS * 1000;
    const take = async (files: string[]): Promise<boolean> => {
      for await (const group of this.sift(files, ONCE)) {
        const ms = durationOf(group);
        if (ms > leftMs) {
          if (group.files.length === 1) return false;
          for (const half of split(group.files, 2)) if (!(await take(half))) return false;
          continue;
        }
        const usable = this.withPassingTests(group);
        if (usable.length === 0) continue;
        leftMs -= ms;
        const last = packs.at(-1);
        // Half the limit leaves room for a slower run.
        if (!last || last.ms + ms > this.limitSeconds * 500) packs.push({ files: usable, ms });
        else Object.assign(last, { files: [...last.files, ...usable], ms: last.ms + ms });
      }
      return true;
    };
    for (const files of inPiecesOf(FILES_AT_ONCE, all)) if (!(await take(files))) break;
    return packs.map(({ files }) => files);
  }

  async repeat(packs: readonly string[][]): Promise<Group[]> {
    const groups: Group[] = [];
    for (const files of packs) for await (const group of this.sift(files, STEADILY)) groups.push(group);
    return groups;
  }
}

/** Finds which of these files, given nearest first, can be run together within the suite's time, and runs them repeatedly. */
export async function searchSuite(files: readonly string[], runFiles: RunFiles, limitSeconds: number): Promise<Search> {
  const search = new SuiteSearch(runFiles, limitSeconds);
  const groups = await search.repeat(await search.screen(files));
  const settled = groups.reduce((sum, group) => sum + group.files.length, search.unusable.length);
  return { groups, unusable_files: search.unusable, files_left_out_for_time: files.length - settled };
}
