import { CouldNotRun } from "../base/errors";
import { complaintIn } from "../host/tool-errors";
import { LANGUAGES, versionIn } from "../languages";
import type { EngineSettings, Environment, EnvironmentSpec, Execution, RunRequest, Sandbox, Task } from "../ports";
import { KITS } from "../ports/sandbox";
import { STRAINED } from "../runners/runner";
import { TEST_VARIABLES } from "../scripts/test-variables";
import { baseImagesOf } from "./base-image";
import { MAX_PROCESSES } from "./build";
import { type Engine, platformFlag } from "./engine";
import { discardImage, environmentImage } from "./environment-image";
import { archiveInputs, followRun, runAndReport, SANDBOX_SECONDS } from "./exchange";
import { holdContainer } from "./held-container";
import { installKit } from "./kit";
import { openShell } from "./shell";
import { environmentsFolder } from "./usage";

const IO_MB = 512;
const VERSION_BYTES = 4096;
const EXPIRY_GRACE_SECONDS = 20;
const HOSTNAME = "sandbox";

// Podman passes on the machine's proxies, and Docker's client those in its config. They may hold a password.
const PROXIES = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);

// The kernel counts what it kills for memory, in one place for each version of cgroups.
const NOTE_OOM_KILLS =
  "cat /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control 2>/dev/null | grep '^oom_kill [1-9]' >../io/out/oom";
// It also counts the processes that it refused to start.
const NOTE_REFUSALS = `for file in /sys/fs/cgroup/pids.events /sys/fs/cgroup/pids/pids.events; do { read -r _ count <$file; } 2>/dev/null && [ "$count" != 0 ] && : >../io/out/${STRAINED}; done`;
// A test may hide that the engine's disk is full, which on a Mac is never one that Bugsmith can look at.
const NOTE_FULL_DISK = `[ "$(stat -f -c %a /testbed)" -lt 256 ] 2>/dev/null && : >../io/out/${STRAINED}`;

// What a test leaves running may hold every process that is allowed, and the report needs three. `jobs` reaps the dead.
// Only as process 1 is the shell sure to have a PID namespace of its own.
const END_THE_REST =
  "n=0; while [ $$ = 1 ] && [ $((n += 1)) -lt 100000 ] && kill -s KILL -- -1 2>/dev/null; do jobs >/dev/null; done";

// The kernel then kills the tests for memory before the shell that reports it. In a session of their own, they can
// signal their process group.
const AS_TESTS = `sh -c 'echo 1000 2>/dev/null >/proc/self/oom_score_adj; exec $(command -v setsid) sh "$0"'`;

/** The container's first process, which no test can signal. It expires by itself, in case its worker dies. */
function firstProcess({ timeoutSeconds }: RunRequest): string {
  const shell = `timeout -s KILL ${timeoutSeconds + EXPIRY_GRACE_SECONDS} ${AS_TESTS}`;
  const afterwards = `${END_THE_REST}; ${NOTE_OOM_KILLS}; ${NOTE_REFUSALS}; ${NOTE_FULL_DISK}`;
  return `unset ${PROXIES.join(" ")}; tar -x --no-same-owner --no-overwrite-dir -C /io && ${runAndReport({ shell, afterwards })}`;
}

function confinement(config: EngineSettings, { platform }: Pick<Environment, "platform">): string[] {
  return [
    ...["--rm", "--pull=never", "--label=bugsmith=run", "--log-driver=none", "--workdir=/testbed"],
    ...["--network=none", "--cap-drop=all", "--security-opt=no-new-privileges", `--pids-limit=${MAX_PROCESSES}`],
    ...[`--memory=${config.memoryMb}m`, `--memory-swap=${config.memoryMb}m`],
    // Without a network, Docker does not resolve a container's name by itself.
    ...[`--hostname=${HOSTNAME}`, `--add-host=${HOSTNAME}:127.0.0.1`],
    ...PROXIES.map((variable) => `--env=${variable}=`),
    ...platformFlag(platform),
    ...Object.entries(TEST_VARIABLES).map(([variable, value]) => `--env=${variable}=${value}`),
  ];
}

async function run(engine: Engine, environment: Environment, request: RunRequest, task: Task): Promise<Execution> {
  const input = archiveInputs(request);
  const container = await holdContainer(engine, environment.name);
  // /io is memory that killing a process doesn't free, so it must never take all of it.
  const io = `--tmpfs=/io:size=${Math.min(IO_MB, Math.floor(engine.config.memoryMb / 2))}m`;
  const args = [
    ...["run", "--interactive", `--name=${container.name}`, io, ...confinement(engine.config, environment)],
    ...["--entrypoint=sh", container.image, "-c", firstProcess(request)],
  ];

  let isGone = false;
  let log = "";
  try {
    const execution = await followRun(request, task, async (options) => {
      // Podman's monitor leaves a file named "oom" in the current folder when a container runs out of memory.
      const result = await engine.call(args, { ...options, input, cwd: environmentsFolder(engine.config) });
      log = result.log;
      return result;
    });
    isGone = execution.ending === "finished";
    // An engine that hangs holds back the news that the script has ended.
    if (execution.ending === "timed_out") await engine.requireAnswer();
    if (container.isOutOfDisk()) return { ...execution, ending: "out_of_disk" };
    return isGone && execution.outputs.oom ? { ...execution, ending: "out_of_memory" } : execution;
  } catch (error) {
    if (!(error instanceof CouldNotRun)) throw error;
    if (container.isOutOfDisk()) return { ending: "out_of_disk", log, outputs: {} };
    await engine.requireAnswer();
    throw error;
  } finally {
    await container.end({ isGone });
  }
}

/** By language and image id. Asking costs a container, and every fix of a repository would ask the same. */
const toolchainVersions = new Map<string, string | undefined>();

/** Asks the base image, so that there is an answer after a build that failed too. */
async function toolchainVersion(
  engine: Engine,
  spec: Pick<EnvironmentSpec, "recipe" | "dockerfile">,
  { signal }: Task,
): Promise<string | undefined> {
  const { language } = spec.recipe.toolchain;
  const { builtOn } = baseImagesOf(engine.config, spec);
  const base = await engine.facts(builtOn);
  if (!base) return undefined;
  const key = `${language} ${base.id}`;
  if (toolchainVersions.has(key)) return toolchainVersions.get(key);

  const [tool, argument] = LANGUAGES[language].versionCommand;
  const container = await holdContainer(engine, builtOn);
  const args = [
    ...[
      "run",
      `--name=${container.name}`,
      ...confinement(engine.config, { platform: engine.config.platform ?? base.platform }),
    ],
    // A shell ends well even without the tool, so any failure is the engine's.
    ...["--workdir=/", "--entrypoint=sh", builtOn, "-c", `${tool} ${argument} 2>&1; true`],
  ];
  let isGone = false;
  try {
    const options = { signal, cwd: environmentsFolder(engine.config), timeoutSeconds: SANDBOX_SECONDS };
    const { exitCode, stdout, log } = await engine.call(args, { ...options, captureBytes: VERSION_BYTES });
    isGone = exitCode === 0;
    if (!isGone) throw new CouldNotRun("engine_down", `${builtOn} did not start: ${complaintIn(log)}`);
    toolchainVersions.set(key, versionIn(stdout.toString("utf8")));
    return toolchainVersions.get(key);
  } finally {
    await container.end({ isGone });
  }
}

/** Tests run with no network, no capabilities, and limits on memory, processes, disk, time and output. */
export function containerSandbox(engine: Engine): Sandbox {
  return {
    kind: engine.kind,
    build: (spec, task) => environmentImage(engine, spec, task),
    run: (environment, request, task) => run(engine, environment, request, task),
    toolchainVersion: (spec, task) => toolchainVersion(engine, spec, task),
    installKit: (kit, environment, task) => installKit(engine, kit, environment, task),
    openShell(environment, seconds, kits = {}) {
      const lent = Object.entries(kits).map(([folder, volume]) => `--volume=${volume}:${KITS}/${folder}:ro,nocopy`);
      return openShell(engine, environment.name, [...confinement(engine.config, environment), ...lent], seconds);
    },
    discard: discardImage,
  };
}
