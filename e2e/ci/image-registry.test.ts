import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import type { EnvironmentSpec } from "../../server/engine/ports/sandbox";
import { loadConfig } from "../../server/platform/config";
import { eventually, Installation } from "../integration/installation";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { askEngine, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { letRest, specOf, taskWith } from "../support/environments";
import { temporaryFile } from "../support/repositories";

const [USER, PASSWORD] = ["lab", "registry-password"];
const PASSWORD_HASH = "$2b$04$51CeI1IL2MnH2RZNUrIlNOVu6Ih2JOX1cwIxvUzf61qVuRFMYVZwO";

beforeEach((context) => {
  const hasRegistry = ENGINE === "podman" && spawnSync("docker-registry", ["--version"]).status === 0;
  skipIfMissing(context, missingEngine("node") ?? (hasRegistry ? null : "needs Podman and Debian's docker-registry"));
});

/** A registry on loopback that asks for a password. */
async function startRegistry() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const host = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await once(probe.close(), "close");
  const settings = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: temporaryFolder() } },
    http: { addr: host },
    auth: { htpasswd: { realm: "tests", path: temporaryFile("htpasswd", `${USER}:${PASSWORD_HASH}\n`) } },
  };
  const child = spawn("docker-registry", ["serve", temporaryFile("config.yml", JSON.stringify(settings))], {
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  const stop = async () => void (child.kill() && (await exited));
  onTestFinished(stop);
  const get = async (path: string) =>
    (
      await fetch(`http://${host}/v2/${path}`, { headers: { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}` } })
    ).json();
  await eventually(() => get(""));

  const env = {
    BUGSMITH_IMAGE_REGISTRY: `${host}/lab`,
    CONTAINERS_REGISTRIES_CONF: temporaryFile(
      "registries.conf",
      `[[registry]]\nlocation = "${host}"\ninsecure = true\n`,
    ),
    REGISTRY_AUTH_FILE: temporaryFile("auth.json", "{}"),
  };
  const login = ["login", "--username", USER, "--password-stdin", host];
  const logIn = () =>
    expect(spawnSync(ENGINE, login, { env: { ...process.env, ...env }, input: PASSWORD }).status).toBe(0);
  return { env, get, stop, logIn };
}

async function worker(env: Record<string, string>) {
  const installation = new Installation({ ...WITH_ENGINE, ...env });
  const { sandboxes, housekeeping } = installation.open().ports;
  const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  async function collectAll() {
    letRest(installation.data);
    expect((await housekeeping.collectImages(0)).failed).toEqual([]);
  }
  onTestFinished(collectAll);
  async function build(spec: EnvironmentSpec) {
    const said: string[] = [];
    const environment = await sandbox.build(spec, taskWith({ log: (text) => said.push(text) }));
    return { ...environment, said: said.join("") };
  }
  return { sandbox, build, collectAll };
}

const stamping = () => specOf([`echo ${randomUUID()} && cat /proc/sys/kernel/random/uuid | tee /testbed/stamp`]);

test("what one worker builds, another pulls, and its record says so", async () => {
  const registry = await startRegistry();
  registry.logIn();
  const [first, second, spec] = [await worker(registry.env), await worker(registry.env), stamping()];
  const built = await first.build(spec);
  expect(built).toMatchObject({ reused: false, said: expect.stringMatching(/doesn't have it\..*Pushed it/s) });
  const id = askEngine("image", "inspect", "--format={{.Id}}", built.name).output;
  const stampIn = async ({ sandbox }: typeof first) =>
    (await sandbox.run(built, { script: "cat stamp", files: {}, timeoutSeconds: 60 }, taskWith())).log;
  const stamp = await stampIn(first);
  expect(built.log).toContain(stamp);

  // Both use one engine here, so it must lose the image to stand for another machine's.
  await first.collectAll();
  expect(askEngine("image", "inspect", id).ok).toBe(false);
  const pulled = await second.build({ ...spec, fetchWorkspace: () => Promise.reject(new Error("It was built.")) });
  expect(pulled).toMatchObject({ name: built.name, reused: true, log: expect.stringContaining(`It pulled ${id}`) });
  expect(await stampIn(second)).toBe(stamp);
  expect(await second.build(spec)).toEqual({ ...pulled, said: "" });

  for (const each of [spec, stamping()]) {
    const disposable = await second.build({ ...each, disposable: "from_scratch" });
    expect(disposable.said).not.toMatch(/registry/);
    await second.sandbox.discard(disposable);
  }
  expect(await registry.get("_catalog")).toEqual({ repositories: ["lab/bugsmith-env"] });
  expect(await registry.get("lab/bugsmith-env/tags/list")).toMatchObject({ tags: [built.name.split(":")[1]] });
  await second.collectAll();
  expect(askEngine("image", "inspect", id).ok).toBe(false);
});

test("a registry that turns the worker away, or is down, costs only a build", async () => {
  const registry = await startRegistry();
  const { build } = await worker(registry.env);
  const failing = (why: string) => ({
    reused: false,
    log: expect.not.stringContaining(why),
    said: expect.stringMatching(new RegExp(`the pull failed: [^\\n]*${why}.*the push failed: [^\\n]*${why}`, "s")),
  });
  expect(await build(stamping())).toMatchObject(failing("authentication required"));
  await registry.stop();
  expect(await build(stamping())).toMatchObject(failing("connection refused"));
});

test.each(["lab", "lab/images", "https://registry.example.org", "me:secret@registry.example.org", "-v.x", "a.org/Lab"])(
  "%s is refused as a registry",
  (BUGSMITH_IMAGE_REGISTRY) => {
    const options = { packageRoot: PACKAGE_ROOT, data: temporaryFolder(), env: { BUGSMITH_IMAGE_REGISTRY } };
    expect(() => loadConfig(options)).toThrow("must be a host with a dot or a port");
  },
);
