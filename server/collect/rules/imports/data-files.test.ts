import fc from "fast-check";
import { expect, it } from "vitest";
import { agentBugSmithIssue, FAKE_KEYS, SAMPLE_PATCH } from "../../../../e2e/support/instance-folder";
import { LIMITS } from "../../../engine/base/limits";
import { jsonItems } from "./data-files";
import { readItems } from "./items";
import { rejectionFor } from "./records";

const TEST_PATCH = SAMPLE_PATCH.replaceAll("agent/loop", "tests/test_loop");
const ROW = {
  repo: "acme/agent",
  instance_id: "acme__agent-8",
  base_commit: "a1".repeat(20),
  patch: SAMPLE_PATCH.trimEnd(),
  test_patch: TEST_PATCH,
  problem_statement: "No step\r\nIt stops.\r\n",
  FAIL_TO_PASS: ["test_a"],
  PASS_TO_PASS: '["test_b"]',
};
const ISSUE = agentBugSmithIssue();
const LINE = JSON.stringify(ROW);

async function readText(text) {
  const outcomes = [];
  try {
    for await (const outcome of readItems("f", jsonItems("f", text))) outcomes.push(outcome);
  } catch (error) {
    outcomes.push(rejectionFor("f", error));
  }
  return outcomes;
}
const read = async (value) => (await readText(JSON.stringify(value, null, 1)))[0];
const briefly = async (text) =>
  (await readText(text)).map(({ where, format, reason }) => `${where}: ${format ?? reason}`);

it("takes the first merged pull request with a patch as an issue's fix", async () => {
  const others = [
    { number: 5, merged: false, patch: TEST_PATCH },
    { number: 6, merged: true },
  ];
  expect(await read({ ...ISSUE, linked_prs: [...others, ...ISSUE.linked_prs] })).toMatchObject({
    where: "f",
    format: "agentbug_smith_issue",
    lead: {
      repo: "acme/agent",
      clone_url: "https://github.com/acme/agent.git",
      issues: [{ number: 7, body: "It stops at once.\nNo tool is called.", closed_at: "2025-03-14T11:30:00Z" }],
      fix: {
        pull: 8,
        commit: null,
        base_commit: "a1".repeat(20),
        patch: SAMPLE_PATCH,
        paths: ["agent/loop.py"],
        notes: ["Added the missing last newline."],
      },
      linked_pulls: [5, 6, 8],
    },
    claims: { verdict: { is_agent_issue: true }, reproduced: null },
  });
});

it("takes a crawl's pull requests as mentions, and gives each issue's line", async () => {
  const crawl = `{"repo": "acme/agent",\n"issues": [\n${JSON.stringify(ISSUE)},\n{"number": 2},\n{"number": NaN}\n]}`;
  expect(await readText(crawl)).toMatchObject([
    { where: "f, line 3", format: "agentbug_smith_crawl", lead: { fix: null, linked_pulls: [8] } },
    { where: "f, line 4", reason: "title: is missing; url: is missing" },
    { where: "f, line 5", reason: "not valid JSON (unexpected NaN, as Python writes it)" },
  ]);
});

it("reads an issue list", async () => {
  expect((await read([{ repo: "acme/agent", issue_number: "7", pr_number: 8 }])).lead).toMatchObject({
    issues: [{ number: 7, title: null, body: "", url: "https://github.com/acme/agent/issues/7" }],
    fix: { pull: 8, patch: null, base_commit: null, paths: [] },
  });
});

it("joins a row's patches, and lets its pull request stand in for the issue", async () => {
  expect(await read(ROW)).toMatchObject({
    format: "swe_bench",
    lead: {
      issues: [{ number: null, url: "https://github.com/acme/agent/pull/8", title: "No step", body: "It stops." }],
      fix: { pull: 8, patch: SAMPLE_PATCH + TEST_PATCH, paths: ["agent/loop.py", "tests/test_loop.py"] },
    },
    claims: { FAIL_TO_PASS: ["test_a"], PASS_TO_PASS: ["test_b"] },
  });
});

it.each([
  ["swe_bench_live", { test_cmds: ["a", "b"], log_parser: "def p()" }, { log_parser: "def p()", test_cmds: "a\nb\n" }],
  ["swe_bench_live", { test_cmds: "[ -f a ] && b" }, { test_cmds: "[ -f a ] && b\n" }],
  ["swe_factory", { dockerfile: "FROM a", eval_script: "b" }, { Dockerfile: "FROM a", eval_script: "b" }],
  ["swe_bench", { eval_script: "b", eval_type: "pass_and_fail", test_cmds: null }, { eval_script: "b" }],
])("knows a %s row by %j", async (format, columns, files) => {
  const record = await read({ ...ROW, pull_number: "9", issue_numbers: ["3", 4], ...columns });
  expect(record).toMatchObject({ format, lead: { issues: [{ number: 3 }, { number: 4 }], fix: { pull: 9 } } });
  expect(Object.fromEntries(record.files.map(({ name, text }) => [name, text]))).toEqual(files);
});

it("reads keys in any case, and values as text", async () => {
  const typed = JSON.stringify(ISSUE)
    .replace(/"(\w+)":/g, (key) => key.toUpperCase())
    .replace(/:(\d+|true),/g, ':"$1",');
  expect(await readText(typed)).toEqual([await read(ISSUE)]);
});

it.each(
  [
    [{ ...ROW, repo: "https://gitlab.com/a/b" }, "repo: must name a repository on github.com"],
    [{ ...ROW, repo: "a/.." }, "repo: must name"],
    [{ ...ROW, repo: "--upload-pack/x" }, "repo: must name"],
    [{ ...ISSUE, url: "https://github.com.example/a/b/issues/7" }, "url: must name"],
    [{ ...ISSUE, number: 9 }, "number is 9, but url names issue 7"],
    [{ ...ROW, base_commit: "main" }, "base_commit: must be a commit's hash"],
    [{ ...ROW, REPO: "other/agent" }, "repo: is given twice"],
    [{ ...ROW, FAIL_TO_PASS: "['a'" }, "FAIL_TO_PASS: must be a list"],
    [{ ...ROW, patch: "I fixed it" }, "patch is not a diff"],
    [{ ...ROW, patch: "a".repeat(LIMITS.patchBytes + 1) }, "patch is over 16 MB"],
    [{ ...ISSUE, body: "語".repeat(LIMITS.issueBytes / 2) }, "the issue is over 2 MB"],
    [[{ instance_id: "a", model_patch: "" }], "looks like predictions"],
    [{ a: { model_patch: "" } }, "looks like predictions"],
    [{ instance: ROW, test_result: {} }, "looks like predictions"],
    [{ resolved_ids: [] }, "looks like results"],
    [{ a: true, b: false }, "looks like results"],
    [{ name: "a-package" }, "in no known format"],
    [[], "holds no records"],
  ].map(([value, cause]) => [cause, value]),
)("rejects with %j", async (cause, value) => {
  expect(await readText(JSON.stringify(value))).toEqual([{ where: "f", reason: expect.stringContaining(cause) }]);
});

it("rejects a bad line alone, even the first, and quotes none of it", async () => {
  expect(await briefly(`${FAKE_KEYS.OPENAI_API_KEY}\n${LINE}\n\n7\n${LINE}`)).toEqual([
    "f, line 1: not valid JSON (unexpected text)",
    "f, line 2: swe_bench",
    expect.stringContaining("f, line 4: it is in no known format"),
    "f, line 5: swe_bench",
  ]);
});

it("rejects a bad member of an array alone, and says when the array is cut short", async () => {
  expect(await briefly(`[${LINE},{"a" 1},\n${LINE}`)).toEqual([
    "f, line 1, item 1: swe_bench",
    "f, line 1, item 2: not valid JSON (a colon is expected)",
    "f, line 2: swe_bench",
    expect.stringContaining("may have been cut short"),
  ]);
});

it("redacts every part of a row, before any is shortened", async () => {
  const key = FAKE_KEYS.OPENAI_API_KEY;
  const record = await read({
    ...ROW,
    problem_statement: `${"a ".repeat(142)}${key}`,
    patch: SAMPLE_PATCH.replace("= 1", key),
    FAIL_TO_PASS: [`test[${key}]`],
    version: key,
    dockerfile: key,
  });
  expect(JSON.stringify(record)).not.toContain(key.slice(0, 10));
  expect(record.lead.fix.notes).toContain("Redacted keys in the patch.");
});

it("reads the same rows from lines, an array and an object", async () => {
  const row = fc.record({ problem_statement: fc.string({ unit: "binary" }), FAIL_TO_PASS: fc.array(fc.string()) });
  const records = async (text) => (await readText(text)).map(({ where: _, ...record }) => record);
  await fc.assert(
    fc.asyncProperty(
      fc.array(
        row.map((each) => ({ ...ROW, ...each })),
        { minLength: 1 },
      ),
      async (rows) => {
        const fromLines = await records(rows.map((each) => JSON.stringify(each)).join("\r\n\r\n"));
        expect(fromLines.map(({ format }) => format)).toEqual(rows.map(() => "swe_bench"));
        expect(await records(JSON.stringify(rows))).toEqual(fromLines);
        expect(await records(JSON.stringify({ ...rows }, null, 2))).toEqual(fromLines);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

it("answers whatever a field holds, and wherever a file is damaged", async () => {
  const withField = fc
    .constantFrom(ROW, ISSUE)
    .chain((base) =>
      fc
        .tuple(fc.constantFrom(...Object.keys(base)), fc.jsonValue())
        .map(([key, value]) => JSON.stringify({ ...base, [key]: value })),
    );
  const damaged = fc
    .tuple(fc.constantFrom(`[${LINE},${LINE}]`, LINE), fc.nat(600), fc.constantFrom(...'{}[]",:\n'))
    .map(([text, at, mark]) => text.slice(0, at) + mark + text.slice(at + 1));
  await fc.assert(
    fc.asyncProperty(fc.oneof(withField, damaged), async (text) => {
      expect(await readText(text)).not.toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("keeps a row's requirements and interface, and reads a statement that is quoted as JSON", async () => {
  const quoted = { problem_statement: '"No step\\nIt stops."', requirements: '"- Go on"', interface: "step()" };
  expect((await read({ ...ROW, ...quoted })).lead.issues).toMatchObject([
    { title: "No step", body: "It stops.\n\n## Requirements\n\n- Go on\n\n## Interface\n\nstep()" },
  ]);
});

it("reads a list of tests as Python prints it", async () => {
  const printed = String.raw`['a["b"]', "it's", 'both \' and "', 'back\\', '\x07']`;
  const names = ['a["b"]', "it's", `both ' and "`, "back\\", "\x07"];
  const { lead } = await read({ ...ROW, FAIL_TO_PASS: printed });
  expect(lead).toBeDefined();
  expect(lead).toEqual((await read({ ...ROW, FAIL_TO_PASS: names })).lead);
});

it("reads a row of Multi-SWE-bench", async () => {
  const { lead } = await read({
    org: "acme",
    repo: "agent",
    number: 8,
    base: { sha: ROW.base_commit },
    resolved_issues: [{ number: 7, title: "No step", body: "It stops." }],
    fix_patch: SAMPLE_PATCH,
    test_patch: TEST_PATCH,
    f2p_tests: { test_a: {} },
  });
  expect(lead).toMatchObject({
    repo: "acme/agent",
    issues: [{ number: 7, title: "No step", body: "It stops." }],
    fix: { pull: 8 },
  });
});
