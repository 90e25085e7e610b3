import { CouldNotRun, LIMITS } from "../base";
import { complaintIn } from "../host/tool-errors";
import { AGENTS_PATH, WRITE_TOOL_SHIMS } from "../languages/agents-path";
import type { Shell } from "../ports";
import type { Engine } from "./engine";
import { SANDBOX_SECONDS } from "./exchange";
import { holdContainer } from "./held-container";
import { environmentsFolder } from "./usage";

/** With an index of its own, what an agent stages or commits makes no difference. */
const stageAll = (index: string): string => `export GIT_INDEX_FILE=${index}
[ -e $GIT_INDEX_FILE ] || git read-tree HEAD
git add --all >&2`;

/** A script that prints the buggy commit, and a tree of the workspace as the build left it. */
export const noteStart = (index: string): string => `${stageAll(index)}
echo "$(git rev-parse HEAD) $(git write-tree)"`;

/**
 * A script that prints a patch of the files that have changed since `noteStart` printed `start`. It is made against
 * the commit and has no file that the build made, so it also applies where the build wrote something else.
 */
export const printChanges = (index: string, start: string): string => `set -- ${start.trim()}
${stageAll(index)}
git diff-index --cached --name-only -z $2 >${index}-changed
export GIT_INDEX_FILE=${index}-patch
git read-tree $1
git update-index --add --remove --replace -z --stdin <${index}-changed
git diff-tree -r --name-only --diff-filter=A -z $1 $2 | git update-index --force-remove -z --stdin
git diff-index --cached --patch --binary --no-ext-diff $1`;

const GIT_SECONDS = 300;
const OWN_INDEX = "/tmp/bugsmith-index";
const WITH_OWN_TOOLS = `PATH=${AGENTS_PATH}:$PATH PAGER=cat exec bash -c "$1"`;

/**
 * A container that stays up for an agent's commands, within the `confinement` that these arguments of `run` give.
 * It expires by itself after `seconds`, in case its worker dies.
 */
export async function openShell(
  engine: Engine,
  image: string,
  confinement: readonly string[],
  seconds: number,
): Promise<Shell> {
  const container = await holdContainer(engine, image);
  const { name } = container;
  const close = (): Promise<void> => container.end();
  const git = (script: string) =>
    engine.call(["exec", name, "sh", "-ec", script], {
      timeoutSeconds: GIT_SECONDS,
      captureBytes: LIMITS.patchBytes,
    });

  const start = [
    "run",
    "--detach",
    `--name=${name}`,
    ...confinement,
    "--entrypoint=sleep",
    container.image,
    String(seconds),
  ];
  // The engine's monitor may leave files in the current folder.
  const started = await engine.call(start, { cwd: environmentsFolder(engine.config), timeoutSeconds: SANDBOX_SECONDS });
  const before = started.exitCode === 0 ? await git([...WRITE_TOOL_SHIMS, noteStart(OWN_INDEX)].join("\n")) : started;
  if (before.exitCode !== 0) {
    await close();
    await engine.requireAnswer();
    throw new CouldNotRun("engine_down", `The agent's container did not start: ${complaintIn(before.log)}`);
  }

  return {
    env: engine.config.hostEnv,
    command: (limitSeconds) => [
      ...[engine.kind, "exec", name, "timeout", "-k", "5", String(limitSeconds)],
      ...["sh", "-c", WITH_OWN_TOOLS, "sh"],
    ],
    attached: () => [engine.kind, "exec", "--interactive", name, "sh", "-c", WITH_OWN_TOOLS, "sh"],
    async endProcesses() {
      const { exitCode } = await engine.call(["exec", name, "sh", "-c", "kill -s KILL -- -1; true"]);
      if (exitCode === 0 || container.isOutOfDisk()) return;
      await engine.requireAnswer();
      // Nothing inside can end its first process, so a container that is gone was lost by the engine.
      const [state] = await engine.list(["container", "inspect", "--format={{.State.Running}}", name], {
        mayFail: true,
      });
      if (state !== "true") throw new CouldNotRun("engine_down", "The agent's container was ended from outside.");
    },
    async changes() {
      const diff = await git(printChanges(OWN_INDEX, before.stdout.toString("utf8")));
      if (diff.exitCode === 0) return diff.stdout.toString("utf8");
      await engine.requireAnswer();
      return null;
    },
    close,
  };
}
