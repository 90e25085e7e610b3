import { expect, it } from "vitest";
import { withScriptedModel } from "./scripted-model";

function add(files: Record<string, string>, { project = {}, support = [] } = {}) {
  const history = { read: async (_side, path) => project[path], patchFor: async (added) => JSON.stringify(added) };
  const tests = { patch: "", patchPaths: [...support, ...Object.keys(files)], files };
  return withScriptedModel(tests, history, (language) => `for ${language}`);
}

it("leaves tests alone that don't import it", async () => {
  const files = { "test_a.py": "# see bugsmith_model\nimport bugsmith_models\n" };
  expect(await add(files)).toEqual({ patch: "", patchPaths: ["test_a.py"], files });
});

it("puts one copy where Node's imports point, and doesn't run it as a test", async () => {
  const files = {
    "test/a.test.mjs": 'import { scriptedModel } from "./bugsmith_model.mjs";',
    "test/deep/b.test.cjs": "await import('../bugsmith_model.mjs')",
  };
  expect(await add(files)).toEqual({
    patch: '{"test/bugsmith_model.mjs":"for node"}',
    patchPaths: [...Object.keys(files), "test/bugsmith_model.mjs"],
    files,
  });
});

it("puts Python's at the root, also for a fixture that imports it", async () => {
  const project = { "tests/conftest.py": "def model():\n    from bugsmith_model import ScriptedModel\n" };
  const { patch } = await add({ "tests/test_a.py": "" }, { project, support: ["tests/conftest.py"] });
  expect(patch).toBe('{"bugsmith_model.py":"for python"}');
});

it("keeps a project's own copy, and adds none where the fix brings one", async () => {
  const [files, project] = [{ "test_a.py": "import bugsmith_model" }, { "bugsmith_model.py": "theirs" }];
  expect((await add(files, { project })).patch).toBe('{"bugsmith_model.py":"theirs"}');
  expect((await add(files, { project, support: ["bugsmith_model.py"] })).patch).toBe("");
});

it("refuses a place outside the project", async () => {
  await expect(add({ "a.test.mjs": 'import "../bugsmith_model.mjs";' })).rejects.toThrow("outside the project");
});
