import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Installation, LOCAL } from "../integration/installation";
import { bugsmith, temporaryFolder } from "../support/cli";
import { startRegistry } from "../support/registry";
import type { Files } from "../support/repositories";
import {
  BUG_TEST,
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  newRepository,
  nodeBugRepository,
  PASSING_TESTS,
  temporaryFile,
  toolsSource,
  toolsTest,
} from "../support/repositories";
import { withParserAs } from "../support/rot";

const REMOTE = "https://example.test/acme/harness.git";
const bug = nodeBugRepository("clone");
git(bug.path, "remote", "add", "origin", REMOTE);
const bench = new Installation();
const [BUGGY, FIXED] = [BUGGY_FILES["src/tools.js"], FIXED_FILES["src/tools.js"]];
const importing = (path: string) => FIXED_FILES["test/tools.test.js"].replace("../src/tools.js", path);

/** A commit after the fix. */
function later(files: Files) {
  git(bug.path, "checkout", "--quiet", "--detach", bug.fix);
  return commit(bug.path, "Go on", files, "2024-06-01T12:00:00Z");
}
const guard = (ref: string, ...flags: string[]) => bench.run("guard", "--repo", bug.path, "--ref", ref, ...flags);

let exportFile: string;
beforeAll(async () => {
  await bench.verifyAndApprove(bug);
  await bench.run("release", "v1");
  exportFile = temporaryFile("v1.jsonl", (await bench.exported("v1")).text);
});

describe("from the data folder", () => {
  test("a commit that keeps the fix passes, and leaves no environment behind", async () => {
    const before = readdirSync(join(bench.data, "environments"));
    const ref = later({ "README.md": "Hello\n" });
    expect(await guard(ref, "--strict")).toMatchObject({
      status: 0,
      json: { state: "clear", repo: "acme/harness", commit: ref, results: [{ state: "still_fixed", notes: [] }] },
    });
    expect(readdirSync(join(bench.data, "environments"))).toEqual(before);
  });

  test("a bug that is back exits 1, though its test was gutted since", async () => {
    const gutted = toolsTest(PASSING_TESTS, 'test("runs a tool that is called with no arguments", () => {});');
    const ref = later({ "src/tools.js": BUGGY, "test/tools.test.js": gutted });
    const logs = join(temporaryFolder(), "logs");
    const { status, stdout } = await bugsmith(["guard", "--repo", bug.path, "--ref", ref, "--logs", logs], bench);
    expect(status).toBe(1);
    expect(stdout).toMatch(/BUG IS BACK: acme__harness-7.*Unexpected end of JSON input/s);
    expect(readFileSync(join(logs, "acme__harness-7-2-run.log"), "utf8")).toContain(bug.failure);
  });

  test("moved code is a test that no longer runs, which fails only a strict guard", async () => {
    const ref = later({ "src/tools.js": null, "src/run.js": FIXED, "test/tools.test.js": null });
    const results = [{ state: "no_longer_runs", cause: "cannot_load" }];
    expect(await guard(ref)).toMatchObject({ status: 0, json: { state: "incomplete", results } });
    expect(await guard(ref, "--strict")).toMatchObject({ status: 1, json: { state: "incomplete", passed: false } });
  });

  test.each([
    ["still_fixed", FIXED],
    ["bug_back", BUGGY],
  ])("where code and tests moved together, the commit's own tests say %s", async (state, source) => {
    const moved = { "lib/tools.js": source, "lib/test/tools.test.js": importing("../tools.js") };
    const { json } = await guard(later({ "src/tools.js": null, "test/tools.test.js": null, ...moved }));
    expect(json.results).toMatchObject([{ state, notes: [expect.stringContaining("commit's own copy")] }]);
  });

  test("a changed signature is not the bug", async () => {
    const ref = later({
      "src/tools.js": FIXED.replace("(tools, call)", "({ tools, call })"),
      "test/tools.test.js": null,
    });
    expect((await guard(ref)).json.results).toMatchObject([{ state: "no_longer_runs", cause: "changed_interface" }]);
  });

  test("it installs what the new commit needs, and could not run if nothing builds", async () => {
    const ref = later({
      "package.json": JSON.stringify({ type: "module", dependencies: { parser: "1.0.0" } }),
      "src/tools.js": `import { parse } from "parser";\n${toolsSource("parse(call.arguments)")}`,
    });
    const guardWith = (parser: string | null) =>
      withParserAs(parser, (env) => bench.with(env).run("guard", "--repo", bug.path, "--ref", ref));
    expect((await guardWith('exports.parse = (text) => JSON.parse(text || "{}");')).json.state).toBe("clear");
    const unbuilt = await guardWith(null);
    expect(unbuilt).toMatchObject({
      status: 1,
      json: { state: "could_not_run", results: [{ cause: "build_failed" }] },
    });
  });

  test("a fork must say whose bugs it wants, and a ref must exist", async () => {
    const fork = newRepository("fork", BUGGY_FILES);
    const inFork = (...flags: string[]) => bench.run("guard", "--repo", fork, "--ref", "main", ...flags);
    expect(await inFork()).toMatchObject({
      status: 2,
      json: { error: expect.stringMatching(/local\/fork.*acme\/harness/) },
    });
    expect((await inFork("--as", "Acme/Harness")).json.state).toBe("bug_back");
    expect(await guard("nowhere")).toMatchObject({ status: 2, json: { reason: expect.stringContaining("no commit") } });
  });

  test("a folder that is not there is named as the fault", async () => {
    expect(await bench.run("guard", "--repo", `${bug.path}-typo`, "--ref", "main")).toMatchObject({
      status: 2,
      json: { error: expect.stringContaining("There is no folder") },
    });
  });
});

describe("from an export, with an empty data folder", () => {
  const inCi = (repo: string, ref: string, from: string) =>
    new Installation().run("guard", "--repo", repo, "--ref", ref, "--from", from);

  test("by URL, it finds the released tests in the repository's history", async () => {
    const server = createServer((_request, response) => response.end(readFileSync(exportFile))).listen(0, "127.0.0.1");
    await once(server, "listening");
    const ref = later({ "src/tools.js": BUGGY, "test/tools.test.js": "// Gone.\n" });
    const { status, json } = await inCi(bug.path, ref, `http://127.0.0.1:${server.address().port}/v1.jsonl?key=secret`);
    server.close();
    expect([status, json.state]).toEqual([1, "bug_back"]);
    expect(JSON.stringify(json)).not.toContain("secret");
  });

  test("a shallow clone falls back on its own tests, and says so", async () => {
    later({ "README.md": "Hello\n" });
    commit(bug.path, "Break it", { "src/tools.js": BUGGY, "test/tools.test.js": toolsTest(BUG_TEST) });
    const shallow = temporaryFolder();
    git(shallow, "clone", "--quiet", "--depth=1", `file://${bug.path}`, ".");
    git(shallow, "remote", "set-url", "origin", REMOTE);
    const parquet = join(temporaryFolder(), "v1.parquet");
    await bench.run("export", "v1", "--format", "parquet", "--out", parquet);
    const { json } = await inCi(shallow, "HEAD", parquet);
    expect(json.results).toMatchObject([{ state: "bug_back", notes: [expect.stringContaining("whole history")] }]);
  });

  test("a download with no tests could not run, and another file is refused", async () => {
    const safe = temporaryFile("safe.jsonl", (await bench.exported("v1", "--agent-safe")).text);
    const results = [{ state: "skipped", cause: "no_tests" }];
    expect(await inCi(bug.path, "main", safe)).toMatchObject({ status: 1, json: { state: "could_not_run", results } });
    const foreign = temporaryFile("other.jsonl", '{"instance_id":"a","repo":"a/b","problem_statement":""}\n'.repeat(2));
    expect(await inCi(bug.path, "main", foreign)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("line 1 can't be used: it has no bugsmith column"),
    });
  });
});

test("an npm release's test is given that package's source, wherever it lies in the repository", async () => {
  const manifest = { name: "@acme/tools", type: "module", main: "src/tools.js", repository: REMOTE };
  const registry = await startRegistry(
    [BUGGY, FIXED].map((source, patch) => ({
      manifest: { ...manifest, version: `1.0.${patch}` },
      published: "2024-01-01T00:00:00Z",
      files: { "src/tools.js": source },
    })),
  );
  const published = new Installation({ ...LOCAL, ...registry.env });
  const given = temporaryFile("tools.test.mjs", toolsTest(BUG_TEST).replace("../src/tools.js", "@acme/tools"));
  const versions = ["--package", "npm:@acme/tools", "--buggy", "1.0.0", "--fixed", "1.0.1"];
  const { json } = await published.run("reproduce", ...versions, "--issue", bug.issueFile, "--test", given);
  await published.run("review", json.instance_id, "approve");
  await published.run("release", "v1");
  registry.close();

  const resultAt = async (ref: string) =>
    (await published.run("guard", "--repo", bug.path, "--ref", ref)).json.results[0];
  const holding = (source: string) =>
    later({ "tools/package.json": JSON.stringify(manifest), "tools/src/tools.js": source });
  expect(await resultAt(holding(FIXED))).toMatchObject({
    state: "still_fixed",
    notes: [expect.stringContaining("npm:@acme/tools")],
  });
  expect(await resultAt(holding(BUGGY))).toMatchObject({ state: "bug_back" });
  expect(await resultAt(bug.fix)).toMatchObject({ state: "skipped", cause: "no_package" });
});
