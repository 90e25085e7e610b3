import { expect, onTestFinished, test } from "vitest";
import { listActiveJobs, listJobs } from "../../server/platform/jobs/read";
import { chooseGoldPatch, getInstance } from "../../server/review/instances/read";
import { startRegistry } from "../support/registry";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import { eventually, Installation, LOCAL } from "./installation";

const changedLines = (patch: string) => patch.match(/^(\+\+\+ b\/.*|[-+](?![-+]).*)$/gm);

function bundled(version: string, hash: string, comparison: string) {
  const chunk = [
    `export const version = "${version}";`,
    "export const turns = [];",
    "export const limit = 3;",
    `export const mayContinue = (turn) => turn ${comparison} limit;`,
    "export const done = false;",
  ];
  return {
    published: "2024-03-01T12:00:00Z",
    manifest: { name: "loop", version, type: "module", exports: "./dist/index.js" },
    files: {
      "dist/index.js": `export * from "./chunk-${hash}.js";\n`,
      [`dist/chunk-${hash}.js`]: `${chunk.join("\n")}\n`,
    },
  };
}

test("a release whose bundle is renamed narrows to the one line, in the file that the solver has", async () => {
  const registry = await startRegistry([bundled("1.0.0", "5KQ7XG2M", "<="), bundled("1.0.1", "ZP3W9DHA", "<")]);
  onTestFinished(registry.close);
  const app = new Installation({ ...LOCAL, ...registry.env });
  const source =
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport { mayContinue } from "loop";\ntest("stops", () => assert.ok(!mayContinue(3)));\n';
  const { json } = await app.run(
    ...["reproduce", "--package", "npm:loop", "--buggy", "1.0.0", "--fixed", "1.0.1"],
    ...["--issue", temporaryFile("issue.md", "# One turn too many"), "--test", temporaryFile("loop.test.mjs", source)],
  );
  expect(json.state).toBe("verified");

  const { context } = app.open();
  const { content, narrowing, other_versions } = getInstance(context, json.instance_id);
  expect(changedLines(context.blobs.readText(content.gold_patch_blob))).toEqual([
    "+++ b/dist/chunk-5KQ7XG2M.js",
    "-export const mayContinue = (turn) => turn <= limit;",
    "+export const mayContinue = (turn) => turn < limit;",
  ]);
  expect(context.blobs.readText(narrowing.whole_patch_blob)).toContain("+++ b/dist/chunk-ZP3W9DHA.js");
  expect(narrowing).toMatchObject({ kept: 1, complete: true });
  expect(other_versions).toEqual([]);

  expect((await app.run("reproduce", json.candidate_id)).json).toMatchObject([{ version: json.version }]);
  expect(listJobs(context).filter(({ kind }) => kind === "narrow")).toHaveLength(1);
});

test("a tangled commit stays gold, with what the tests need beside it, until a curator chooses that", async () => {
  const bug = nodeBugRepository("tangled", {
    fixed: { "src/banner.js": "export const banner = 1;\n", "README.md": "New\n" },
  });
  const app = new Installation();
  await app.verifyAndApprove(bug);
  const { context } = app.open();
  const id = "local__tangled-7";
  const { content, narrowing, version } = getInstance(context, id);
  expect(listActiveJobs(context)).toEqual([]);
  expect(narrowing).toMatchObject({ whole_patch_blob: content.gold_patch_blob, changes: 3, kept: 1 });
  expect(changedLines(context.blobs.readText(narrowing.narrowed_patch_blob))?.[0]).toBe("+++ b/src/tools.js");

  app.start("worker");
  expect(chooseGoldPatch(context, { id, patch: "narrowed" }).version).not.toBe(version);
  await eventually(() =>
    expect(getInstance(context, id)).toMatchObject({
      state: "verified",
      content: { gold_patch_blob: narrowing.narrowed_patch_blob },
    }),
  );
  expect((await app.reproduce(bug)).json.version).not.toBe(version);
  expect(chooseGoldPatch(context, { id, patch: "whole" })).toMatchObject({ version, state: "approved" });
});

test("a release's gold keeps the guard beside the branch that the test reaches, and nothing unrelated", async () => {
  const release = (version: string, isFixed: boolean) => {
    const only = (line: string) => (isFixed ? `${line}\n` : "");
    const index = `export const version = "${version}";
export const roles = ["system", "user"];
${only("const NOTHING = [];")}export function trim(messages) {
${only("  if (messages.length === 0) return NOTHING;")}  const last = messages.slice(-1);
${only('  if (messages[0].role === "system") return [messages[0], ...last];')}  return last;
}
`;
    const manifest = { name: "memory", version, type: "module", exports: "./index.js" };
    return { published: "2024-03-01T12:00:00Z", manifest, files: { "index.js": index } };
  };
  const registry = await startRegistry([release("1.0.0", false), release("1.0.1", true)]);
  onTestFinished(registry.close);
  const app = new Installation({ ...LOCAL, ...registry.env });
  const source =
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport { trim } from "memory";\ntest("keeps it", () => assert.ok(trim([{ role: "system" }, {}]).length === 2));\n';
  const { json } = await app.run(
    ...["reproduce", "--package", "npm:memory", "--buggy", "1.0.0", "--fixed", "1.0.1"],
    ...["--issue", temporaryFile("issue.md", "# The prompt is lost"), "--test", temporaryFile("trim.test.mjs", source)],
  );
  expect(json.state).toBe("verified");

  const { context } = app.open();
  expect(changedLines(context.blobs.readText(getInstance(context, json.instance_id).content.gold_patch_blob))).toEqual([
    "+++ b/index.js",
    "+const NOTHING = [];",
    "+  if (messages.length === 0) return NOTHING;",
    '+  if (messages[0].role === "system") return [messages[0], ...last];',
  ]);
});
