import { BuildStopped, CouldNotRun } from "../base/errors";
import { machineTrouble } from "../checks/disturbance";
import { LANGUAGES, type Language, renderDockerfile, type Step } from "../languages";
import type { Bench, EnginePorts, EnvironmentSpec, Sandbox, Task, TestTarget } from "../ports";
import { prepareBench } from "../run-tests";
import { mayRevise, type SandboxKind } from "../task/test-results";

export const missingPackage = (language: Language, buildLog: string): string | undefined =>
  LANGUAGES[language].indexProbe?.missing.exec(buildLog.slice(-20_000))?.[1];

/** A step that fails if the package index does not answer, asked with the installer's own settings. */
export function indexProbe(language: Language, buildLog: string): Step | null {
  const probe = LANGUAGES[language].indexProbe;
  if (!probe) return null;
  const name = missingPackage(language, buildLog) ?? probe.usual;
  return { why: "Does the package index answer?", run: `if ${probe.ask(name)}; then exit 1; fi` };
}

export interface FailedBuild {
  failure: string;
  sandbox: SandboxKind;
  log_blob: string;
  duration_ms: number;
}

/** EnginePorts in which every stage gets this sandbox, and its environment in this way. */
export function withBuild<Ports extends EnginePorts>(ports: Ports, picked: Sandbox, build: Sandbox["build"]): Ports {
  const sandbox: Sandbox = {
    kind: picked.kind,
    build,
    run: (...args) => picked.run(...args),
    toolchainVersion: (...args) => picked.toolchainVersion(...args),
    discard: (environment) => picked.discard(environment),
  };
  return { ...ports, sandboxes: { ...ports.sandboxes, pick: async () => sandbox } };
}

function prepareAside(
  target: TestTarget,
  sandbox: Sandbox,
  disposable: NonNullable<EnvironmentSpec["disposable"]>,
  ports: EnginePorts,
  task: Task,
): Promise<Bench> {
  const aside = withBuild(ports, sandbox, (spec, building) => sandbox.build({ ...spec, disposable }, building));
  return prepareBench(target, aside, { ...task, step() {} });
}

/** Throws unless the package index answers where this target is built. Its log may not show an outage. */
export async function requireIndex(
  { content, ...target }: TestTarget,
  sandbox: Sandbox,
  buildLog: string,
  ports: EnginePorts,
  task: Task,
): Promise<void> {
  const probe = indexProbe(content.recipe.toolchain.language, buildLog);
  if (!probe) return;
  task.log("\nAsking whether the package index answers.\n");
  const recipe = { ...content.recipe, steps: [probe], revised: false };
  const asking = { ...target, content: { ...content, recipe, dockerfile: renderDockerfile(recipe) } };
  try {
    await sandbox.discard((await prepareAside(asking, sandbox, "from_scratch", ports, task)).environment);
  } catch (error) {
    const isUnanswered = error instanceof CouldNotRun && ["build_failed", "network"].includes(error.why);
    if (!isUnanswered) throw error;
    throw new CouldNotRun(
      "network",
      "The package index is not answering, so this build says nothing about the instance.",
    );
  }
}

/**
 * Builds beside the environment that grading uses, and the caller discards it. A failure is given back only if it
 * is the fault of what was built. Trouble with the engine, the network or the machine is thrown.
 */
export async function disposableBench(
  target: TestTarget,
  disposable: NonNullable<EnvironmentSpec["disposable"]>,
  ports: EnginePorts,
  task: Task,
): Promise<Bench | FailedBuild> {
  const { recipe } = target.content;
  const sandbox = await ports.sandboxes.pick(recipe.toolchain, target.may_run_unisolated, task.signal);
  let buildLog = "";
  const log = (text: string): void => {
    buildLog += text;
    task.log(text);
  };
  const start = performance.now();
  try {
    return await prepareAside(target, sandbox, disposable, ports, { ...task, log });
  } catch (error) {
    const lacksContainer = recipe.revised && !mayRevise(sandbox.kind);
    const isFailure = error instanceof CouldNotRun && error.why === "build_failed";
    if (!isFailure || error instanceof BuildStopped || lacksContainer) throw error;
    const trouble = machineTrouble(buildLog, sandbox.kind);
    if (trouble) throw new CouldNotRun("build_failed", `The build gave no answer, as ${trouble}. ${error.message}`);
    const duration_ms = Math.round(performance.now() - start);
    await requireIndex(target, sandbox, buildLog, ports, task);
    return { failure: error.message, sandbox: sandbox.kind, log_blob: ports.blobs.put(buildLog), duration_ms };
  }
}
