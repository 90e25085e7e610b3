import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rootCertificates } from "node:tls";
import { beforeEach, describe, expect, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { Installation, predictionsFile } from "../integration/installation";
import { temporaryFolder, type Variables } from "../support/cli";
import { missingDocker, skipIfMissing, WITH_DOCKER, WITH_ENGINE } from "../support/engine";
import { wrappedEngine } from "../support/engine-wrapper";
import { specOf, taskWith } from "../support/environments";
import { nodeBugRepository, temporaryFile, writeFiles } from "../support/repositories";

beforeEach((context) => skipIfMissing(context, missingDocker()));

const LEGACY = { ...WITH_DOCKER, DOCKER_BUILDKIT: "0" };
const BUILDKIT = { ...WITH_DOCKER, DOCKER_BUILDKIT: "1" };

async function open(settings: Variables) {
  const { sandboxes, housekeeping } = new Installation(settings).open().ports;
  const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const build = (...steps: string[]) => sandbox.build(specOf(steps), taskWith());
  async function printedBy(script: string, ...steps: string[]) {
    return (await sandbox.run(await build(...steps), { script, files: {}, timeoutSeconds: 60 }, taskWith())).log;
  }
  return { build, printedBy, housekeeping };
}

test("a bug goes from verification to the leaderboard", async () => {
  const manifest = { name: "harness", version: "1.0.0", type: "module", dependencies: { ms: "2.1.3" } };
  const bug = nodeBugRepository("on-docker", { buggy: { "package.json": JSON.stringify(manifest) } });
  const installation = new Installation(WITH_DOCKER);
  const { json: verified } = await installation.reproduce(bug);
  expect(verified).toMatchObject({ state: "verified", dockerfile_built: true, sandbox: "docker" });
  await installation.run("review", verified.instance_id, "approve", "--reported-failure", "yes");
  await installation.run("release", "v1");
  const predictions = predictionsFile({ [verified.instance_id]: bug.rightPatch });
  await installation.run("evaluate", predictions, "--release", "v1", "--name", "right");

  const { json: board } = await installation.run("leaderboard", "v1");
  expect(board).toHaveLength(3);
  expect(board).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: "right", resolved: 1, total: 1 }),
      expect.objectContaining({ control: "gold", resolved: 1 }),
      expect.objectContaining({ control: "empty", resolved: 0 }),
    ]),
  );
});

test("tests see the same host and variables as in Podman, and none of the client's proxies", async () => {
  const proxy = "http://user:secret-password@127.0.0.1:1";
  const proxies = { default: { httpProxy: proxy, httpsProxy: proxy, ftpProxy: proxy, allProxy: proxy, noProxy: "a" } };
  const DOCKER_CONFIG = writeFiles(temporaryFolder(), { "config.json": JSON.stringify({ proxies }) });
  const script = `node --eval 'dns.lookup(os.hostname(), (error, address) => console.log(os.hostname(), error ?? address))'
    env | grep -i proxy; grep -ls secret-passwor[d] /proc/[0-9]*/environ`;
  for (const settings of [{ ...WITH_DOCKER, DOCKER_CONFIG }, WITH_ENGINE]) {
    expect(await (await open(settings)).printedBy(script, "true")).toBe("sandbox 127.0.0.1\n");
  }
});

test("a run that ends with no room in the engine is strained, whatever its tests say", async () => {
  const small = wrappedEngine({ "run --interactive *": 'shift; real run --tmpfs=/testbed:size=4m "$@"' }, WITH_DOCKER);
  const sandbox = await new Installation(small).open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const environment = await sandbox.build(specOf(["true"]), taskWith());
  const notesOf = async (script: string) =>
    Object.keys((await sandbox.run(environment, { script, files: {}, timeoutSeconds: 60 }, taskWith())).outputs);
  expect(await notesOf("true")).not.toContain("strained");
  expect(await notesOf(`head -c ${5 * MEGABYTE} /dev/zero >big 2>/dev/null; true`)).toContain("strained");
});

describe("a CA bundle", () => {
  const mark = randomUUID();
  const key = `-----BEGIN PRIVATE KEY-----\n${randomUUID()}\n-----END PRIVATE KEY-----\n`;
  const withBundle = (settings: Variables) =>
    open({ ...settings, BUGSMITH_CA_BUNDLE: temporaryFile("bundle.pem", `# ${mark}\n${rootCertificates[0]}\n${key}`) });
  const step = `grep -c -e ${mark} -e "PRIVATE KEY" "$NODE_EXTRA_CA_CERTS" >/testbed/lent`;

  test("is lent as a secret where BuildKit is not the default", async () => {
    const { name, log } = await (await withBundle(WITH_DOCKER)).build(step);
    const history = execFileSync("docker", ["history", "--no-trunc", name], { env: WITH_DOCKER as NodeJS.ProcessEnv });
    expect(log).toMatch(/^#\d+ DONE/m);
    expect(String(history)).not.toContain("bugsmith-lent");
  });

  test("is lent without its private keys, and taken back, where there is no BuildKit", async () => {
    const script = `cat lent; grep -rls ${mark} /bugsmith* /run /tmp /testbed; env | grep CERT`;
    expect(await (await withBundle(LEGACY)).printedBy(script, step)).toBe("1\n");
  });
});

describe.each([
  ["BuildKit", BUILDKIT],
  ["Docker's legacy builder", LEGACY],
  ["Podman", WITH_ENGINE],
])("%s", (_builder, settings) => {
  test("gives the failing step's own error", async () => {
    const { build } = await open(settings);
    const steps = [`echo "warning: failed to tidy ${randomUUID()}"`, "printf 'error: no %s\\n' compiler; exit 1"];
    await expect(build(...steps)).rejects.toMatchObject({
      why: "build_failed",
      message: "The install failed, so no test ran: error: no compiler",
    });
  });

  test("stops a build at the limit of memory, and no sooner", async () => {
    const { build } = await open({ ...settings, BUGSMITH_MEMORY_MB: "256" });
    const holding = (megabytes: number, seconds: number) =>
      `node --eval 'held = Buffer.alloc(${megabytes * MEGABYTE}, 1); setTimeout(() => {}, ${seconds}000)' ${randomUUID()}`;
    await expect(build(holding(700, 5))).rejects.toMatchObject({
      why: "build_failed",
      message: expect.stringContaining("256 MB"),
    });
    expect(await build(holding(100, 1))).toMatchObject({ reused: false });
  });

  test.for([
    ["1024 processes", "1024", "for each in $(seq 1100); do sleep 20 & done; wait"],
    ["512 MB of disk", "128", "fallocate -l 1G /big; sleep 20 || true"],
  ])("stops a build at the limit of %s", async ([limit, BUGSMITH_MEMORY_MB, step]) => {
    const { build } = await open({ ...settings, BUGSMITH_MEMORY_MB });
    await expect(build(step)).rejects.toMatchObject({ message: expect.stringContaining(`limit of ${limit}`) });
  });
});

test("an image counts unpacked where `inspect` gives its packed size, as the containerd store does", async () => {
  const tenth = `real "$@" | sed -E 's/^(\\[[^,]+,[0-9]*[0-9])[0-9],/\\1,/'`;
  const { build, housekeeping } = await open(wrappedEngine({ "image inspect *": tenth }, WITH_DOCKER));
  await build(`head -c ${20 * MEGABYTE} /dev/zero >/${randomUUID()}`);
  const { keptBytes } = await housekeeping.collectImages(Number.POSITIVE_INFINITY);
  expect(keptBytes / MEGABYTE).toBeGreaterThan(18);
  expect(keptBytes / MEGABYTE).toBeLessThan(22);
});
