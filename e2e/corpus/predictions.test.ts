import { expect, it } from "vitest";
import { parsePredictions } from "../../server/formats/predictions";
import { corpusFiles } from "./corpus";

// Counted with Python's json module.
const COUNTS = {
  "array.json": { empty: 0, filled: 300 },
  "crlf-and-empty.json": { empty: 4, filled: 26 },
  "fenced.jsonl": { empty: 0, filled: 296 },
  "keyed-patch-only.json": { empty: 0, filled: 1 },
  "mini-swe-agent-preds.json": { empty: 0, filled: 1 },
  "openhands-output.jsonl": { empty: 0, filled: 1 },
  "prose.json": { empty: 0, filled: 3 },
  "with-nulls.jsonl": { empty: 22, filled: 69 },
};

it.each(corpusFiles("predictions"))("reads every patch of $name, free of fences and CRLF headers", ({ name, text }) => {
  const patches = parsePredictions(text).map(({ patch }) => patch);
  const filled = patches.filter(Boolean);
  expect({ empty: patches.length - filled.length, filled: filled.length }).toEqual(COUNTS[name]);
  expect(filled.filter((patch) => /^```|^\+\+\+ .*\r$/m.test(patch) || !patch.endsWith("\n"))).toEqual([]);
});
