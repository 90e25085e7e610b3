import fc from "fast-check";
import { expect, test } from "vitest";
import { patchedFiles } from "../../../engine/task/changes";
import { leakCheck } from "./checks";
import { findOverlaps, linksToFix } from "./leak";

const overlapsOf = (statement: string, added: string[], before = "") =>
  findOverlaps(statement, [{ path: "agent.py", added, removed: [], before }]);
const passages = (...args: Parameters<typeof overlapsOf>) => overlapsOf(...args).overlaps.map(({ passage }) => passage);

const BUGGY = "    data = json.loads(call.arguments)";
const FIXED = '    data = json.loads(call.arguments or "{}")';

test("finds the fix in a sentence, whatever its spacing and quotation marks", () => {
  expect(passages("Use `json.loads( call.arguments or '{}' )`, I think.", [FIXED], BUGGY)).toEqual([
    "json.loads( call.arguments or '{}' )",
  ]);
});

test.each([
  ["the buggy line", `It fails at \`${BUGGY.trim()}\`.`, [FIXED], BUGGY],
  ["a line that is only indented anew", BUGGY, [`    ${BUGGY}`], BUGGY],
  [
    "a line that is only wrapped anew",
    "run(first_tool, retries=3)",
    ["run(", "first_tool, retries=3)"],
    "run(first_tool, retries=3)",
  ],
  [
    "a comma that the sentence supplies",
    "At json.loads(call.arguments), it fails",
    ["json.loads(call.arguments),"],
    BUGGY,
  ],
  ["a traceback's line from another file", `  File "other.py", line 3, in run\n${FIXED}\nTypeError`, [FIXED], ""],
  ["a name alone", "It ignores `call.tool_arguments`", ["if call.tool_arguments > 1:"], ""],
  ["an import", "from agent.tools import run_tool_call", ["from agent.tools import run_tool_call"], ""],
  ["a few plain words", "It happens when the model sends nothing", ["# Skip it when the model sends junk to us"], ""],
])("%s is no leak", (_name, statement, added, before) => {
  expect(passages(statement, added, before)).toEqual([]);
});

test("a prompt's sentence counts, and a changelog's doesn't", () => {
  const sentence = "Always answer with one JSON object and never with anything else";
  const patchTo = (path: string) => `--- a/${path}\n+++ b/${path}\n@@ -0,0 +1 @@\n+${sentence}\n`;
  expect(findOverlaps(sentence, patchedFiles(patchTo("prompts/system.md"))).lines).toBe(1);
  expect(findOverlaps(sentence, patchedFiles(patchTo("CHANGELOG.md"))).lines).toBe(0);
});

test("half of the fix fails, less needs a look, and a fix that adds nothing is not checked", () => {
  const state = (added: string[]) => leakCheck({ ...overlapsOf(FIXED, added), links: [] }).state;
  const others = ["retry_count = settings.retries", "timeout_ms = settings.timeout"];
  expect([[FIXED], [FIXED, ...others], others, ["}"]].map(state)).toEqual(["failed", "look", "passed", "not_checked"]);
});

test("links to the fixing pull request or commit are found, and no others", () => {
  const fix = { pull: 42, commit: "abc1234def5678900000000000000000000000ff" };
  const leaking = "See [it](https://github.com/a/b/pull/42/files), abc1234d. Also PR 42 and #42.";
  expect(linksToFix(leaking, fix)).toEqual(["https://github.com/a/b/pull/42/files", "abc1234d", "PR 42", "#42"]);
  expect(linksToFix("github.com/a/b/pull/421, #420, c/d#42, &#42; abc123 abc1235\n#42 0x7f in main", fix)).toEqual([]);
  expect(linksToFix("/pull/null #null", { pull: null, commit: null })).toEqual([]);
});

const name = fc.stringMatching(/^[a-z]{4,8}_[a-z]{3,6}$/);
const code = fc.tuple(name, name, name).map(([a, b, c]) => `${a} = ${b}(${c})`);

test("a new line that is quoted is found in any text, unless the buggy code has it", () => {
  fc.assert(
    fc.property(code, fc.string({ unit: "grapheme" }), fc.lorem(), (line, before, after) => {
      const statement = `${before}\n\n${line}\n\n${after}`;
      expect(passages(statement, [line])).toEqual([line]);
      expect(passages(statement, [line], `if ready: ${line}`)).toEqual([]);
    }),
    { seed: 5 },
  );
});
