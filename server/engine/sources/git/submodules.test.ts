import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { taskWith } from "../../../../e2e/support/environments";
import { serveGit } from "../../../../e2e/support/github/git-http";
import { scratchGit } from "../../../../e2e/support/scratch-git";
import { sourceSteps } from "../../../release/rules/standalone/source-steps";
import { restoreStage } from "../../../release/stages/restore";
import { createCommits, createSources } from "../sources";
import { submoduleUrl } from "./submodule-places";

type Links = Record<string, [url: string, commit: string]>;

function repository() {
  const { folder, git, hold } = scratchGit();
  let head: string[] = [];
  function commit(files: Record<string, string>, links: Links = {}) {
    const entries = Object.entries(links);
    const declared = entries.map(([path, [url]]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`);
    hold({ ...files, ...(entries.length > 0 && { ".gitmodules": declared.join("") }) });
    for (const [path, [, pinned]] of entries) git(["update-index", "--add", "--cacheinfo", "160000", pinned, path]);
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
    const hash = git([...identity, "commit-tree", ...head, "-m", "A commit", git(["write-tree"]).trim()]).trim();
    git(["update-ref", "HEAD", hash]);
    head = ["-p", hash];
    return hash;
  }
  return { folder, git, commit };
}

/** Serves each folder as `acme/NAME.git`. Any other name asks for a login. */
async function host(folders: Record<string, string>) {
  const logins: string[] = [];
  const server = createServer((request, response) => {
    logins.push(atob(request.headers.authorization?.slice("Basic ".length) ?? ""));
    const folder = folders[/acme\/(\w+)\.git/.exec(request.url)?.[1]];
    if (folder) serveGit(folder, request, response);
    else response.writeHead(401, { "www-authenticate": 'Basic realm="all"' }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { urlOf: (name: string) => `http://127.0.0.1:${port}/acme/${name}.git`, logins };
}

async function fetched(repo: string, fix: string, env = {}) {
  const { folder, git } = scratchGit();
  const lines: string[] = [];
  const task = taskWith({ log: (text) => void lines.push(text) });
  return createSources({ ...process.env, ...env }).withFix(
    { kind: "git", repo, fix },
    task,
    async ({ source, history }) => {
      execFileSync("tar", ["-xzf", await history.archiveWorkspace()], { cwd: folder });
      const files = (await history.listFiles("before")).filter((path) => !path.endsWith(".gitmodules"));
      return {
        source,
        base_commit: history.baseCommit,
        files,
        changed: await history.changedPaths(),
        git,
        log: lines.join(""),
      };
    },
  );
}

/** Its fix moves `data` on, and `data` has a submodule of its own. */
async function hostedProject() {
  const [inner, data, project] = [repository(), repository(), repository()];
  const { urlOf } = await host({ inner: inner.folder, data: data.folder, project: project.folder });
  const links: Links = { inner: [urlOf("inner"), inner.commit({ "deep.txt": "deep" })] };
  data.commit({ "reply.txt": "an earlier reply" }, links);
  const pinned = data.commit({ "reply.txt": "the pinned reply" }, links);
  const moved = data.commit({ "reply.txt": "a later reply" }, links);
  const buggy = project.commit({ "a.js": "1" }, { "vendor/data": ["../data.git", pinned] });
  const fix = project.commit({ "a.js": "2" }, { "vendor/data": ["../data.git", moved] });
  return { url: urlOf("project"), buggy, ...(await fetched(urlOf("project"), fix)) };
}

it("a workspace has its submodules as they were pinned, and nothing else of their history", async () => {
  const { files, changed, git } = await hostedProject();
  expect(files).toEqual(["a.js", "vendor/data/inner/deep.txt", "vendor/data/reply.txt"]);
  expect(changed).toEqual(["a.js", "vendor/data/reply.txt"]);
  expect(git(["status", "--short"])).toBe("");
  const objects = git(["cat-file", "--batch-all-objects", "--batch"]);
  expect(objects.match(/\w+ reply\b(?!\.)/g)).toEqual(["pinned reply"]);
  expect(objects.match(/ commit \d+$/gm)).toHaveLength(1);
});

it("an exported build and another installation make the same commit, and an older version keeps its own", async () => {
  const { url, buggy, source, base_commit } = await hostedProject();
  const fetchStep = sourceSteps({ source, base_commit }, () => null).find((step) => step.startsWith("RUN "));
  const cwd = join(scratchGit().folder, "source");
  mkdirSync(cwd);
  const { stdout } = await promisify(execFile)("sh", ["-c", fetchStep.slice("RUN ".length)], { cwd });
  expect(stdout.trim()).toBe(base_commit);

  const ports = { commits: createCommits(process.env), blobs: { readText: () => "-", putFile: async () => "kept" } };
  const older = { source: { kind: "git", url }, base_commit: buggy };
  const members = [{ source, base_commit }, older].map((content) => ({ content }));
  expect(base_commit).not.toBe(buggy);
  expect(await restoreStage.run(members, ports, taskWith())).toMatchObject({
    workspaces: { length: 2 },
    failure: null,
  });
  const guarded = await ports.commits.withCommit(url, buggy, taskWith(), async (commit) => commit);
  expect(guarded).toMatchObject({ hash: buggy, history: { baseCommit: base_commit } });
});

it("a clone gives the submodules that it has checked out, and no other folder of this machine", async () => {
  const [own, other, project] = [repository(), repository(), repository()];
  const secret = other.commit({ "secret.txt": "secret" });
  const links: Links = {
    own: [own.folder, own.commit({ "own.txt": "own" })],
    whole: [other.folder, secret],
    file: [`file://${other.folder}`, secret],
    relative: [`../${other.folder.split("/").at(-1)}`, secret],
    linked: [other.folder, secret],
  };
  project.commit({ "a.js": "1" }, links);
  const fix = project.commit({ "a.js": "2" }, links);
  project.git(["clone", "--quiet", own.folder, "own"]);
  symlinkSync(other.folder, join(project.folder, "linked"));

  const { files, log, source } = await fetched(project.folder, fix);
  expect(files).toEqual(["a.js", "file", "linked", "own/own.txt", "relative", "whole"]);
  expect(log.match(/stays empty/g)).toHaveLength(4);
  expect(source.upstream.submodules).toMatchObject([{ path: "own", url: null }]);
});

it("a submodule gets no credential, and reaches no other host that is not public", async () => {
  const [data, project] = [repository(), repository()];
  const pinned = data.commit({ "reply.txt": "reply" });
  const [home, inside] = [await host({ project: project.folder }), await host({ data: data.folder })];
  const links: Links = { locked: ["../locked.git", pinned], inside: [inside.urlOf("data"), pinned] };
  const buggy = project.commit({ "a.js": "1" }, links);
  const fix = project.commit({ "a.js": "2" }, links);
  const settings = join(data.folder, "gitconfig");
  writeFileSync(settings, '[credential]\nhelper = "!echo username=me; echo password=secret; :"\n');

  const { base_commit, log } = await fetched(home.urlOf("project"), fix, { GIT_CONFIG_GLOBAL: settings });
  expect(base_commit).toBe(buggy);
  expect(log).toContain("is not a public address");
  expect(inside.logins).toEqual([]);
  expect(new Set(home.logins)).toEqual(new Set(["", "anonymous:none"]));
});

it.each([
  ["../data.git", "https://example.test/acme/data.git"],
  ["git@example.test:other/data.git", "https://example.test/other/data.git"],
  ["git://example.test/other/data", "https://example.test/other/data"],
  ["https://me:token@example.test/other/data", null],
  ["ext::sh -c true", null],
  ["--upload-pack=true", null],
])("the address %s is fetched as %s", (written, url) => {
  expect(submoduleUrl(written, "git@example.test:acme/agent.git")).toBe(url);
});
