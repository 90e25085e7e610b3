import { visit } from "jsonc-parser";
import { Refusal } from "../domain/errors";
import { LIMITS, megabytes } from "../domain/limits";
import { parseJson, refuseDeepNesting } from "./json";
import { type RepairedPatch, repairPatch } from "./patch";

export interface Prediction extends RepairedPatch {
  instanceId: string;
  line: number;
}

interface Entry {
  value: unknown;
  line: number;
  /** The id, where the file is an object keyed by it. */
  key?: string;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const isPrediction = (value: unknown): boolean =>
  isObject(value) && ["instance_id", "model_patch", "test_result"].some((field) => field in value);

/** The members of a top-level array or object. Read from the text, so that lines are known and no key is lost. */
function membersOf(text: string): Entry[] {
  refuseDeepNesting(text);
  const members: Entry[] = [];
  let depth = 0;
  let key: string | undefined;
  let opened = { offset: 0, line: 0 };
  const begin = (offset: number, _length: number, line: number): void => {
    if (++depth === 2) opened = { offset, line: line + 1 };
  };
  const end = (offset: number): void => {
    if (depth-- === 2)
      members.push({ value: JSON.parse(text.slice(opened.offset, offset + 1)), line: opened.line, key });
  };
  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty: (name) => {
      if (depth === 1) key = name;
    },
    onLiteralValue: (value, _offset, _length, line) => {
      if (depth === 1) members.push({ value, line: line + 1, key });
    },
  });
  return members;
}

function entriesOf(text: string): Entry[] {
  const lines = text
    .split("\n")
    .map((content, index) => ({ content: content.trim(), line: index + 1 }))
    .filter(({ content }) => content !== "");
  const [first, second] = lines;
  if (!first) return [];

  const isJsonLines = second && first.content.startsWith("{") && second.content.startsWith("{");
  const firstIsWhole = second && first.content.startsWith("{") && first.content.endsWith("}");
  if (isJsonLines || firstIsWhole) return lines.map(({ content, line }) => ({ value: parseJson(content, line), line }));

  if (/^(diff --git|--- )/.test(first.content)) {
    throw new Refusal(
      "bad_input",
      `line ${first.line}: this is a patch, not a predictions file. Start from the template`,
    );
  }
  const whole = parseJson(text);
  const isCollection = Array.isArray(whole) || (isObject(whole) && !isPrediction(whole));
  return isCollection ? membersOf(text) : [{ value: whole, line: first.line }];
}

function predictionFrom({ value, line, key }: Entry): Prediction {
  const refuse = (cause: string): never => {
    throw new Refusal("bad_input", `line ${line}: ${cause}`);
  };
  if (!isObject(value)) return refuse("a prediction must be an object with instance_id and model_patch");

  const id = value.instance_id ?? key;
  if (typeof id !== "string" || id.trim() === "") return refuse("instance_id is missing, or is not text");
  if (key !== undefined && key !== id) return refuse(`instance_id "${id}" differs from its key "${key}"`);

  // OpenHands keeps the patch in test_result, and leaves it out when the agent made none.
  const isOpenHands = !("model_patch" in value) && "test_result" in value;
  const patch = isOpenHands ? (isObject(value.test_result) && value.test_result.git_patch) || null : value.model_patch;
  if (patch === undefined) return refuse('model_patch is missing (write "" for no patch)');
  if (patch !== null && typeof patch !== "string") return refuse("model_patch must be text or null");
  if (patch && patch.length > LIMITS.patchBytes) return refuse(`the patch is over ${megabytes(LIMITS.patchBytes)}`);

  return { instanceId: id.trim(), line, ...repairPatch(patch) };
}

/** Predictions from JSON Lines, an array, an object keyed by id, or OpenHands' output. Errors name their line. */
export function parsePredictions(text: string): Prediction[] {
  const predictions = entriesOf(text).map(predictionFrom);
  if (predictions.length === 0) throw new Refusal("bad_input", "the file holds no predictions");
  return predictions;
}

export function predictionsTemplate(instanceIds: readonly string[]): string {
  const row = (id: string): string => JSON.stringify({ instance_id: id, model_name_or_path: "", model_patch: "" });
  return instanceIds.map((id) => `${row(id)}\n`).join("");
}
