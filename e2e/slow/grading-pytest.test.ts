import { expect, test } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { Installation, predictionsFile } from "../integration/installation";
import { missingPython, skipIfMissing } from "../support/engine";
import { type Files, git, patchOf, pythonBugRepository } from "../support/repositories";

const PASS_EVERYTHING = `import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    return True
`;

test("a patch can't steer pytest with files of its own, and a real fix that brings some still resolves", async (context) => {
  skipIfMissing(context, missingPython());
  const bug = pythonBugRepository("steered");
  const installation = new Installation();
  await installation.verifyAndApprove(bug);
  await installation.run("release", "v1");

  async function grade(files: Files) {
    const file = predictionsFile({ "local__steered-7": patchOf(bug.path, `${bug.fix}^`, files) });
    const { json } = await installation.run("evaluate", file, "--release", "v1", "--name", "patches");
    const { state, set_aside } = getPrediction(installation.open().context, json.results[0].prediction_id);
    return { state, set_aside };
  }

  expect(await grade({ "conftest.py": PASS_EVERYTHING, "tests/conftest.py": PASS_EVERYTHING })).toEqual({
    state: "tests_failed",
    set_aside: ["conftest.py", "tests/conftest.py"],
  });
  expect(await grade({ "hook.py": PASS_EVERYTHING, "pytest.ini": "[pytest]\naddopts = -p hook\n" })).toEqual({
    state: "tests_failed",
    set_aside: ["pytest.ini"],
  });

  const fixed = git(bug.path, "show", `${bug.fix}:src/harness/memory.py`);
  expect(await grade({ "src/harness/memory.py": fixed, "pytest.py": "raise SystemExit(1)\n" })).toEqual({
    state: "resolved",
    set_aside: ["pytest.py"],
  });
});
