import { readdirSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { renderDockerfile } from "../../server/engine/languages/dockerfile";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import { eventually, Installation, isRunning, LOCAL } from "../integration/installation";
import { temporaryFolder, type Variables } from "../support/cli";
import { askEngine, containersOf, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { wrappedEngine } from "../support/engine-wrapper";
import { git, nodeBugRepository, temporaryFile } from "../support/repositories";

const SECRET = { GITHUB_TOKEN: "secret-token", HTTPS_PROXY: "http://user:secret-password@127.0.0.1:1" };
const MARK_BUILD = "echo 'built here' | tee built.txt";

const taskOf = (overrides = {}) => ({ signal: new AbortController().signal, log() {}, step() {}, ...overrides });

async function openSandbox(name: string, env: Variables, buildStep = MARK_BUILD) {
  const bug = nodeBugRepository(name);
  git(bug.path, "tag", "fixed");
  const installation = new Installation(env);
  const { ports } = installation.open();
  const request = bugRequestSchema.parse({ source: { kind: "git", repo: bug.path, fix: bug.fix }, issue: bug.issue });
  const { content, workspace_blob } = (await assemble({ request, written: null }, ports, taskOf())).draft;
  const sandbox = await ports.sandboxes.pick(content.recipe.toolchain, false);

  const build = (run: string) => {
    const recipe = { ...content.recipe, steps: [{ why: "A step.", run }] };
    const fetchWorkspace = (path: string) => ports.blobs.copyTo(workspace_blob, path);
    const spec = { recipe, dockerfile: renderDockerfile(recipe), baseCommit: content.base_commit, fetchWorkspace };
    return sandbox.build(spec, taskOf());
  };
  const environment = await build(buildStep);
  const run = (script: string, { files = {}, timeoutSeconds = 120, task = {}, settings = {} } = {}) =>
    installation
      .with({ ...env, ...settings })
      .open()
      .ports.sandboxes.pick(content.recipe.toolchain, false)
      .then((each) => each.run(environment, { script, files, timeoutSeconds }, taskOf(task)));
  return { bug, data: installation.data, environment, build, run };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

describe.each([
  { kind: "local", env: LOCAL, missing: null },
  { kind: ENGINE, env: WITH_ENGINE, missing: missingEngine("node") },
])("the $kind sandbox", ({ kind, env, missing }) => {
  let box: Awaited<ReturnType<typeof openSandbox>>;
  beforeAll(async () => {
    if (!missing) box = await openSandbox("conformance", env);
  });
  beforeEach((context) => skipIfMissing(context, missing));

  const START_A_CHILD = 'sleep 600 & echo "child $!"';
  async function expectNothingRunning(log: string) {
    if (kind === "local") await eventually(() => expect(isRunning(Number(/child (\d+)/.exec(log)?.[1]))).toBe(false));
    else expect(containersOf(box.environment.name)).toEqual([]);
  }

  test("takes files in, and gives back the log and the files left in out", async () => {
    const script = "cat built.txt; echo complaint >&2; cp ../io/note ../io/out/copy; exit 3";
    expect(await box.run(script, { files: { note: "naïve\r\n" } })).toMatchObject({
      ending: "finished",
      log: "built here\ncomplaint\n",
      outputs: { copy: "naïve\r\n" },
    });
  });

  test("gives every run a fresh workspace", async () => {
    await box.run('rm -r src built.txt; touch stray "$HOME/stray"');
    const { log } = await box.run('ls; [ -e "$HOME/stray" ] || echo clean');
    expect(log).toBe("built.txt\npackage.json\nsrc\ntest\nclean\n");
  });

  test("reuses a build with its log, and builds anew when the recipe changes", async () => {
    expect(box.environment).toMatchObject({ reused: false, log: expect.stringMatching(/^(#.* )?built here$/m) });
    expect(await box.build(MARK_BUILD)).toEqual({ ...box.environment, reused: true });
    expect(await box.build("true")).toMatchObject({ reused: false });
  });

  test("keeps nothing of a failed build", async () => {
    const before = readdirSync(join(box.data, "environments"));
    await expect(box.build("printf 'error: no %s\\n' compiler; exit 1")).rejects.toMatchObject({
      why: "build_failed",
      message: expect.stringContaining("error: no compiler"),
    });
    expect(readdirSync(join(box.data, "environments"))).toEqual(before);
  });

  test("stops a run at its time limit", async () => {
    const { ending, log } = await box.run(`trap '' TERM; ${START_A_CHILD}; wait`, { timeoutSeconds: 3 });
    expect(ending).toBe("timed_out");
    await expectNothingRunning(log);
  });

  test("stops a run at its output limit", async () => {
    const { ending, log } = await box.run(`${START_A_CHILD}; yes`);
    expect(ending).toBe("too_much_output");
    expect(log.length).toBeLessThanOrEqual(8 * 1024 * 1024);
    await expectNothingRunning(log);
  });

  test("stops a run that is cancelled", async () => {
    const controller = new AbortController();
    let printed = "";
    const log = (text: string) => {
      printed += text;
      if (/child \d+\n/.test(printed)) controller.abort();
    };
    const run = box.run(`${START_A_CHILD}; wait`, { task: { signal: controller.signal, log } });
    await expect(run).rejects.toMatchObject({ name: "AbortError" });
    await expectNothingRunning(printed);
  });

  test("takes a test that signals its own process group for a finished run, not a broken sandbox", async () => {
    // Locally the group holds the wrapper too, which no signal but KILL ends.
    expect(await box.run(`echo before; kill -${kind === "local" ? "TERM" : "KILL"} 0`)).toMatchObject({
      ending: "finished",
      log: expect.stringContaining("before"),
    });
  });

  test("could not run when it is killed from outside", async () => {
    const log = (text: string) => {
      const wrapper = /parent (\d+)/.exec(text)?.[1];
      if (!wrapper) return;
      if (kind === "local") process.kill(Number(wrapper), "SIGKILL");
      else askEngine("kill", ...containersOf(box.environment.name));
    };
    const run = box.run('echo "parent $PPID"; sleep 600', { task: { log } });
    await expect(run).rejects.toMatchObject({ why: "engine_down" });
  });

  test("hides the machine's environment", async () => {
    const { log } = await box.run("env", { settings: SECRET });
    expect(log).toContain("TZ=UTC\n");
    expect(log).not.toMatch(/secret-|BUGSMITH_/);
  });

  test("leaves no process and no file behind", async () => {
    const folder = temporaryFolder();
    vi.stubEnv("TMPDIR", folder);
    const { ending, log } = await box.run(`mkdir -p locked/in && chmod 0 locked; ${START_A_CHILD}`);
    expect(ending).toBe("finished");
    expect(readdirSync(folder)).toEqual([]);
    await expectNothingRunning(log);
  });

  test("holds one commit, and the fix can't be read even by its hash", async () => {
    const fixedSource = git(box.bug.path, "rev-parse", `${box.bug.fix}:src/tools.js`).trim();
    const { log } = await box.run(`
      git log --all --reflog --format=%s
      for hash in ${box.bug.fix} ${fixedSource}; do git cat-file -e $hash 2>/dev/null || echo unreadable; done
      git tag; git remote; grep -rl ${box.bug.fix} .git`);
    expect(log).toBe("Start conformance\nunreadable\nunreadable\n");
  });
});

describe("a container", () => {
  const missing = missingEngine("node");
  let box: Awaited<ReturnType<typeof openSandbox>>;
  beforeAll(async () => {
    if (!missing) box = await openSandbox("isolation", WITH_ENGINE);
  });
  beforeEach((context) => skipIfMissing(context, missing));

  test("has no network but its own loopback", async () => {
    const { log } = await box.run("node --print 'Object.keys(os.networkInterfaces()).join()'");
    expect(log).toBe("lo\n");
  });

  test("has a fixed name, which resolves", async () => {
    const script = "dns.lookup(os.hostname(), (error, address) => console.log(os.hostname(), error ?? address))";
    expect((await box.run(`node --eval '${script}'`)).log).toBe("sandbox 127.0.0.1\n");
  });

  test("is not charged for the time that its engine takes to start it and to clear up", async () => {
    const settings = wrappedEngine({ "run *": 'sleep 2.5; real "$@"; sleep 2.5' });
    const execution = await box.run("echo kept >../io/out/report", { timeoutSeconds: 2, settings });
    expect(execution).toMatchObject({ ending: "finished", outputs: { report: "kept\n" } });
  });

  test.each([
    ["start", "echo stuck >&2; sleep 600"],
    ["finish", 'real "$@"; sleep 0.2; echo stuck >&2; sleep 600'],
  ])("could not run when its engine takes too long to %s it", async (verb, script) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const log = (text: string) => text.includes("stuck") && vi.advanceTimersByTime(300_000);
    await expect(
      box.run("true", { task: { log }, settings: wrappedEngine({ "run *": script }) }),
    ).rejects.toMatchObject({
      why: "engine_down",
      message: expect.stringContaining(`to ${verb} `),
    });
  });

  test.each([
    ["is killed", 'real "$@"; kill -KILL $$'],
    ["gives up without an error", 'real "$@" | head -c 2000'],
  ])("could not run when the engine's client %s", async (_how, script) => {
    const run = box.run("true", { settings: wrappedEngine({ "run *": script }) });
    await expect(run).rejects.toMatchObject({ why: "engine_down" });
  });

  test("has no capabilities, and can gain none", async () => {
    const { log } = await box.run("grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status");
    expect(log).toBe("CapEff:\t0000000000000000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\n");
  });

  test("is stopped at its memory limit, and leaves no note of that in the current folder", async () => {
    const settings = { BUGSMITH_MEMORY_MB: "128" };
    const { ending } = await box.run("node --eval 'Buffer.alloc(512 * 1024 * 1024, 1)'", { settings });
    expect(ending).toBe("out_of_memory");
    expect(readdirSync(".")).not.toContain("oom");
  });

  test("has the CA bundle while it is built, and not afterwards", async () => {
    const bundle = temporaryFile("bundle.pem", `# the company proxy\n${rootCertificates[0]}\n`);
    const step = 'grep -c "the company [p]roxy" "$NODE_EXTRA_CA_CERTS" > lent.txt';
    const proxied = await openSandbox("proxied", { ...WITH_ENGINE, BUGSMITH_CA_BUNDLE: bundle }, step);
    const { log } = await proxied.run(`
      cat lent.txt
      grep -rls "the company [p]roxy" /run /tmp /var/tmp /etc /root /testbed
      env | grep -E 'CERT|CAINFO'`);
    expect(log).toBe("1\n");
  });
});
