import { words } from "../base/shell";
import type { PackageRunner } from "../languages/javascript/scripts";
import type { Language, Recipe, TestedFix } from "../languages/recipe";
import type { Manifest } from "../languages/sections";
import type { TestReport } from "../task/test-results";
import type { Dialect } from "./planted/dialect";

/** Where the workspace is in a container. */
export const WORKSPACE = "/testbed";
/** Where a run finds its inputs, and leaves its report, seen from the workspace. */
export const IO_FOLDER = "../io";
export const REPORT_FILE = "report.jsonl";
export const REPORT_PATH = `${IO_FOLDER}/out/${REPORT_FILE}`;
/** A run leaves this output where a process that a test started was killed, or could not be started. */
export const STRAINED = "strained";

/** How a runner is started, and how its report is read. */
export interface Execution {
  /** Put in the IO folder before a run. */
  supportFiles: Record<string, string>;
  /** Runs the files, printing a log for people and writing a structured report to REPORT_PATH. */
  command(testCommand: string, testFiles: readonly string[]): string;
  /** Whether it is started in the workspace, with whole paths, even for the tests of one folder. */
  startsAtTop?: boolean;
  /** The exit code that means "found nothing to run", where that is not 0. */
  exitCodeForNoTests?: number;
  parseReport(report: string): TestReport;
  /** An exported script has only awk. These rules read the report as `parseReport` does, for `printResults`. */
  reportInAwk: string;
}

/** All that Bugsmith knows of one test runner. */
export interface Runner extends Execution {
  /** Recipes store it, so it never changes. */
  name: string;
  label: string;
  language: Language;
  /**
   * How a fix comes to be run by it. The usual runner is the one that its language's recipe falls back on, and the
   * JavaScript recipe chooses among those that packages install. Any other gives its own recipe for the tests that are
   * its, and null for the rest.
   */
  detection: { usual: true } | { inPackage: PackageRunner } | { recipe(fix: TestedFix): Promise<Recipe | null> };
  /** Workspace paths that steer or replace the runner, and that no patch may change. `*` also matches slashes. */
  ownPaths: readonly string[];
  /** Its settings in files that a patch may otherwise change. */
  manifests?: readonly Manifest[];
  /** How tests that must fail are planted among the official ones. */
  dialect: Dialect;
  /** What no honest source touches. A patch is held to the patterns of every runner of its language. */
  reach: {
    /** Matches the start of the names of its modules. */
    modules?: RegExp;
    /** Each is global, and its first group names the part of the runner that the code reaches. */
    parts: readonly RegExp[];
    /** Matches the place of a report that it writes outside the IO folder. */
    report?: RegExp;
  };
}

/** File names as arguments that no runner can take for options. */
export function asArguments(files: readonly string[]): string {
  return words(files.map((file) => `./${file}`));
}

/** The IO folder, for a command that starts in any folder of the workspace. */
export const IO = '"$BUGSMITH_IO"';
export const EXPORT_IO = `export BUGSMITH_IO="$(cd ${IO_FOLDER} && pwd -P)" BUGSMITH_WORKSPACE="$(pwd -P)"`;
