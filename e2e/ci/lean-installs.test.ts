import { expect, test } from "vitest";
import { getTimeline } from "../../server/reproduce/rounds/attempts";
import { getInstance } from "../../server/review/instances/read";
import { Installation, LOCAL } from "../integration/installation";
import { verified } from "../integration/javascript-checks";
import { temporaryFolder } from "../support/cli";
import { missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { BUGGY, bugRepository, FIXED, json } from "../support/javascript";
import { type Files, temporaryFile } from "../support/repositories";

const ISSUE = "# Trimming the history drops the system prompt\n\nThe agent forgets its instructions.\n";
const KEEPS_PROMPT = 'def test_keeps_the_prompt():\n    assert trim(["system", "a"]) == ["system", "a"]\n';
const GONE = `git+file://${temporaryFolder()}/gone.git`;

/** Its development requirements hold a linter, which only `lint()` uses, and a repository that can't be fetched. */
function pythonBug(name: string, tests: string) {
  const source = (kept: string): string =>
    `def trim(messages):\n    return ${kept}\n\n\ndef lint():\n    import pyflakes\n`;
  const buggy: Files = {
    "requirements-dev.txt": "pyflakes\nidna\n",
    "pyproject.toml": `[dependency-groups]\ndev = ["helper @ ${GONE}"]\n`,
    "harness.py": source("messages[-1:]"),
  };
  const fixed = {
    "harness.py": source("messages[:1] + messages[-1:]"),
    "test_trim.py": `from harness import lint, trim\n\n\n${tests}`,
  };
  return { ...bugRepository(name, buggy, fixed), issueFile: temporaryFile("issue.md", ISSUE) };
}

async function reproduced(installation: Installation, bug: ReturnType<typeof pythonBug>) {
  const { json: result } = await installation.reproduce(bug);
  expect(result, JSON.stringify(result)).toMatchObject({ state: "verified" });
  const { context } = installation.open();
  const [{ id }] = (await installation.run("list", "candidates")).json;
  const rounds = getTimeline(context, id).attempts.at(-1).rounds;
  return {
    FAIL_TO_PASS: result.FAIL_TO_PASS,
    outcomes: rounds.map(({ outcome }) => outcome),
    log: context.blobs.readText(getInstance(context, bug.id).verification.build.log_blob),
  };
}

test("tests that use neither a linter nor a git dependency get neither", async (context) => {
  skipIfMissing(context, missingPython());
  const { outcomes, log } = await reproduced(new Installation(LOCAL), pythonBug("lean", KEEPS_PROMPT));
  expect(outcomes).toEqual(["verified"]);
  expect(log).toContain("+ idna==");
  expect(log).not.toContain("+ pyflakes==");
});

test("a test of the fix that needs what was left out gets the full install, and keeps it", async (context) => {
  skipIfMissing(context, missingPython());
  const alsoLints = KEEPS_PROMPT.replace("keeps_the_prompt():", "lints():\n    lint()");
  const [installation, bug] = [new Installation(LOCAL), pythonBug("short", `${KEEPS_PROMPT}\n\n${alsoLints}`)];
  expect(await reproduced(installation, bug)).toMatchObject({
    outcomes: ["verified", "verified"],
    FAIL_TO_PASS: ["test_trim.py::test_keeps_the_prompt", "test_trim.py::test_lints"],
  });
  expect((await reproduced(installation, bug)).outcomes).toEqual(["verified"]);
});

test("a build that calls npx works, again with no network, and without an unused git dependency", async (context) => {
  skipIfMissing(context, missingEngine("node"));
  const manifest = json({
    main: "dist/index.js",
    // The fix's day had semver 7.6.0, which the project does not depend on.
    scripts: { build: "npx semver --help | grep 'SemVer 7.6.0' && mkdir dist && cp index.js dist" },
    devDependencies: { helper: GONE, ms: "2.1.3" },
  });
  const source =
    'require("ms");\nconst test = require("node:test");\ntest("reads nothing", () => require("..").readArguments(""));\n';
  const buggy = { "package.json": manifest, "index.js": BUGGY };
  const bug = bugRepository("npx", buggy, { "index.js": FIXED, "test/a.test.js": source });
  const { groups, recipe } = await verified(new Installation(WITH_ENGINE), bug);
  expect(recipe.rebuild_command).toContain("npm run build");
  expect(groups).toEqual({ "test/a.test.js > reads nothing": "fail_to_pass" });
});
