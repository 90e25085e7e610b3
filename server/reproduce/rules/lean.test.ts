import { expect, it } from "vitest";
import { fallbackFor } from "./next";
import { inEnvironmentOf } from "./recipe";

const recipe = (run, more = {}) => ({
  toolchain: { language: "python", version: "3.11" },
  steps: [{ why: "A step.", run }],
  ...more,
});
const lean = {
  content: { recipe: recipe("lean"), test_files: ["a.py"] },
  fuller: { recipe: recipe("full"), unless_passing: ["test_new"] },
};
const row = (id, status) => ({ id, after: [status] });
const PASSING = row("a.py::test_shows_it", "passed");

const after = (draft, outcome, tests = [], fails_to_load = false) =>
  fallbackFor({ action: "rules", outcome, draft, ran: true, seen: { tests, fails_to_load } }, {})?.draft;
const installOf = (draft) => draft?.content.recipe.steps[0].run;

it.each(["build_failed", "fail_fail", "pass_pass", "run_error"])(
  "tries the fuller install once after %s",
  (outcome) => {
    const fuller = after(lean, outcome);
    expect(fuller.content.dockerfile).toContain("RUN full");
    expect(after(fuller, outcome)).toBeUndefined();
  },
);

it("tries the rules' own lean recipe between a reused one and the fuller", () => {
  const own = after(
    { ...lean, content: { ...lean.content, recipe: recipe("reused") }, by_rule: recipe("lean") },
    "fail_fail",
  );
  expect([own, after(own, "fail_fail")].map(installOf)).toEqual(["lean", "full"]);
});

it("spares a fix the second build where its tests pass with the fix and without", () => {
  expect(after(lean, "pass_pass", [PASSING, row("a.py::test_new", "passed")])).toBeUndefined();
});

it.each([
  ["failed", "full"],
  ["skipped", undefined],
])("with no list of tests that must pass, takes one that has %s for %s", (status, install) => {
  const unbuilt = {
    content: { ...lean.content, test_files: ["a.ts", "helper.ts"] },
    fuller: { recipe: recipe("full") },
  };
  const tests = [row("a.ts > shows it", "passed"), row("a.ts > other", status)];
  expect(installOf(after(unbuilt, "verified", tests))).toBe(install);
  expect(installOf(after(unbuilt, "verified", tests, true))).toBe("full");
});

it.each([
  ["fails to build", "build_failed", [], "lean"],
  ["passes no more tests", "verified", [PASSING, row("a.py::test_new", "failed")], "lean"],
  ["passes another test", "verified", [PASSING, row("a.py::test_new", "passed")], undefined],
])("settles on an install where the lean one verified and the full one %s", (_, outcome, tests, install) => {
  const short = [PASSING, row("a.py::test_new", "failed")];
  const last = after(after(lean, "verified", short), outcome, tests);
  expect(installOf(last)).toBe(install);
  expect(last && after(last, "verified", short)).toBeUndefined();
});

it("builds again after a patch just where the borrowed steps build", () => {
  const [unbuilt, built] = [recipe("install"), recipe("build", { rebuild_command: "make" })];
  expect(inEnvironmentOf(unbuilt, built).rebuild_command).toBe("make");
  expect(inEnvironmentOf(built, unbuilt)).not.toHaveProperty("rebuild_command");
});

it("keeps a model's environment", () => {
  expect(after({ ...lean, content: { recipe: recipe("model", { revised: true }) } }, "fail_fail")).toBeUndefined();
});

it.each([
  ["a test of the fix fails", [PASSING, row("a.py::A::test_new[x::y]", "failed")], "full"],
  ["a test of the fix is skipped", [PASSING, row("a.py::test_new", "skipped")], "full"],
  ["a test file gives nothing", [row("b.py::test_shows_it", "passed")], "full"],
  ["only an older test fails", [PASSING, row("a.py::test_old", "failed")], undefined],
])("decides on the fuller install for a verified bug where %s", (_, tests, install) => {
  expect(installOf(after(lean, "verified", tests))).toBe(install);
});
