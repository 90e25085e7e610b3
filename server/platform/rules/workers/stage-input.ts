import { hashOf } from "../../../engine/base";

const HASH = /^[0-9a-f]{64}$/;

function* entriesIn(value: unknown, key = ""): Generator<[string, unknown]> {
  yield [key, value];
  if (value === null || typeof value !== "object") return;
  for (const [inner, item] of Object.entries(value)) yield* entriesIn(item, inner);
}

/** Every value of a stage's input that could name a blob, but workspaces, which are large and fetched when needed. */
export function hashesIn(input: unknown): string[] {
  const hashes = new Set<string>();
  for (const [key, value] of entriesIn(input)) {
    if (key !== "workspace_blob" && typeof value === "string" && HASH.test(value)) hashes.add(value);
  }
  return [...hashes];
}

/** Names the image that a stage will run in, as far as that can be told away from the machine that has it. */
export function environmentIn(input: unknown): string | null {
  for (const [, value] of entriesIn(input)) {
    if (value !== null && typeof value === "object" && "dockerfile" in value && "base_commit" in value) {
      return hashOf([value.dockerfile, value.base_commit]);
    }
  }
  return null;
}

/** The local sandbox runs no revised Dockerfile. */
export const hasRevisedRecipe = (input: unknown): boolean =>
  [...entriesIn(input)].some(([key, value]) => key === "revised" && Boolean(value));
