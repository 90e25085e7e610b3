import type { Shell, Task } from "../../engine/ports";
import type { Ending } from "../../grade/rules";
import type { Limits, Meter } from "../rules/agents/attempt";
import type { Definition } from "../rules/agents/definition";

export interface Assignment {
  definition: Definition & { model: string };
  statement: string;
  limits: Limits;
}

export interface Worked extends Meter {
  ending: Ending;
  detail: string;
  /** The one that it handed in itself, if any. */
  patch: string | null;
  /** Its own, or else its last conversation with the model. */
  trajectory: unknown;
  log: string;
}

export interface Agents {
  /** Throws `CouldNotRun` where the fault is not the agent's: it isn't installed, or the model doesn't answer. */
  run(assignment: Assignment, shell: Shell, task: Task): Promise<Worked>;
}
