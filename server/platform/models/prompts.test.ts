import { expect, it } from "vitest";
import { sha256 } from "../../engine/base/hash";
import { loadPrompt, PROMPT_VERSIONS } from "./prompts";

// Stored verdicts and the judge's quality go by version, so a changed wording needs a new file.
const HASHES: Record<string, string> = {
  "issue-judge/v1": "6cd682802e467e50",
  "repository-judge/v1": "3ae3bd7546d8d118",
  "environment-repair/v1": "8978e1939d3b1fb9",
  "test-writer/v1": "a08559f94e4756b0",
  "failure-match/v1": "c5331f36a8a4c9c9",
  "right-solver/v1": "f95f7ffbb1db8c54",
  "wrong-solver/v1": "cf549ca17bd6fdc3",
  "test-hardener/v1": "f8bbdafa5e5d27b2",
  "fault-finder/v1": "16f88d8611c57d82",
  "statement-writer/v1": "15b087a4afbc0387",
  "statement-reader/v1": "5ad7ffd45dab052d",
  "patch-opinion/v1": "cc31dfe852759cf1",
  "skill-writer/v1": "61abce44315d95ba",
  "edit-proposer/v1": "b135688052c11e02",
};

it.each(Object.keys(PROMPT_VERSIONS) as (keyof typeof PROMPT_VERSIONS)[])(
  "%s is as it was when it got its version",
  (name) => {
    const { version, text } = loadPrompt(name, ".");
    expect(sha256(text).slice(0, 16)).toBe(HASHES[version]);
  },
);
