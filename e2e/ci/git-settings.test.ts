import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { extract } from "tar";
import { expect, test } from "vitest";
import { createSources } from "../../server/engine/sources/sources";
import { Installation, LOCAL, predictionsFile } from "../integration/installation";
import { temporaryFolder, type Variables } from "../support/cli";
import {
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  nodeBugRepository,
  patchOf,
  toolsSource,
  writeFiles,
} from "../support/repositories";

const bug = nodeBugRepository("harness", {
  buggy: { "café.txt": "needle 1\nneedle 2\nneedle 3\nneedle 4\n", "z.txt": "a needle\n" },
  fixed: { "café.txt": "mended\n" },
});
const bare = join(temporaryFolder(), "mirror.git");
git(bug.path, "clone", "--quiet", "--bare", ".", bare);
git(bare, "config", "remote.origin.url", "https://git.invalid/acme/harness.git");

function programs(scripts: Record<string, string>): string {
  const folder = writeFiles(temporaryFolder(), scripts);
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

const REFUSES = "#!/bin/sh\nexit 1\n";
const hooks = programs({ "reference-transaction": REFUSES, "post-checkout": REFUSES });
const withConfig = (text: string): Variables => ({ HOME: writeFiles(temporaryFolder(), { ".gitconfig": text }) });
const AWKWARD = withConfig(`
[core]
  autocrlf = true
  quotePath = false
  hooksPath = ${hooks}
[diff]
  noprefix = true
  external = false
[commit]
  gpgSign = true
[init]
  templateDir = ${hooks}
  defaultObjectFormat = sha256
  defaultRefFormat = reftable
[safe]
  bareRepository = explicit
`);

const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
const olderGit = programs({
  git: `#!/bin/sh
case "$*" in *grep*--max-count*) echo "error: unknown option" >&2; exit 129;; esac
exec ${realGit} "$@"\n`,
});

function fetched(env: Variables, repo = bare) {
  const task = { signal: new AbortController().signal, log() {}, step() {} };
  const sources = createSources({ PATH: process.env.PATH, ...env });
  return sources.withFix({ kind: "git", repo, fix: "main" }, task, async ({ history, repo: name }) => {
    const cwd = temporaryFolder();
    await extract({ file: await history.archiveWorkspace(), cwd });
    return {
      name,
      diff: await history.diff(await history.changedPaths()),
      hits: [await history.search("needle", 10), await history.search("needle", 2), await history.search("hay", 2)],
      workspace: ["café.txt", ".git/config", ".git/refs/heads/main"].map(
        (path) => existsSync(join(cwd, path)) && readFileSync(join(cwd, path), "utf8"),
      ),
    };
  });
}
const usual = await fetched({});

test("a search gives three lines a file, under their real names", () => {
  const lines = ["café.txt:1:needle 1", "café.txt:2:needle 2", "café.txt:3:needle 3", "z.txt:1:a needle"];
  expect(usual.hits).toEqual([lines, lines.slice(0, 2), []]);
});

test.each<[string, Variables]>([
  ["a git whose grep has no --max-count", { PATH: [olderGit, process.env.PATH].join(delimiter) }],
  ["SHA-256 and reftables as defaults", { GIT_DEFAULT_HASH: "sha256", GIT_DEFAULT_REF_FORMAT: "reftable" }],
  ["safe.bareRepository=explicit", withConfig("[safe]\nbareRepository = explicit\n")],
  ["hooks, line ends and diff settings", AWKWARD],
  ["a setting in a variable", { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "diff.noprefix", GIT_CONFIG_VALUE_0: "true" }],
  ["other variables", { GIT_DIFF_OPTS: "-u0", GIT_ICASE_PATHSPECS: "1", GIT_OBJECT_DIRECTORY: temporaryFolder() }],
])("a fix is the same with %s", async (_what, env) => {
  expect(await fetched(env)).toEqual(usual);
});

test("the settings that lead to a repository still apply, from a file or a variable", async () => {
  const env = {
    ...withConfig(`[url "${bare}"]\ninsteadOf = file:///by-file/harness\n`),
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${bare}.insteadOf`,
    GIT_CONFIG_VALUE_0: "file:///by-variable/harness",
  };
  for (const way of ["file", "variable"]) {
    expect((await fetched(env, `file:///by-${way}/harness`)).diff).toBe(usual.diff);
  }
});

test("under those settings, a bug of a SHA-256 repository is verified, released, graded and guarded", async () => {
  const path = temporaryFolder();
  git(path, "init", "--quiet", "--object-format=sha256", "--initial-branch=main");
  commit(path, "Start", BUGGY_FILES);
  const patch = patchOf(path, "HEAD", { "src/tools.js": toolsSource('JSON.parse(call.arguments || "{ }")') });
  const fix = commit(path, "Accept no arguments", FIXED_FILES);

  const installation = new Installation({ ...LOCAL, ...AWKWARD, GIT_DEFAULT_HASH: "sha256" });
  const { json } = await installation.reproduce({ ...bug, path, fix }, "--failure", bug.failure);
  expect(json.state, json.reason).toBe("verified");
  expect((await installation.run("review", json.instance_id, "approve")).json).toMatchObject({ state: "approved" });
  expect((await installation.run("release", "v1")).json).toMatchObject({ instances: 1 });
  const predictions = predictionsFile({ [json.instance_id]: patch });
  const report = await installation.run("evaluate", predictions, "--release=v1", "--name=mine");
  expect(report.json.resolved_ids, report.stdout).toEqual([json.instance_id]);
  expect((await installation.run("guard", `--repo=${path}`, "--ref=main")).status).toBe(0);
});
