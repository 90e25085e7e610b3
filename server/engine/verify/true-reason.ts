import { listSome } from "../base/text";
import { isNetworkTrouble } from "../host/tool-errors";
import { hunksOf, linesBefore, linesOf } from "../patch/hunks";
import { type FileDiff, filesOf } from "../patch/parse";
import { idsIn } from "../runners/planted";
import { testFile } from "../runners/planted/dialect";
import type { Runner } from "../runners/runner";
import type { TestReport } from "../task/test-results";
import { type Finding, type TestRow, testsIn, whyNothingFlips } from "../task/verification";

export interface TestChanges {
  runner: Runner;
  /** The text of each test file, with the patch applied. */
  texts: ReadonlyMap<string, string>;
  patch: string;
}

/** Counted from 0, in the new file. A diff may give a bare bracket or an empty line to either neighbour. */
function changedLines(file: FileDiff): number[] {
  const changed: number[] = [];
  for (const hunk of hunksOf(file)) {
    let line = linesBefore(hunk.newStart, hunk.newCount);
    for (const { sign, text } of linesOf(hunk)) {
      if (sign !== " " && /\w/.test(text)) changed.push(line);
      if (sign !== "-") line++;
    }
  }
  return changed;
}

/** The tests that the patch leaves as they were. None where it changes only what they share, such as a helper. */
function untouchedTests({ runner, texts, patch }: TestChanges, ids: readonly string[]): Set<string> {
  const diffs = filesOf(patch);
  const [declared, touched] = [new Set<string>(), new Set<string>()];
  for (const [path, text] of texts) {
    const changed = diffs.filter((diff) => diff.path === path).flatMap(changedLines);
    const lineEnds = Array.from(`${text}\n`.matchAll(/\n/g), ({ index }) => index);
    const lineAt = (offset: number): number => lineEnds.findIndex((end) => end >= offset);
    let previousEnd = -1;
    for (const { id, body } of runner.dialect.declared(testFile(path, text, runner.language))) {
      // Its heading and its table of cases stand between its body and the empty line or the test before that.
      const gap = text.slice(0, body.start).trimEnd().lastIndexOf("\n\n");
      const first = Math.min(lineAt(body.start), Math.max(lineAt(gap + 1), previousEnd + 1));
      const last = lineAt(text.slice(0, body.end).trimEnd().length);
      const isTouched = changed.some((line) => first <= line && line <= last);
      for (const own of idsIn({ runner }, path, ids)) if (id.test(own)) (isTouched ? touched : declared).add(own);
      previousEnd = last;
    }
  }
  return new Set(touched.size > 0 ? [...declared].filter((id) => !touched.has(id)) : []);
}

const CLIENT_IS_OFFLINE = /\b\w*Connect(ion)?Error\b|\bfetch failed\b|\bgaierror\b|\bUnknownHostException\b/;

/**
 * Where no test fails and then passes, the reason lies with the tests that the fix brings. An older one in their file
 * is not to blame, and nor is one that needs the network while others can run.
 */
export function withTrueReason(finding: Finding, after: TestReport, changes: TestChanges): Finding {
  if (finding.match) return finding;
  const untouched = untouchedTests(
    changes,
    finding.tests.map(({ id }) => id),
  );
  const ofFix = finding.tests.filter(({ id }) => !untouched.has(id));
  function needsNetwork({ id, group }: TestRow): boolean {
    const message = after.tests.get(id)?.failure?.message ?? "";
    return group === "fail_to_fail" && (isNetworkTrouble(message) || CLIENT_IS_OFFLINE.test(message));
  }
  const offline = ofFix.filter(needsNetwork).map(({ id }) => id);
  const runnable = ofFix.filter((test) => !needsNetwork(test));
  const tests = runnable.some(({ group }) => group !== "skipped") ? runnable : ofFix;

  const { cause, reason } = whyNothingFlips(tests, [after]);
  const isSome = tests.length < finding.tests.length;
  const sentences = [
    isSome && cause === "passes_without_fix"
      ? `The fix's tests pass without the fix, so they don't show the bug: ${listSome(testsIn({ tests }, "pass_to_pass"))}.`
      : isSome && cause === "no_tests"
        ? `The fix's tests were skipped: ${listSome(testsIn({ tests }, "skipped"))}.`
        : reason,
    ...(offline.length > 0 && tests !== ofFix
      ? [`These need the network, and so can't tell: ${listSome(offline)}.`]
      : []),
  ];
  return { ...finding, cause, reason: sentences.join(" ") };
}
