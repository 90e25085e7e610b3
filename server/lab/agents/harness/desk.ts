import type { ProcessOptions, ProcessResult } from "../../../engine/host";
import type { Kit, Shell, Task, Variables } from "../../../engine/ports";
import { type Definition, type Ended, guidanceOf, type Limits, type Meter } from "../../rules";

export interface AgentTask {
  definition: Definition & { model: string };
  statement: string;
  limits: Limits;
}

export interface Worked extends Ended, Meter {
  /** The one that it handed in itself, if any. */
  patch: string | null;
  /** Its own, or else its conversations with the model. */
  trajectory: unknown;
  log: string;
}

export interface Agents {
  /** What its shell must be lent, by folder. */
  kitsFor(definition: Definition): Promise<Record<string, Kit>>;
  /** Throws `CouldNotRun` where the fault is not the agent's: it isn't installed, or the model doesn't answer. */
  run(assignment: AgentTask, shell: Shell, task: Task): Promise<Worked>;
}

/** What an agent may leave on its desk. */
export const LEFT = { patch: "patch.diff", trajectory: "trajectory.json" };

export interface RelayAccess {
  port: number;
  key: string;
  /** What the model's provider calls it. */
  modelId: string;
}

/** Where an agent's program runs: on this machine, or inside the container. */
export interface Place {
  run(relay: RelayAccess, options: Omit<ProcessOptions, "env">): Promise<ProcessResult>;
  /** Null if the agent didn't write it, or it is too large. */
  read(file: keyof typeof LEFT): Promise<string | null>;
}

/** The files that every agent is given in a folder, and the variables that lead it there and to the relay. */
export function deskIn(
  folder: string,
  { definition, statement }: AgentTask,
  { port, key, modelId }: RelayAccess,
): { files: Record<string, string>; variables: Variables } {
  const guidance = guidanceOf(definition);
  return {
    files: { "statement.md": statement, ...(guidance && { "SKILL.md": guidance }) },
    variables: {
      AGENT_STATEMENT: `${folder}/statement.md`,
      AGENT_MODEL: modelId,
      AGENT_FLAGS: JSON.stringify(definition.flags),
      ...(guidance && { AGENT_SKILL: `${folder}/SKILL.md` }),
      AGENT_PATCH: `${folder}/${LEFT.patch}`,
      AGENT_TRAJECTORY: `${folder}/${LEFT.trajectory}`,
      OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
      OPENAI_API_KEY: key,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
      ANTHROPIC_API_KEY: key,
      PYTHONUNBUFFERED: "1",
    },
  };
}
