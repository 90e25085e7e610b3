import {
  clip,
  filledLines,
  isJsonLines,
  isObject,
  LIMITS,
  type Member,
  megabytes,
  membersOf,
  parseJson,
  Refusal,
} from "../../engine/base";
import { type RepairedPatch, repairPrediction } from "../../engine/patch";
import { agentRunOf, type StatedRun } from "./agent-run";

export interface Prediction extends RepairedPatch {
  instanceId: string;
  line: number;
  /** What the row says of its cost, trajectory and system. */
  run: StatedRun;
}

export const TOO_MANY_ROWS = `more than ${LIMITS.submissionRows.toLocaleString("en")} predictions`;

const isPrediction = (value: unknown): boolean =>
  isObject(value) && ["instance_id", "model_patch", "fix_patch", "test_result"].some((field) => field in value);

/** Python writes a cost that it doesn't know as NaN, which JSON lacks. */
function withoutNaN(text: string): string {
  if (!/": ?(NaN|-?Infinity)\b/.test(text)) return text;
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|NaN|-?Infinity/g, (found) =>
    found.startsWith('"') ? found : "null",
  );
}

function* entriesOf(text: string): Generator<Member> {
  const [first, second] = filledLines(text);
  if (!first) return;
  if (second && isJsonLines(first.content, second.content)) {
    for (const { content, line } of filledLines(text)) yield { value: parseJson(content, line), line };
    return;
  }

  if (/^(diff --git|--- )/.test(first.content)) {
    throw new Refusal(
      "bad_input",
      `line ${first.line}: this is a patch, not a predictions file. Start from the template`,
    );
  }
  const whole = parseJson(text);
  const isCollection = Array.isArray(whole) || (isObject(whole) && !isPrediction(whole));
  yield* isCollection ? membersOf(text) : [{ value: whole, line: first.line }];
}

function predictionFrom({ value, line, key }: Member): Prediction {
  const refuse = (cause: string): never => {
    throw new Refusal("bad_input", `line ${line}: ${cause}`);
  };
  if (!isObject(value)) return refuse("a prediction must be an object with instance_id and model_patch");

  const { org, repo, number } = value;
  // Multi-SWE-bench names an instance by its parts.
  const id = value.instance_id ?? key ?? (org && repo && number && `${org}__${repo}-${number}`);
  if (typeof id !== "string" || id.trim() === "") return refuse("instance_id is missing, or is not text");
  if (key !== undefined && key !== id)
    return refuse(`instance_id "${clip(id, 100)}" differs from its key "${clip(key, 100)}"`);

  const field = ["model_patch", "fix_patch", "patch"].find((name) => name in value) ?? "model_patch";
  if (field !== "model_patch" && "test_patch" in value) {
    return refuse("model_patch is missing. This is a row of a dataset, whose patch is the answer");
  }
  // OpenHands keeps the patch in test_result, and leaves it out when the agent made none.
  const isOpenHands = !("model_patch" in value) && "test_result" in value;
  const patch = isOpenHands ? (isObject(value.test_result) && value.test_result.git_patch) || null : value[field];
  if (patch === undefined) return refuse('model_patch is missing (write "" for no patch)');
  if (patch !== null && typeof patch !== "string") return refuse("model_patch must be text or null");
  if (patch && Buffer.byteLength(patch) > LIMITS.patchBytes)
    return refuse(`the patch is over ${megabytes(LIMITS.patchBytes)}`);

  // Not the whole row: OpenHands' also holds the instance, with its answer.
  const { trajectory, messages, history, info, metrics, metadata } = value;
  const run = agentRunOf(value, trajectory ?? { info, metadata, metrics, messages, history });
  return { instanceId: id.trim(), line, run, ...repairPrediction(patch) };
}

/** Predictions from JSON Lines, an array, an object keyed by id, or OpenHands' output. Errors name their line. */
export function parsePredictions(text: string): Prediction[] {
  const predictions = Array.from(entriesOf(withoutNaN(text)), (entry, index) => {
    if (index >= LIMITS.submissionRows) throw new Refusal("bad_input", `line ${entry.line}: ${TOO_MANY_ROWS}`);
    return predictionFrom(entry);
  });
  if (predictions.length === 0) throw new Refusal("bad_input", "the file holds no predictions");
  return predictions;
}
