import { words } from "../../domain/shell";
import type { TestReport } from "../../domain/test-results";

/** Where a run finds its inputs, and leaves its report, seen from the workspace. */
export const IO_FOLDER = "../io";
export const REPORT_FILE = "report.jsonl";
export const REPORT_PATH = `${IO_FOLDER}/out/${REPORT_FILE}`;

/** What Bugsmith knows of one test runner. */
export interface Runner {
  /** Put in the IO folder before a run. */
  supportFiles: Record<string, string>;
  /** Workspace paths that steer or replace the runner, and that no patch may change. `*` also matches slashes. */
  ownPaths: readonly string[];
  /** Runs the files, printing a log for people and writing a structured report to REPORT_PATH. */
  command(testCommand: string, testFiles: readonly string[]): string;
  parseReport(report: string): TestReport;
  /** Whether it is started in the workspace, with whole paths, even for the tests of one folder. */
  startsAtTop?: boolean;
  /** The exit code that means "found nothing to run", as opposed to a crash. */
  exitCodeForNoTests: number;
}

/** File names as arguments that no runner can take for options. */
export function asArguments(files: readonly string[]): string {
  return words(files.map((file) => `./${file}`));
}
