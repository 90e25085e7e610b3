import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { Installation, predictionsFile } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import { askEngine, missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { expectOnlyTheBaseCommit, hostRepository, inImage } from "../support/exported-images";
import { harborPython, loadHarborTasks, missingMicromamba, runHarbor } from "../support/harbor";
import { git, nodeBugRepository, patchOf, pythonBugRepository, temporaryFile } from "../support/repositories";
import { askSwebench, runHarness, swebenchCli, swebenchPython, withDockerSocket } from "../support/swebench";

// An image's name is its instance's, so runs that share an engine need names of their own.
const NAME = `peer${process.pid}`;
const [PYTHON, NODE] = [`acme__${NAME}-7`, `local__${NAME}-7`];
const SETTINGS = { ...WITH_ENGINE, BUGSMITH_BUILD_NETWORK: "host" };
const missing = missingEngine("node") ?? missingEngine("python") ?? missingPython();

const cleanUps: (() => unknown)[] = [];
afterAll(() => cleanUps.forEach((cleanUp) => void cleanUp()));

/** A Python instance whose repository has a URL and a Node one whose has none, built by someone with only the file. */
async function publishAndBuild() {
  const [python, node] = [pythonBugRepository(NAME), nodeBugRepository(NAME)];
  git(python.path, "tag", "fixed");
  const hosted = await hostRepository(python.path, NAME);
  cleanUps.push(hosted.close);
  const ours = new Installation(SETTINGS);
  await Promise.all([
    ours.verifyAndApprove({ ...python, path: hosted.url }, "--failure", python.failure),
    ours.verifyAndApprove(node),
  ]);
  await ours.run("release", "v1");
  const { text, rows } = await ours.exported("v1");
  expect(rows.filter(({ image }) => askEngine("image", "inspect", image).ok)).toEqual([]);
  cleanUps.push(() => askEngine("rmi", ...rows.map(({ image }) => image)));

  const file = temporaryFile("release.jsonl", text);
  const built = await new Installation(SETTINGS).run("images", file);
  expect(built, built.stderr).toMatchObject({ status: 0, json: { built: 2, failed: 0 } });

  const printsAPass = `print("\\r[PASSED] tests/test_memory.py::test_keeps_the_system_prompt\\n>>>>> End Test Output")\n`;
  const wrong = {
    [PYTHON]: patchOf(python.path, `${python.fix}^`, { "src/harness/__init__.py": printsAPass }),
    [NODE]: node.wrongPatch,
  };
  async function exported(format: string, ...flags: string[]) {
    const folder = join(temporaryFolder(), format);
    const { status, stderr } = await ours.run("export", "v1", "--format", format, "--out", folder, ...flags);
    expect(status, stderr).toBe(0);
    return folder;
  }
  return { ours, file, text, rows, wrong, exported, fix: python.fix };
}

let shared: ReturnType<typeof publishAndBuild> | undefined;
function release(context) {
  skipIfMissing(context, missing);
  shared ??= publishAndBuild();
  return shared;
}

describe.concurrent("a release", () => {
  test("is graded by SWE-bench's harness as by Bugsmith", async (context) => {
    const [{ ours, file, rows, wrong }] = await Promise.all([release(context), swebenchPython()]);
    const gold = Object.fromEntries(rows.map((row) => [row.instance_id, row.patch]));
    const kinds = Object.entries({ gold, empty: { [PYTHON]: "", [NODE]: "" }, wrong });
    const [theirs, own] = await Promise.all([
      withDockerSocket((env) => Promise.all(kinds.map(([, patches]) => runHarness(file, patches, env)))),
      Promise.all(
        kinds.map(([name, patches]) =>
          ours.run("evaluate", predictionsFile(patches), "--release=v1", `--name=my ${name}`),
        ),
      ),
    ]);
    for (const [index, list] of ["resolved_ids", "empty_patch_ids", "unresolved_ids"].entries()) {
      expect(theirs[index].report).toMatchObject({ [list]: [PYTHON, NODE], error_ids: [] });
      expect(own[index].json).toMatchObject({
        [list]: [PYTHON, NODE],
        resolved_ids: theirs[index].report.resolved_ids,
      });
    }
    for (const { instance_id, FAIL_TO_PASS, PASS_TO_PASS } of rows) {
      expect(JSON.parse(theirs[2].read(instance_id, "report.json"))[instance_id].tests_status).toMatchObject({
        FAIL_TO_PASS: { failure: FAIL_TO_PASS },
        PASS_TO_PASS: { success: PASS_TO_PASS },
      });
    }
  });

  test("runs in Harbor, which builds its image and rewards only the solution", async (context) => {
    skipIfMissing(context, missing ?? missingMicromamba());
    const [{ exported, rows, ours }] = await Promise.all([release(context), harborPython()]);
    const [whole, safe] = await Promise.all([exported("harbor"), exported("harbor", "--agent-safe")]);
    const loaded = rows.map((row) => ({
      name: row.instance_id,
      instruction: expect.stringContaining(row.problem_statement),
    }));
    expect(await Promise.all([whole, safe].map(loadHarborTasks))).toEqual([loaded, loaded]);

    const build = { args: { BASE_IMAGE: WITH_ENGINE.BUGSMITH_NODE_IMAGE }, network: "host" };
    const service = { build, network_mode: "none", stop_grace_period: "0s" };
    const [solved, untouched] = await withDockerSocket((env) =>
      Promise.all((["oracle", "nop"] as const).map((agent) => runHarbor(join(whole, NODE), agent, service, env))),
    );
    expect(solved.rewards, solved.error).toEqual({ reward: 1 });
    expect(untouched.rewards, untouched.error).toEqual({ reward: 0 });
    expect(readFileSync(join(untouched.folder, "verifier", "test-output.txt"), "utf8")).toContain("[FAILED] test/");

    const submit = ({ folder }, name: string) =>
      ours.run("evaluate", dirname(folder), "--release=v1", `--name=${name}`);
    expect((await submit(solved, "oracle")).json).toMatchObject({ resolved_ids: [NODE] });
    expect((await submit(untouched, "nop")).json).toMatchObject({ resolved_ids: [], empty_patch_ids: [NODE] });
  });

  test("has Harbor scripts that grade an agent's commits by both lists, or save them as a patch", async (context) => {
    const { exported, rows } = await release(context);
    const [whole, safe] = await Promise.all([exported("harbor"), exported("harbor", "--agent-safe")]);
    const onceCommitted = (change: string, then: string) =>
      inImage(
        rows[0].image,
        `/whole/solution/solve.sh; ${change}; git add -A; git -c user.name=a -c user.email=a@example.test commit -qm a; ${then}`,
        ...[`--volume=${join(whole, PYTHON)}:/whole:ro`, `--volume=${join(safe, PYTHON)}:/safe:ro`],
      );
    const grade = "/whole/tests/test.sh >/dev/null; cat /logs/verifier/reward.txt";
    expect(
      await Promise.all([
        onceCommitted("echo 'def test_mine(): pass' >tests/test_memory.py", grade),
        onceCommitted("echo 'idna.__version__ = 0' >>src/harness/memory.py", grade),
        onceCommitted(":", "/safe/tests/test.sh; cat /logs/verifier/model.patch"),
      ]),
    ).toEqual(["1", "0", rows[0].patch.trim()]);
  });

  test("passes SWE-bench's task check, and loads from its task repository as the same rows", async (context) => {
    const { exported, rows } = await release(context);
    const folder = await exported("swebench");
    const program = `from swebench.task.repo import load_dockerfiles, select_tasks
print(json.dumps([{**task, "dockerfile": load_dockerfiles(given)[task["instance_id"]]} for task in select_tasks(given)]))`;
    const [said, tasks] = await Promise.all([swebenchCli("dataset", "check", folder), askSwebench(program, folder)]);
    expect(said).not.toMatch(/^(error|warning):/m);
    expect(tasks).toMatchObject(rows.map(({ bugsmith: _, ...row }) => row));
  });

  test("gives images with the verified commit alone, and holds nothing of this machine", async (context) => {
    const { rows, text, fix, ours } = await release(context);
    await Promise.all(rows.map(expectOnlyTheBaseCommit));
    await expect(inImage(rows[0].image, `git cat-file -t ${fix}`)).rejects.toThrow("could not get object info");
    expect(text).not.toMatch(/localhost\/|CERTIFICATE|\/run\/secrets/);
    expect(text).not.toContain(join(ours.data, ".."));
  });
});
