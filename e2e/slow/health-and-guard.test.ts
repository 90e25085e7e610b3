import { expect, test } from "vitest";
import { findVerification } from "../../server/reproduce/versions/evidence";
import { Installation } from "../integration/installation";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { commit, git, nodeBugRepository, pythonBugRepository } from "../support/repositories";

const exists = (image: string) => askEngine("image", "inspect", image).ok;

test("a base image that has lost its toolchain yields an erratum", async (run) => {
  skipIfMissing(run, missingEngine("node") ?? missingEngine("python"));
  const bench = new Installation(WITH_ENGINE);
  await bench.verifyAndApprove(nodeBugRepository("boxed"));
  await bench.run("release", "v1");
  const broken = bench.with({ ...WITH_ENGINE, BUGSMITH_NODE_IMAGE: WITH_ENGINE.BUGSMITH_PYTHON_IMAGE });
  expect((await broken.run("health", "check")).json.errata).toMatchObject([{ fault: "gold_fails", state: "open" }]);
  expect(exists(findVerification(bench.open().context, 1).build.environment)).toBe(true);
});

test("guard tells a Python bug that is back from a function that was renamed, in containers", async (run) => {
  skipIfMissing(run, missingEngine("python"));
  const [bench, bug] = [new Installation(WITH_ENGINE), pythonBugRepository("remembering")];
  await bench.verifyAndApprove(bug, "--failure", bug.failure);
  await bench.run("release", "v1");
  const guard = (ref: string) => bench.run("guard", "--repo", bug.path, "--ref", ref);
  expect(await guard(`${bug.fix}~1`)).toMatchObject({ status: 1, json: { state: "bug_back" } });
  expect(exists(findVerification(bench.open().context, 1).build.environment)).toBe(true);

  const renamed = (path: string) => git(bug.path, "show", `HEAD:${path}`).replaceAll(/\btrim\b/g, "shorten");
  const source = commit(bug.path, "Rename", { "src/harness/memory.py": renamed("src/harness/memory.py") });
  expect(await guard(source)).toMatchObject({ status: 0, json: { results: [{ cause: "cannot_load" }] } });
  const mended = commit(bug.path, "Mend the tests", { "tests/test_memory.py": renamed("tests/test_memory.py") });
  expect(await guard(mended)).toMatchObject({ status: 0, json: { state: "clear" } });
});
