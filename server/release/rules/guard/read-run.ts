import { clip, firstLine, listSome, plural, squeezeSpaces } from "../../../engine/base";
import { ASSERTION, breakageOf, isDescribed, quotedLine } from "../../../engine/checks";
import { failureOf, statusOf, type TestFailure, type TestReport } from "../../../engine/task";
import type { GuardCause, GuardResult } from "./result";

export interface KnownBug {
  failToPass: readonly string[];
  passToPass: readonly string[];
  testFiles: readonly string[];
  issue: string;
  /** Text that its failure is known to hold. */
  failures: readonly string[];
}

export type Reading = Pick<GuardResult, "state" | "cause" | "reason" | "tests">;

// What a test meets when a name, a signature or a fixture that it uses is gone. A missing value is an ordinary bug.
const GONE =
  /^AttributeError: (?!'(NoneType|str|dict|list|int|tuple|bytes)').*(has no|does not have the) attribute|^NameError: |^TypeError: .*(unexpected keyword argument|required (positional|keyword-only) argument|positional arguments? but|abstract class)|^(Type|Reference)Error: .* is not (a function|a constructor|defined)$|fixture '.*' not found/;

// A shorter text, such as "Error", turns up in any failure.
const SHORTEST_TELLING_TEXT = 12;

/** Whether this is the very failure that the bug was released with, whatever it looks like. */
function isReleasedFailure(failure: TestFailure, { issue, failures }: KnownBug): boolean {
  const message = squeezeSpaces(failure.message);
  const telling = failures.map(squeezeSpaces).filter(({ length }) => length >= SHORTEST_TELLING_TEXT);
  if (telling.some((text) => message.includes(text)) || quotedLine(issue, failure.message)) return true;
  return breakageOf(failure) === "an import error" && isDescribed(issue, failure, "an import error");
}

/** Why a failure says nothing about the bug. Null where the test ran, and the code misbehaved. */
function whyStale(failure: TestFailure, bug: KnownBug, bystanders: ReadonlySet<string>): GuardCause | null {
  if (isReleasedFailure(failure, bug)) return null;
  if (breakageOf(failure)) return "cannot_load";
  const headline = firstLine(failure.message);
  if (ASSERTION.test(headline)) return null;
  // Those tests passed while the bug was there, so an error that they share is not the bug.
  return GONE.test(clip(headline, 1000)) || bystanders.has(headline) ? "changed_interface" : null;
}

const quote = ({ message }: TestFailure): string => clip(firstLine(message), 240);

/** What one run of a released bug's tests says about it. Only FAIL_TO_PASS decides. */
export function readRun(report: TestReport, bug: KnownBug): Reading {
  const tests = bug.failToPass.map((id) => ({ id, status: statusOf(report, id) }));
  const bystanders = new Set(bug.passToPass.map((id) => firstLine(report.tests.get(id)?.failure?.message ?? "")));
  bystanders.delete("");
  const notPassing = tests.filter(({ status }) => status !== "passed");
  const failing = notPassing.flatMap(({ id }) => {
    // Not every runner's ids name the file.
    const files = bug.testFiles.filter((file) => id.startsWith(file));
    const [failure] = (files.length > 0 ? files : bug.testFiles).flatMap((file) => failureOf(report, id, file) ?? []);
    return failure ? [{ id, failure, cause: whyStale(failure, bug, bystanders) }] : [];
  });

  const back = failing.find(({ cause }) => cause === null);
  if (back) return { state: "bug_back", cause: null, reason: `${back.id} fails: ${quote(back.failure)}`, tests };
  const [stale] = failing;
  if (stale) {
    const what = stale.cause === "cannot_load" ? "can't be loaded" : "uses code that has changed";
    const reason = `${stale.id} ${what}: ${quote(stale.failure)}`;
    return { state: "no_longer_runs", cause: stale.cause, reason, tests };
  }
  if (notPassing.length > 0 || tests.length === 0) {
    const reason = `The runner skipped, or did not find, ${listSome(notPassing.map(({ id }) => id)) || "any test"}.`;
    return { state: "no_longer_runs", cause: "missing_test", reason, tests };
  }
  return { state: "still_fixed", cause: null, reason: `Passed: ${plural(tests.length, "test")} of the bug.`, tests };
}
