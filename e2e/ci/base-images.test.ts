import { expect, onTestFinished, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { Installation } from "../integration/installation";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { BUGGY, bugRepository, FIXED, json } from "../support/javascript";
import { nodeBugRepository, pythonBugRepository } from "../support/repositories";

const { TEST_OTHER_NODE = "", TEST_OTHER_PYTHON = "" } = process.env;
const [node, nodeImage] = TEST_OTHER_NODE.split("=");
const [python, pythonImage] = TEST_OTHER_PYTHON.split("=");
const missing = nodeImage && pythonImage ? missingEngine("node") : "needs the base images that .ci/podman.sh makes";

const WITH_BOTH = {
  ...WITH_ENGINE,
  BUGSMITH_NODE_IMAGE: `${WITH_ENGINE.BUGSMITH_NODE_IMAGE},${TEST_OTHER_NODE}`,
  BUGSMITH_PYTHON_IMAGE: `${TEST_OTHER_PYTHON},${WITH_ENGINE.BUGSMITH_PYTHON_IMAGE}`,
};

async function verifyIn(installation: Installation, bug: Parameters<Installation["reproduce"]>[0]) {
  const { json: result } = await installation.reproduce(bug);
  expect(result, JSON.stringify(result)).toMatchObject({ state: "verified" });
  const { build } = getInstance(installation.open().context, result.instance_id).verification;
  return { ...result, build };
}

test("a Node project gets its version's image, or else is told what it got", async (context) => {
  skipIfMissing(context, missing);
  const bug = nodeBugRepository("pinned-node", { buggy: { ".nvmrc": `${node}\n` } });
  const installation = new Installation(WITH_ENGINE);
  const onOther = await verifyIn(installation, bug);
  expect(onOther.build.toolchain_version).toBe(process.versions.node);
  expect(onOther.reason).toContain(`asks for node ${node}, but the sandbox has ${process.versions.node}.`);

  const withBoth = new Installation(WITH_BOTH);
  const onOwn = await verifyIn(withBoth, bug);
  expect(onOwn.build).toMatchObject({ built_on: nodeImage, toolchain_version: expect.stringMatching(`^${node}\\.`) });
  expect(onOwn.reason).not.toContain("asks for");

  await withBoth.run("review", onOwn.instance_id, "approve");
  await withBoth.run("release", "v1");
  const [{ image }] = (await withBoth.run("images", "v1")).json.images;
  onTestFinished(() => void askEngine("rmi", image));
  const exported = askEngine("run", "--rm", "--pull=never", "--network=none", image, "node", "--version");
  expect(exported.output).toBe(`v${onOwn.build.toolchain_version}`);
});

test("a build that fails on another version says so", async (context) => {
  skipIfMissing(context, missing);
  const manifest = json({ main: "dist/index.js", engines: { node }, scripts: { build: "exit 1" } });
  const fixed = { "index.js": FIXED, "test/a.test.js": 'require("node:test");\nrequire("..");\n' };
  const bug = bugRepository("needs-newer", { "package.json": manifest, "index.js": BUGGY }, fixed);
  const { json: result } = await new Installation(WITH_ENGINE).reproduce(bug);
  expect(result.cause).toBe("build_failed");
  expect(result.reason).toContain(`add ${node}=IMAGE to BUGSMITH_NODE_IMAGE.`);
});

test("a Python project gets its version's image", async (context) => {
  skipIfMissing(context, missing);
  const bug = pythonBugRepository("pinned-python", { ".python-version": `${python}\n` });
  const { build } = await verifyIn(new Installation(WITH_BOTH), bug);
  expect(build).toMatchObject({ built_on: pythonImage, toolchain_version: expect.stringMatching(`^${python}\\.`) });
});
