import fc from "fast-check";
import { expect, it } from "vitest";
import { predictionsTemplate } from "../../release/rules/exports/jsonl";
import { parsePredictions } from "./predictions";

const ROW = '{"instance_id":"a","model_patch":""}';
const lines = (rows, end = "\n") => rows.map((row) => JSON.stringify(row)).join(end);
const SHAPES = {
  "JSON Lines": lines,
  "JSON Lines with CRLF and blank lines": (rows) => `\r\n${lines(rows, "\r\n\r\n")}\r\n`,
  "JSON Lines with CR": (rows) => lines(rows, "\r"),
  "an array": (rows) => JSON.stringify(rows),
  "an indented array": (rows) => JSON.stringify(rows, null, 2),
  "a keyed object": (rows) => JSON.stringify(Object.fromEntries(rows.map((row) => [row.instance_id, row])), null, 2),
  "a keyed object without ids, a member a line": (rows) =>
    `{${rows.map(({ instance_id, model_patch }) => `${JSON.stringify(instance_id)}: ${JSON.stringify({ model_patch })}`).join(",\n")}\n}`,
  "OpenHands' output": (rows) =>
    lines(
      rows.map(({ instance_id, model_patch }) => ({
        instance_id,
        test_result: { git_patch: model_patch ?? undefined },
      })),
    ),
};

it.each(Object.entries(SHAPES))("reads back any predictions written as %s", (_, write) => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\{}[],:é\u2028') });
  const row = fc.record({
    instance_id: text.map((id) => `a${id}-1`),
    model_patch: fc.option(text.map((line) => `+${line}\n`)),
  });
  fc.assert(
    fc.property(fc.uniqueArray(row, { selector: (each) => each.instance_id, minLength: 1 }), (rows) => {
      expect(parsePredictions(write(rows))).toMatchObject(
        rows.map((each) => ({ instanceId: each.instance_id, patch: each.model_patch ?? "" })),
      );
    }),
    { seed: 1 },
  );
});

it("reads its own template", () => {
  expect(parsePredictions(predictionsTemplate(["a", "b"]))).toMatchObject([
    { instanceId: "a", line: 1, patch: "", repairs: [] },
    { instanceId: "b", line: 2, patch: "", repairs: [] },
  ]);
});

it("keeps a repeated key, so that the conflict can be named", () => {
  expect(parsePredictions('{\n"a": {"model_patch": "x"},\n\n"a": {"model_patch": "y"}}')).toMatchObject([
    { line: 2, patch: "x\n" },
    { line: 4, patch: "y\n" },
  ]);
});

it.each([
  ["\n", "the file holds no predictions"],
  ["[ ]", "the file holds no predictions"],
  [`${ROW}\n\n{"instance_id":"b`, "line 3: not valid JSON (a string is not closed"],
  [`${ROW}\noops`, 'line 2: not valid JSON (unexpected text "oops")'],
  [`[\n${ROW},\n]`, "line 3: not valid JSON (a comma comes before the closing ])"],
  [
    String.raw`{"a":"\"\\\u00e9\n", "b":"C:\dir"}`,
    "line 1: not valid JSON (a string holds a backslash that escapes nothing)",
  ],
  [`// mine\n${ROW}`, "line 1: not valid JSON (it allows no comments)"],
  [`\`\`\`json\n${ROW}\n\`\`\``, "line 1: not valid JSON (remove the Markdown fence around it)"],
  [`[\n${ROW},\n7]`, "line 3: a prediction must be an object"],
  [`${ROW}\n{"model_patch":""}`, "line 2: instance_id is missing"],
  ['{"instance_id":"a","diff":"x"}', "line 1: model_patch is missing"],
  ['{"instance_id":"a","model_patch":1}', "line 1: model_patch must be text or null"],
  [`{"b":${ROW}}`, 'line 1: instance_id "a" differs from its key "b"'],
  ["diff --git a/a b/a\n", "line 1: this is a patch, not a predictions file"],
])("refuses %j with %j", (text, message) => {
  expect(() => parsePredictions(text)).toThrow(message);
});

it("refuses input that would exhaust the stack or the memory", () => {
  expect(() => parsePredictions(`${ROW}\n{"a":${"[".repeat(1e5)}`)).toThrow("line 2: nested more than 200 levels deep");
  expect(() => parsePredictions(`[${"0,".repeat(2e6)}0]`)).toThrow("line 1: more than 2,000,000 values");
});

it("measures a patch in bytes", () => {
  expect(() => parsePredictions(lines([{ instance_id: "a", model_patch: "語".repeat(6e6) }]))).toThrow(
    "the patch is over 16 MB",
  );
});

it("takes a model's name without the white space around it", () => {
  const [{ run }] = parsePredictions('{"instance_id": "a", "model_patch": "", "model_name_or_path": " small "}');
  expect(run.system.model).toBe("small");
});

it("reads a patch under another tool's name for it, but never a dataset's answer", () => {
  const rows = [
    { instance_id: "a", patch: "+1\n" },
    { org: "acme", repo: "agent", number: 8, fix_patch: "+2\n" },
  ];
  expect(parsePredictions(lines(rows))).toMatchObject([
    { instanceId: "a", patch: "+1\n" },
    { instanceId: "acme__agent-8", patch: "+2\n" },
  ]);
  expect(() => parsePredictions(lines([{ ...rows[0], test_patch: "" }]))).toThrow("a row of a dataset");
});

it("reads Python's NaN as no figure, and leaves the word alone in a patch", () => {
  const [{ patch, run }] = parsePredictions('{"instance_id": "a", "model_patch": "+\\"x\\": NaN\\n", "cost": NaN}');
  expect(patch).toBe('+"x": NaN\n');
  expect(run?.usage.cost_usd ?? null).toBeNull();
});

it("flags a patch that is cut off in mid-line", () => {
  const whole = "--- a/f\n+++ b/f\n@@ -1,2 +1,4 @@\n a\n+second\n+third\n b";
  const repairsOf = (model_patch) => parsePredictions(lines([{ instance_id: "a", model_patch }]))[0].repairs.join();
  expect(repairsOf(whole.slice(0, -12))).toContain("cut off in mid-line");
  expect(repairsOf(whole)).toBe("Added the missing last newline.");
});
