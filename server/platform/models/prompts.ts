import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Prompt } from "../../engine/task";

/** A prompt's file never changes, since stored calls name it. A new wording is a new file, and a new number here. */
export const PROMPT_VERSIONS = {
  "issue-judge": "issue-judge/v1",
  "repository-judge": "repository-judge/v1",
  "environment-repair": "environment-repair/v1",
  "test-writer": "test-writer/v1",
  "failure-match": "failure-match/v1",
  "right-solver": "right-solver/v1",
  "wrong-solver": "wrong-solver/v1",
  "test-hardener": "test-hardener/v1",
  "fault-finder": "fault-finder/v1",
  "statement-writer": "statement-writer/v1",
  "statement-reader": "statement-reader/v1",
  "patch-opinion": "patch-opinion/v1",
  "skill-writer": "skill-writer/v1",
  "edit-proposer": "edit-proposer/v1",
} as const;

export function loadPrompt(name: keyof typeof PROMPT_VERSIONS, packageRoot: string): Prompt {
  const version = PROMPT_VERSIONS[name];
  return { version, text: readFileSync(join(packageRoot, "server", "prompts", `${version}.md`), "utf8") };
}
