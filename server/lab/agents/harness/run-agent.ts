import { CouldNotRun, clip, LIMITS, megabytes, orElse, Paused, parseJson, plural } from "../../../engine/base";
import { type ProcessResult, withTemporaryFolder } from "../../../engine/host";
import type { Shell, Task } from "../../../engine/ports";
import { NO_MODEL } from "../../../engine/task";
import type { Config } from "../../../platform";
import { messagesOf, redact } from "../../../platform/rules";
import { builtInOf, type Ended, runsInside } from "../../rules";
import { MeteredModel } from "../relay/meter";
import { startRelay } from "../relay/server";
import type { Agents, AgentTask, Place, Worked } from "./desk";
import { inside } from "./inside";
import { kitsFor } from "./kits";
import { outside } from "./outside";

/** What a shell exits with for a command that it can't find or execute. */
const DID_NOT_START = [126, 127];

function endingOf({ exitCode, stopped, log }: ProcessResult, { definition, limits }: AgentTask, steps: number): Ended {
  const lines = log.trim().split("\n");
  const lastWords = redact(clip(lines.findLast((line) => /^error\b/i.test(line)) ?? lines.at(-1) ?? "", 300));
  if (stopped === "timed_out")
    return { ending: "time_limit", detail: `It was stopped at its limit of ${plural(limits.minutes, "minute")}.` };
  if (stopped) return { ending: "crashed", detail: `It printed over ${megabytes(LIMITS.runOutputBytes)}.` };
  if (exitCode === 0) return { ending: "finished", detail: "It ended by itself." };
  // Until a built-in agent has asked the model, only its installation or its flags can be at fault.
  if (builtInOf(definition) ? steps === 0 : DID_NOT_START.includes(exitCode ?? 0))
    throw new CouldNotRun("missing_tool", `The agent did not start. ${lastWords}`);
  return {
    ending: "crashed",
    detail: `${exitCode === null ? "It was killed" : `It exited with status ${exitCode}`}. ${lastWords}`.trim(),
  };
}

/** One that was stopped may have left half a file. */
function trajectoryIn(text: string | null): unknown {
  const trajectory = orElse(() => parseJson(text ?? ""), undefined);
  return messagesOf(trajectory)?.length ? trajectory : undefined;
}

async function runIn(place: Place, config: Config, assignment: AgentTask, task: Task): Promise<Worked> {
  const { definition, limits } = assignment;
  const connected = config.connections.named(definition.model);
  if (!connected) throw new Paused("no_model", NO_MODEL);
  const stop = new AbortController();
  const signal = AbortSignal.any([task.signal, stop.signal]);
  const model = new MeteredModel(connected, limits, config.calls.silenceSeconds, { ...task, signal });
  const relay = await startRelay(model, (error) => stop.abort(error));
  let log = "";
  let ended: Ended;
  try {
    const onLog = (text: string): void => {
      log += text;
      task.log(redact(text));
    };
    const result = await place.run(
      { ...relay, modelId: connected.id },
      { signal, onLog, timeoutSeconds: limits.minutes * 60 },
    );
    model.requireFairChance(result.exitCode === 0);
    ended = endingOf(result, assignment, model.meter.steps);
  } catch (error) {
    if (task.signal.aborted || !model.limit) throw error;
    model.requireFairChance(false);
    ended = model.limit;
  } finally {
    stop.abort();
    // A call that is cut off is still recorded, and must be before the job ends.
    await relay.close();
  }
  return {
    ...ended,
    ...model.meter,
    patch: await place.read("patch"),
    trajectory: trajectoryIn(await place.read("trajectory")) ?? model.transcript.messages(),
    log: redact(log),
  };
}

export function createAgents(config: Config): Agents {
  return {
    kitsFor: (definition) => kitsFor(config, definition),
    run(assignment: AgentTask, shell: Shell, task: Task) {
      if (runsInside(assignment.definition))
        return runIn(inside(config.packageRoot, assignment, shell), config, assignment, task);
      return withTemporaryFolder((folder) => runIn(outside(folder, assignment, shell), config, assignment, task));
    },
  };
}
