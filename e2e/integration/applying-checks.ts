import { beforeAll, expect, test } from "vitest";
import { READ_PREFIXES } from "../../server/engine/patch/fit";
import { PLACED, RESTORED_CRS } from "../../server/engine/patch/fit-hunks";
import { getPredictionDetail } from "../../server/grade/submissions/detail";
import { commit, type Files, git, newRepository, patchOf, temporaryFile } from "../support/repositories";
import { type Installation, predictionsFile } from "./installation";

const ID = "local__stamped-7";
const MEMORY = "harness/memory.py";
const VERSION = "harness/_version.py";
const STAMP = "harness/stamp.py";

// Installing it makes one file and changes another, and git ignores neither.
const SETUP = `from pathlib import Path
from setuptools import setup

Path("${VERSION}").write_text('version = "1.0"\\n')
stamp = Path("${STAMP}")
stamp.write_text(stamp.read_text().replace("never", "today"))
setup(name="harness", version="1.0", packages=["harness"])
`;

const TESTS = `from harness._version import version
from harness.memory import last


def test_has_the_version_that_was_installed():
    assert version == "1.0"
`;

const memory = (guard = "") =>
  `def last(messages):\n${guard}    return messages[-1]\n\n\ndef first(messages):\n    return messages[0]\n`.replaceAll(
    "\n",
    "\r\n",
  );
const FIX = { [MEMORY]: memory("    if len(messages) == 0:\n        return None\n") };
const BUILT = {
  [VERSION]: 'version = "1.0"\n',
  [STAMP]: 'built = "today"\n',
  "harness.egg-info/PKG-INFO": "Name: harness\n",
};

/** Grades patches in the forms that tools give them, on a project whose install writes into the workspace. */
export function checkApplying(app: Installation): void {
  const path = newRepository("stamped", {
    "setup.py": SETUP,
    "harness/__init__.py": "",
    [STAMP]: 'built = "never"\n',
    [MEMORY]: memory(),
    "tests/test_memory.py": TESTS,
  });
  const own = commit(path, "Fix it in another way", FIX);
  const diff = (...flags: string[]) => git(path, "diff", ...flags, `${own}^`, own);
  git(path, "reset", "--quiet", "--hard", "HEAD^");
  const fix = commit(path, "Accept an empty history (#7)", {
    [MEMORY]: memory("    if not messages:\n        return None\n"),
    "tests/test_memory.py": `${TESTS}\n\ndef test_empty():\n    assert last([]) is None\n`,
  });
  const changing = (files: Files) => patchOf(path, `${fix}^`, files);
  const editing = (file: string, from: string) => `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-${from}\n+edited = 1\n`;

  beforeAll(async () => {
    const issueFile = temporaryFile("issue.md", "# An empty history crashes\n\nIndexError: list index out of range\n");
    await app.verifyAndApprove({ path, fix, issueFile });
    await app.run("release", "v1");
  });

  test.for([
    { that: "only inserts, with no context", patch: diff("-U0"), repairs: [PLACED] },
    { that: "has no prefixes", patch: diff("--no-prefix"), repairs: [READ_PREFIXES] },
    { that: "lost its CRs", patch: diff().replaceAll("\r", ""), repairs: [RESTORED_CRS] },
    {
      that: "holds all that the install wrote",
      patch: changing({ ...FIX, ...BUILT }),
      set_aside: ["harness.egg-info/PKG-INFO", VERSION],
    },
    {
      that: "holds what another install wrote",
      patch: changing({ ...FIX, [VERSION]: 'version = "1.1.dev0"\n', [STAMP]: 'built = "yesterday"\n' }),
      set_aside: [VERSION],
    },
    {
      that: "changes what another install wrote",
      patch: diff() + editing(VERSION, 'version = "0.9"'),
      set_aside: [VERSION],
    },
    { that: "changes a file as the install left it", patch: diff() + editing(STAMP, 'built = "today"') },
    {
      that: "holds what the install wrote, and doesn't match the code",
      patch: changing({ ...FIX, ...BUILT }).replace("messages[-1]", "messages[-2]"),
      state: "did_not_apply",
    },
    { that: "inserts past the end", patch: diff("-U0").replace("@@ -1,0", "@@ -99,0"), state: "did_not_apply" },
  ])("a patch that $that", async ({ that, patch, ...expected }) => {
    const { json } = await app.run(
      "evaluate",
      predictionsFile({ [ID]: patch }),
      "--release",
      "v1",
      "--name",
      that.replace(/\W+/g, "-"),
    );
    const prediction = getPredictionDetail(app.open().context, json.results[0].prediction_id);
    expect(prediction, prediction.reason).toMatchObject({ state: "resolved", repairs: [], ...expected });
    expect(prediction.localisation.file.located).toBe(true);
  });
}
