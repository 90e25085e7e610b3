import { expect, test } from "vitest";
import { changedSources } from "../../../engine/checks/tests/changed-code";
import { cautions, licenceKind, type Ran, runChecks } from "./checks";
import { newNamesIn } from "./leak";

test.each([
  ["permissive", ["MIT", "MIT License", "Apache 2.0", "Apache-2.0", "BSD-3-Clause", "(MIT OR GPL-3.0)", "MIT AND ISC"]],
  ["copyleft", ["GPL-3.0-or-later", "GPLv3", "AGPL-3.0", "LGPL-2.1", "MPL-2.0", "MIT AND GPL-2.0"]],
  [
    "unknown",
    [null, "Other", "UNLICENSED", "SEE LICENSE IN x", "BUSL-1.1", "MIT with Commons Clause", "MIT AND Elastic-2.0"],
  ],
])("%s licences", (kind, licences) => {
  expect(licences.filter((licence) => licenceKind(licence) !== kind)).toEqual([]);
});

test("new names are counted past ten, and not once the issue names them", () => {
  const names = Array.from({ length: 12 }, (_, index) => `helper_${index}`);
  const adding = (path: string, lines: string[]) =>
    `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;
  const fix = adding(
    "agent.py",
    names.map((name) => `def ${name}():`),
  );
  const tests = adding(
    "test_agent.py",
    names.map((name) => `assert ${name}()`),
  );
  const sources = changedSources(fix).map((source) => ({ ...source, buggy: "" }));
  expect(newNamesIn(tests, ["test_agent.py"], { sources, issue: "" })).toHaveLength(12);
  expect(newNamesIn(tests, ["test_agent.py"], { sources, issue: "Add helper_3." })).toHaveLength(11);
});

const ran = (runs: number, build: object) =>
  ({
    finding: { state: "not_reproduced", cause: "passes_without_fix", match: null, tests: [{ group: "pass_to_pass" }] },
    runs: { before: Array(runs).fill({}), after: Array(runs).fill({}) },
    build: { sandbox: "podman", ...build },
  }) as Ran;
const statesOf = (evidence: Ran | null) => Object.fromEntries(runChecks(evidence).map(({ id, state }) => [id, state]));

test("what has not been run never passes", () => {
  expect(new Set(Object.values(statesOf(null)))).toEqual(new Set(["not_checked"]));
  expect(statesOf(ran(1, {}))).toMatchObject({
    stable: "not_checked",
    failure_matches: "not_checked",
    fix_absent: "not_checked",
  });
  expect(statesOf(ran(3, { fix_search: { verdict: "cant_tell" } }))).toMatchObject({
    stable: "passed",
    fix_absent: "look",
  });
});

test("a curator's edit of what runs gets a line, and one of the statement doesn't", () => {
  const linesOf = (...edited: string[]) =>
    cautions({ test_origin: "model", recipe: {}, edited }).map(({ text }) => text);
  expect(linesOf("statement")).toEqual(["A model wrote the test"]);
  expect(linesOf("patch", "test")).toEqual([
    "A model first wrote the test",
    "A curator edited the gold patch and test",
  ]);
});
