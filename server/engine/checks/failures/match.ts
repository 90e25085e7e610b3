import { z } from "zod";
import { clip, firstLine, squeezeSpaces } from "../../base/text";
import type { TestFailure } from "../../task/test-results";
import { ASSERTION, breakageOf, isDescribed, nameOfTheFix } from "./breakage";
import { errorsIn, factsOf, quotedLine, sharedType, withoutType } from "./issue-facts";
import { isOnlyStockWords } from "./stock-text";

export const failureMatchSchema = z.object({
  verdict: z.enum(["matched", "unclear", "mismatch"]),
  reason: z.string(),
  excerpt: z.string().describe("Text of the log before the fix that shows the failure"),
  issue_quotation: z.string().optional().describe("Where the model decided: the issue's words that it went by"),
  call_id: z.int().optional().describe("The model call, where rules could not tell"),
});
export type FailureMatch = z.infer<typeof failureMatchSchema>;

export interface Reported {
  /** The issue's title and body. */
  issue: string;
  expectedFailure: string | null;
  goldPatch?: string;
}

const holds = (text: string, part: string): boolean => squeezeSpaces(text).includes(squeezeSpaces(part));

const holdsExpected = ({ message, output }: TestFailure, { expectedFailure }: Reported): boolean =>
  expectedFailure !== null && holds(`${message}\n${output}`, expectedFailure);

/** An expected text such as "AssertionError" has to be there, but any failure has it. */
const isExpected = (failure: TestFailure, reported: Reported): boolean =>
  holdsExpected(failure, reported) && !isOnlyStockWords(reported.expectedFailure ?? "");

/** Why a failure says nothing about the bug, so that no solver could be asked to pass its test. Null if it may. */
export function whyUnfair(failure: TestFailure, reported: Reported): string | null {
  const breakage = breakageOf(failure);
  if (breakage && !isDescribed(reported.issue, failure, breakage)) {
    return `It fails with ${breakage} that the issue doesn't describe`;
  }
  const name = !isExpected(failure, reported) && nameOfTheFix(failure, reported.issue, reported.goldPatch ?? "");
  return name ? `It uses ${name}, which only the fix introduces and the issue doesn't mention` : null;
}

/** The same error about other data: the words agree as far as both go, but for quoted values, numbers and one more. */
function isAlike(a: string, b: string): boolean {
  const wordsOf = (text: string): string[] => text.replace(/'[^']*'|"[^"]*"|\d+/g, "_").match(/\w+/g) ?? [];
  const wordsA = wordsOf(a);
  const wordsB = wordsOf(b);
  const shared = Math.min(wordsA.length, wordsB.length);
  const differing = wordsA.slice(0, shared).filter((word, index) => word !== wordsB[index]).length;
  // In a short message, one word is what tells two errors apart.
  return differing <= (shared >= 8 ? 1 : 0);
}

/** The error that the issue reports, where the failure is plainly another one. */
function otherErrorReported({ message, output }: TestFailure, issue: string): string | undefined {
  if (ASSERTION.test(firstLine(message))) return undefined;
  const { types, errors } = factsOf(issue);
  const type = sharedType(issue, message);
  if (!type) return [...types].some((each) => output.includes(each)) ? undefined : [...types][0];

  const reported = errors.filter((error) => error.type === type);
  const seen = errorsIn(message);
  const isSame = reported.some((error) => seen.some((each) => isAlike(error.message, each.message)));
  return reported[0] && !isSame ? `${type}: ${clip(reported[0].message, 120)}` : undefined;
}

/** Whether a test's failure before the fix is the one that was reported. */
export function matchFailure(failure: TestFailure, reported: Reported): FailureMatch {
  const { issue, expectedFailure } = reported;
  const headline = firstLine(failure.message);
  const seen = clip(headline, 240);
  const answer = (verdict: FailureMatch["verdict"], reason: string, excerpt?: string): FailureMatch => ({
    verdict,
    reason,
    excerpt: excerpt ?? withoutType(headline).slice(0, 120),
  });

  const unfair = whyUnfair(failure, reported);
  if (unfair) return answer("mismatch", `${unfair}: ${seen}`);
  if (expectedFailure !== null && !holdsExpected(failure, reported)) {
    return answer("mismatch", `Its output doesn't hold the expected text "${expectedFailure}". It fails with: ${seen}`);
  }
  if (expectedFailure !== null && isExpected(failure, reported)) {
    return answer("matched", `Its output holds the expected text "${expectedFailure}".`, firstLine(expectedFailure));
  }

  const quoted = quotedLine(issue, failure.message);
  if (quoted)
    return answer("matched", `The issue and the failure both say "${clip(quoted, 240)}".`, withoutType(quoted));

  const breakage = breakageOf(failure);
  const other =
    breakage === null || breakage === "an error while loading" ? otherErrorReported(failure, issue) : undefined;
  if (other) {
    const advice = "if that is the bug, give it as the expected failure";
    return answer("mismatch", `The issue reports ${other}, but it fails with: ${seen} (${advice})`);
  }
  if (breakage) return answer("matched", `The issue describes this failure: ${seen}`);
  const given = expectedFailure === null ? "No expected failure was given" : "Any failure could hold the expected text";
  const quotes = factsOf(issue).squeezed.includes(squeezeSpaces(withoutType(headline)))
    ? "quotes nothing that is particular to"
    : "doesn't quote";
  return answer("unclear", `${given}, and the issue ${quotes} this one: ${seen}`);
}
