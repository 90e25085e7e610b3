import { randomUUID } from "node:crypto";
import { create as createTar } from "tar";
import { describe, expect, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base";
import { DEFAULT_TOOLCHAINS, renderDockerfile } from "../../server/engine/languages";
import { Installation } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import { missingDocker, missingEngine, skipIfMissing, WITH_DOCKER, WITH_ENGINE } from "../support/engine";
import { letRest, taskWith } from "../support/environments";
import { writeFiles } from "../support/repositories";

const LARGE_MB = 20;
const START = `mkdir /env && cd /env && head -c ${LARGE_MB * MEGABYTE} /dev/zero >large`;

// Between them, each way in which two installs can differ.
const EARLIER = `${START}
echo a >changed; echo a >gone; echo a >mode; ln -s a link; mkdir -p was-folder/in both; echo a >was-file
echo a >'both/-a b
c'; ln -s both was-link; echo a >/testbed/installed`;
const LATER = `${START}
echo b >changed; echo a >new; echo a >mode; chmod +x mode; ln -s b//c link; echo a >was-folder; mkdir -p was-file/in both
echo b >'both/-a b
c'; mkdir was-link empty; echo a >was-link/file; ln was-link/file hard`;

const LISTING = String.raw`cd /; find env testbed -printf '%p %y %m %l\n' | sort; find env testbed -type f -exec cksum {} + | sort`;

async function open(settings) {
  const installation = new Installation(settings);
  const { sandboxes, housekeeping } = installation.open().ports;
  const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const unique = randomUUID();

  /** A commit whose dependencies this script installs. */
  async function build(install: string, more = {}, own = "true") {
    const steps = [
      { why: "Dependencies.", run: "sh install.sh", needs: ["install.sh"] },
      { why: "The project.", run: own },
    ];
    const recipe = { toolchain: DEFAULT_TOOLCHAINS.node, steps };
    const cwd = writeFiles(temporaryFolder(), { "install.sh": `# ${unique}\n${install}\n`, "code.js": own });
    const fetchWorkspace = (file: string) => createTar({ file, cwd, gzip: true }, ["."]);
    const dockerfile = renderDockerfile(recipe);
    const spec = {
      recipe,
      dockerfile,
      repo: `local/${unique}`,
      baseCommit: randomUUID(),
      fixedAt: "2024-03-01",
      fetchWorkspace,
      ...more,
    };
    let printed = "";
    const environment = await sandbox.build(spec, taskWith({ log: (text) => (printed += text) }));
    const print = async (script: string) =>
      (await sandbox.run(environment, { script, files: {}, timeoutSeconds: 60 }, taskWith())).log;
    return { environment, printed, print };
  }
  async function keptMb() {
    const { keptBytes, failed } = await housekeeping.collectImages(Number.POSITIVE_INFINITY);
    expect(failed).toEqual([]);
    return keptBytes / MEGABYTE;
  }
  return { installation, sandbox, housekeeping, build, keptMb };
}

describe.for([
  { engine: "the engine", settings: WITH_ENGINE, missing: () => missingEngine("node") },
  { engine: "BuildKit", settings: { ...WITH_DOCKER, DOCKER_BUILDKIT: "1" }, missing: missingDocker },
])("in $engine", ({ settings, missing }) => {
  test("commits share an install, and a changed one adds only what differs", async (context) => {
    skipIfMissing(context, missing());
    const { installation, sandbox, housekeeping, build, keptMb } = await open(settings);
    const stamped = `${EARLIER}\necho Installed at $(date +%N)`;
    const [first, second] = await Promise.all([build(stamped, {}, "echo 1"), build(stamped, {}, "echo 2")]);
    const stampsIn = (log: string) => log.match(/Installed at \d+/g) ?? [];
    expect(stampsIn(first.printed + second.printed)).toHaveLength(1);
    expect(stampsIn(second.environment.log)).toEqual(stampsIn(first.environment.log));
    expect(await second.print("cat code.js")).toBe("echo 2");

    const later = await build(LATER);
    expect(await keptMb()).toBeGreaterThan(LARGE_MB - 1);
    expect(await keptMb()).toBeLessThan(LARGE_MB + 2);
    const whole = await build(LATER, { disposable: "from_scratch" });
    expect(await later.print(LISTING)).toBe(await whole.print(LISTING));
    await sandbox.discard(whole.environment);

    await build(EARLIER, { fixedAt: "2024-02-01" });
    expect(await keptMb(), "An older commit's install lies on no later one's").toBeGreaterThan(2 * LARGE_MB - 1);

    letRest(installation.data);
    expect(await housekeeping.collectImages(0)).toMatchObject({ keptBytes: 0, failed: [] });
    expect(await (await build(LATER)).print("cat /env/changed")).toBe("b\n");
  });

  test("an install finds what its repository's last one downloaded, and nothing else does", async (context) => {
    skipIfMissing(context, missing());
    const { sandbox, build } = await open(settings);
    const look = (who: string) => `echo "${who} found $(cat "$KEPT_STORE/download" 2>/dev/null || echo nothing)"`;
    await build('echo a-package >"$KEPT_STORE/download"');
    const next = await build(look("The install"), {}, look("The project"));
    expect(next.printed).toMatch(/The install found a-package.*The project found nothing/s);
    expect(await next.print("ls /var/cache/bugsmith 2>/dev/null")).toBe("");

    const other = await build(look("Another"), { repo: `local/${randomUUID()}` });
    const afresh = await build(look("A health check"), { disposable: "from_scratch" });
    await sandbox.discard(afresh.environment);
    expect(other.printed + afresh.printed).toMatch(/Another found nothing.*A health check found nothing/s);
  });
});
