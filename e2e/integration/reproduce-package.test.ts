import { afterAll, expect, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { type PackageRelease, startRegistry } from "../support/registry";
import { temporaryFile } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

function agentLoop(version: string, published: string, condition: string): PackageRelease {
  const body = `function mayContinue(turn, limit) {\n  return ${condition};\n}\n`;
  return {
    published,
    manifest: {
      name: "@acme/agent-loop",
      version,
      license: "MIT",
      repository: { url: "git+https://git.invalid/acme/agents.git" },
      exports: { import: "./esm/index.mjs", require: "./cjs/index.cjs" },
      dependencies: { tokens: "^1.0.0" },
      scripts: { postinstall: "exit 1", prepare: "exit 1" },
    },
    files: {
      ".gitignore": "esm\ncjs\n",
      "CHANGELOG.md": `${version}\n`,
      "esm/index.mjs": `export { default as tokens } from "tokens";\nexport ${body}`,
      "cjs/index.cjs": `${body}module.exports = { mayContinue, tokens: require("tokens") };\n`,
    },
  };
}

const library = (name: string, version: string, published: string): PackageRelease => ({
  published,
  manifest: { name, version },
  files: { "index.js": `module.exports = "${name} ${version}";\n` },
});

const registry = await startRegistry([
  library("tokens", "1.0.0", "2024-01-01T00:00:00Z"),
  library("tokens", "1.1.0", "2024-03-01T18:00:00Z"),
  library("tokens", "1.2.0", "2024-03-02T06:00:00Z"),
  library("fake-model", "2.0.0", "2024-01-01T00:00:00Z"),
  library("fake-model", "3.0.0", "2024-06-01T00:00:00Z"),
  agentLoop("1.0.0", "2024-02-01T00:00:00Z", "turn <= limit"),
  agentLoop("1.0.1", "2024-03-01T12:00:00Z", "turn < limit"),
]);
afterAll(registry.close);

const issueFile = temporaryFile("issue.md", "# The loop takes one turn too many\n\nA limit of 3 allows 4 turns.\n");
const TESTS = `
test("stops at the limit", () => assert.equal(mayContinue(3, 3), false, "one turn too many"));
test("has the dependency of its day", () => assert.equal(tokens, "tokens 1.1.0"));
`;
const IMPORTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { mayContinue, tokens } from "@acme/agent-loop";
`;
const REQUIRES = `const assert = require("node:assert/strict");
const { test } = require("node:test");
const { mayContinue, tokens } = require("@acme/agent-loop");
`;

async function reproduce(source: string, ...args: string[]) {
  const installation = new Installation({ ...LOCAL, ...registry.env });
  const result = await installation.run(
    ...["reproduce", "--package", "npm:@acme/agent-loop", "--buggy", "1.0.0", "--fixed", "1.0.1"],
    ...["--issue", issueFile, "--test", temporaryFile("loop.test.js", source), "--failure", "one turn too many"],
    ...args,
  );
  const stored = () => {
    const { context } = installation.open();
    const { content } = getInstance(context, result.json.instance_id);
    return { ...content, goldPaths: context.blobs.readText(content.gold_patch_blob).match(/(?<=^\+\+\+ b\/).*/gm) };
  };
  return { ...result, stored };
}

test.concurrent("two releases verify with dependencies pinned to the fix's day, and give the same version twice", async () => {
  const first = await reproduce(IMPORTS + TESTS);
  expect(first.json).toMatchObject({
    instance_id: expect.stringMatching(/^acme__agents-[0-9a-f]{7}-npm$/),
    state: "verified",
    FAIL_TO_PASS: ["bugsmith-tests/loop.test.mjs > stops at the limit"],
    PASS_TO_PASS: ["bugsmith-tests/loop.test.mjs > has the dependency of its day"],
    flaky: [],
  });
  expect(first.status).toBe(0);
  expect(first.stored()).toMatchObject({
    licence: "MIT",
    fixed_at: "2024-03-01T12:00:00.000Z",
    goldPaths: ["esm/index.mjs"],
    workspace_note: expect.stringContaining("`esm/**/*.mjs`"),
  });

  const second = await reproduce(IMPORTS + TESTS);
  expect(second.stored().base_commit).toBe(first.stored().base_commit);
  expect(second.json.version).toBe(first.json.version);
});

test.concurrent("--whole-patch leaves all that differs in the gold patch", async () => {
  const { stored } = await reproduce(IMPORTS + TESTS, "--whole-patch");
  expect(stored().goldPaths).toEqual(["CHANGELOG.md", "cjs/index.cjs", "esm/index.mjs", "package.json"]);
});

test.concurrent("a CommonJS test loads the CommonJS twin, says so, and needs only that twin fixed", async () => {
  const { json, stored } = await reproduce(REQUIRES + TESTS, "--only", "cjs");
  expect(json).toMatchObject({
    state: "verified",
    FAIL_TO_PASS: ["bugsmith-tests/loop.test.cjs > stops at the limit"],
  });
  expect(stored()).toMatchObject({
    goldPaths: ["cjs/index.cjs"],
    workspace_note: expect.stringContaining("`cjs/**/*.cjs`"),
  });
});

test.concurrent("a gold patch limited to the twin that the test doesn't load reproduces nothing", async () => {
  const { json } = await reproduce(IMPORTS + TESTS, "--only", "cjs/index.cjs");
  expect(json).toMatchObject({ state: "not_reproduced", cause: "fails_with_fix" });
  expect(json.reason).toContain("stops at the limit fails with the fix applied");
});

test.concurrent("--with adds a package for the test, also as of the fix's day", async () => {
  const usesModel =
    'import model from "fake-model";\ntest("has a model", () => assert.equal(model, "fake-model 2.0.0"));';
  const { json } = await reproduce(IMPORTS + usesModel + TESTS, "--with", "fake-model", "--whole-patch");
  expect(json.state).toBe("verified");
  expect(json.PASS_TO_PASS).toContain("bugsmith-tests/loop.test.mjs > has a model");
});

test.concurrent.for([
  { args: ["--fixed", "9.9.9"], says: "The npm registry has no @acme/agent-loop@9.9.9." },
  { args: ["--buggy", "0.0.9"], says: "The npm registry has no @acme/agent-loop@0.0.9." },
  { args: ["--package", "npm:unpublished"], says: "The npm registry has no unpublished@1.0.1." },
  { args: ["--fixed", "1.0.0"], says: "The buggy and the fixed version are the same." },
  { args: ["--fixed", "latest"], says: "must be an exact version" },
])("$args is unusable input", async ({ args, says }) => {
  const { status, stderr } = await reproduce(IMPORTS + TESTS, ...args);
  expect(stderr).toContain(says);
  expect(status).toBe(2);
});
