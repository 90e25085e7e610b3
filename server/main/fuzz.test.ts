import fc from "fast-check";
import { test } from "vitest";
import { mutantsOf } from "../../e2e/support/fuzz/mutations";
import { PARSERS, parseOrRefuse } from "../../e2e/support/fuzz/parsers";

const numRuns = Number(process.env.TEST_FUZZ_RUNS ?? 40);
const seed = Number(process.env.TEST_FUZZ_SEED ?? 1);

test.each(PARSERS)(
  "$name is read, and any damage to it gives a value or a refusal",
  { timeout: 60_000 + 50 * numRuns },
  async (parser) => {
    // Damage to a sample that is refused anyway would reach little of its parser.
    for (const sample of parser.samples) await parser.parse(sample);
    await fc.assert(
      fc.asyncProperty(mutantsOf(parser.samples), (text) => parseOrRefuse(parser, text)),
      { seed, numRuns },
    );
  },
);
