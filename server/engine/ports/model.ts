import type { z } from "zod";
import type { Message } from "../task/model";
import type { Task } from "./task";

export interface Question<Shape, Value> {
  promptVersion: string;
  messages: readonly Message[];
  schema: z.ZodType<Shape>;
  /** Checks what the schema can't. A `Refusal` makes the reply a malformed one. */
  accept(reply: Shape): Value;
  /** Tells repeats of one question apart. */
  repeat?: number;
}

export interface Answer<Value> {
  value: Value;
  call_id: number;
  model: string;
}

export interface Model {
  /** Throws `Paused` with no model or no budget, and `CouldNotRun` when no usable reply comes. */
  ask<Shape, Value>(question: Question<Shape, Value>, task: Omit<Task, "step">): Promise<Answer<Value>>;
}
