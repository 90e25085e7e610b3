import { CouldNotRun } from "../base/errors";
import { complaintIn, failedStepOutput, isNetworkTrouble, redactCredentials, stoppedBuild } from "../host/tool-errors";
import { defaultBaseImage } from "../languages";
import type { EngineSettings, ImageSpec, Images, Task } from "../ports";
import { standInFor } from "./base-image";
import { runBuild } from "./build";
import { Engine } from "./engine";

/** An engine prints each step, and some steps are a workspace in base64. */
const readable = (log: string): string => redactCredentials(log.replace(/[A-Za-z0-9+/=]{200,}\s*/g, ""));

async function answeringEngine(config: EngineSettings): Promise<Engine> {
  const obstacles = config.sandbox === "local" ? ["BUGSMITH_SANDBOX is set to local."] : [];
  for (const kind of (["docker", "podman"] as const).filter((each) => (config.sandbox ?? each) === each)) {
    const engine = new Engine(kind, config);
    try {
      await engine.requireAnswer();
      return engine;
    } catch (error) {
      if (!(error instanceof CouldNotRun)) throw error;
      obstacles.push(error.message);
    }
  }
  const cause = config.sandbox === "local" ? "missing_tool" : "engine_down";
  throw new CouldNotRun(cause, `Building an image needs Docker or Podman. ${obstacles.join(" ")}`);
}

async function build(config: EngineSettings, spec: ImageSpec, task: Task): Promise<void> {
  const engine = await answeringEngine(config);
  const baseImage = standInFor(config, spec.language, defaultBaseImage(spec.dockerfile, spec.baseImageArgument));
  const args = [
    // Docker reads the short name as this one. Podman would file it under localhost.
    ...spec.names.map((name) => `--tag=docker.io/${name}`),
    ...(baseImage ? [`--build-arg=${spec.baseImageArgument}=${baseImage}`] : []),
  ];
  const onLog = (text: string): void => task.log(readable(text));
  const result = await runBuild(engine, { ...spec, args }, { signal: task.signal, onLog });
  if (result.exitCode === 0) return;
  const log = readable(result.log);
  throw (
    stoppedBuild({ ...result, log }, { timeoutSeconds: config.buildTimeoutSeconds, memoryMb: config.memoryMb }) ??
    new CouldNotRun(
      isNetworkTrouble(failedStepOutput(log)) ? "network" : "build_failed",
      `The build failed: ${complaintIn(failedStepOutput(log))}`,
    )
  );
}

export function createImages(config: EngineSettings): Images {
  return { build: (spec, task) => build(config, spec, task) };
}
