import { chmod, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CouldNotRun } from "../base/errors";
import type { ProcessOptions, ProcessResult } from "../host/process";
import { removeFolder, withTemporaryFolder } from "../host/temporary-folder";
import { complaintIn } from "../host/tool-errors";
import { hasRunSteps, prefixRunSteps, startEachStage } from "../languages/instructions";
import type { Language } from "../languages/recipe";
import type { EngineSettings, Variables } from "../ports/settings";
import { inBooks } from "./books";
import { certificateFiles, trustCertificates } from "./certificates";
import { type Engine, lostItsWay, outlastingRemovals } from "./engine";
import { own } from "./leftovers";
import { platformFlag } from "./platform";
import { markBuild } from "./podman-builds";

/**
 * BuildKit ignores `--memory`, so each step reads this script first. It watches the memory that the step's processes
 * hold, and ends them all after two looks over the limit, as one look may fall between a fork and its exec.
 * Only as process 1 is the shell sure to have a PID namespace of its own, and its trap keeps it from becoming the command.
 */
const watchStepMemory = (megabytes: number): string => `[ $$ != 1 ] || {
  trap : EXIT
  (
    (
      looks=0
      while [ $looks -lt 2 ] && sleep 0.2; do
        held=0
        for kilobytes in $(grep -hsE '^Rss(Anon|Shmem):' /proc/[0-9]*/status | tr -dc '0-9\\n'); do
          held=$((held + kilobytes))
        done
        looks=$((held > ${megabytes * 1024} ? looks + 1 : 0))
      done
      [ $looks -lt 2 ] || while kill -s KILL -- -1; do echo Killed; sleep 0.2; done
    ) &
  )
}
`;

const SECRETS = "/run/secrets";
const COPIED = "bugsmith-certificates";

export interface BuildRequest {
  dockerfile: string;
  language: Language;
  platform: string | null;
  args: readonly string[];
  /** Puts the files that the Dockerfile needs in this folder. */
  fillContext?(folder: string): Promise<void>;
}

type Builder = "podman" | "buildkit" | "legacy";
type Files = Record<string, string | Buffer>;

/** Docker's default builder, unless BuildKit is there to be asked for and certificates need its secrets. */
async function chooseBuilder(engine: Engine, config: EngineSettings): Promise<{ builder: Builder; env: Variables }> {
  if (engine.kind === "podman") return { builder: "podman", env: {} };
  const wanted = config.caBundle && !config.hostEnv.DOCKER_BUILDKIT ? [{ DOCKER_BUILDKIT: "1" }] : [];
  for (const env of [...wanted, {}]) {
    const help = await engine.list(["build", "--help"], { mayFail: true, env });
    if (help.some((line) => line.includes("--secret"))) return { builder: "buildkit", env };
  }
  return { builder: "legacy", env: {} };
}

async function writeFiles(folder: string, files: Files): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
}

/** Gives each step the certificates, and under BuildKit its limit on memory. Gives the Dockerfile and the build's flags. */
async function equipSteps(
  builder: Builder,
  { caBundle, memoryMb }: EngineSettings,
  { dockerfile, language }: BuildRequest,
  folders: { context: string; secrets: string },
): Promise<[string, string[]]> {
  if (!hasRunSteps(dockerfile) || (!caBundle && builder !== "buildkit")) return [dockerfile, []];
  const certificates = caBundle ? await certificateFiles(caBundle, language) : {};

  if (builder === "legacy") {
    // It has no secrets, so the files are copied in, and whichever user the last stage ends as takes them out.
    await writeFiles(join(folders.context, COPIED, COPIED), certificates);
    await chmod(join(folders.context, COPIED, COPIED), 0o777);
    const trusting = prefixRunSteps(dockerfile, "", trustCertificates(`/${COPIED}`, language));
    return [`${startEachStage(trusting, `COPY ${COPIED}/ /`)}\nRUN rm -f /${COPIED}/*\n`, []];
  }

  const secrets: Files = { ...certificates, ...(builder === "buildkit" && { memory: watchStepMemory(memoryMb) }) };
  await writeFiles(folders.secrets, secrets);
  const ids = Object.keys(secrets);
  const first = [secrets.memory && `. ${SECRETS}/memory`, caBundle && trustCertificates(SECRETS, language)];
  const mounts = ids.map((id) => `--mount=type=secret,id=${id},mode=0444`).join(" ");
  return [
    prefixRunSteps(dockerfile, mounts, first.filter(Boolean).join(" && ")),
    ids.flatMap((id) => ["--secret", `id=${id},src=${join(folders.secrets, id)}`]),
  ];
}

/** However it ends, none of it is left running. */
async function callBuilder(
  engine: Engine,
  config: EngineSettings,
  args: readonly string[],
  options: Partial<ProcessOptions>,
): Promise<ProcessResult> {
  if (engine.kind === "docker") return engine.call(["build", ...args], options);

  const build = own(engine, config, "build");
  const scratch = inBooks(config, build.name);
  let result: ProcessResult | undefined;
  try {
    const mark = await markBuild(config, build.name, scratch);
    result = await engine.call(["build", ...mark.args, ...args], { ...options, env: mark.env });
    return result;
  } finally {
    if (result?.exitCode === 0) await removeFolder(scratch).then(build.forget, build.remove);
    else await build.remove();
  }
}

/** Runs the engine's `build` within the limits of time and memory. A failure that is the engine's own is thrown. */
export async function runBuild(
  engine: Engine,
  config: EngineSettings,
  request: BuildRequest,
  { signal, onLog }: Pick<ProcessOptions, "signal" | "onLog">,
): Promise<ProcessResult> {
  const { builder, env } = await chooseBuilder(engine, config);
  const result = await withTemporaryFolder(async (folder) => {
    const context = join(folder, "context");
    await mkdir(context);
    await request.fillContext?.(context);
    const [dockerfile, lent] = await equipSteps(builder, config, request, {
      context,
      secrets: join(folder, "secrets"),
    });
    await writeFile(join(context, "Dockerfile"), dockerfile);
    const args = [
      ...["--force-rm", ...platformFlag(request.platform)],
      ...(config.buildNetwork ? [`--network=${config.buildNetwork}`] : []),
      ...(builder === "buildkit" ? [] : [`--memory=${config.memoryMb}m`, `--memory-swap=${config.memoryMb}m`]),
      ...[...request.args, ...lent, context],
    ];
    const options = { env, signal, onLog, timeoutSeconds: config.buildTimeoutSeconds };
    return outlastingRemovals(() => callBuilder(engine, config, args, options));
  });
  if (result.exitCode === 0) return result;
  await engine.requireAnswer();
  const complaint = lostItsWay(result);
  if (complaint) throw new CouldNotRun("engine_down", complaintIn(complaint));
  return result;
}
