import { z } from "zod";
import { CouldNotRun, clip, finderIn, firstLine, Paused, Refusal, squeezeSpaces } from "../base";
import { type FailureMatch, failureMatchSchema, isOnlyStockWords, type Reported } from "../checks";
import type { EnginePorts, Task } from "../ports";
import { abridge, type Prompt, renderPrompt } from "../task/model";
import { failureOf, type TestReport } from "../task/test-results";
import { type Finding, withModelMatch } from "../task/verification";
import type { VersionContent } from "../task/version";

const ROOM = { issue: 8000, tests: 8000, failure: 1500 };
const MOST_FAILURES = 5;

const replySchema = z.object({
  issue_quotation: z.string(),
  failure_quotation: z.string(),
  reason: z.string(),
  verdict: failureMatchSchema.shape.verdict,
});

function quoted(text: string, quotation: string, where: string): string {
  const span = finderIn(text)(quotation.slice(0, 1000));
  if (!span) throw new Refusal("bad_input", `its quotation does not occur in the ${where}`);
  return text.slice(span.start, span.end).toWellFormed();
}

/** Asks the model where rules can't tell whether the failure is the reported one. With no answer, it stays unclear. */
async function matchByModel(
  finding: Finding,
  evidence: { prompt: Prompt; issue: string; testPatch: string; before: TestReport },
  { model }: EnginePorts,
  task: Task,
): Promise<Finding> {
  const unclear = finding.tests.filter(({ match }) => match?.verdict === "unclear");
  const failures = unclear
    .slice(0, MOST_FAILURES)
    .map(({ id }) => {
      const { message = "", output = "" } = failureOf(evidence.before, id, "") ?? {};
      return `${id}\n${abridge(`${message}\n${output}`.trim(), ROOM.failure)}`;
    })
    .join("\n\n");
  const issue = abridge(evidence.issue, ROOM.issue);
  const accept = (reply: z.infer<typeof replySchema>): FailureMatch => ({
    // A runner's stock text is no evidence, whoever quotes it.
    verdict: reply.verdict === "matched" && isOnlyStockWords(reply.issue_quotation) ? "unclear" : reply.verdict,
    reason: `The model's reading: ${clip(squeezeSpaces(reply.reason), 500).toWellFormed()}`,
    excerpt: firstLine(quoted(failures, reply.failure_quotation, "failures")),
    issue_quotation: quoted(issue, reply.issue_quotation, "issue"),
  });

  task.step("Asking the model whether this is the reported failure", 0.98);
  const { prompt } = evidence;
  const messages = renderPrompt(prompt, { issue, tests: abridge(evidence.testPatch, ROOM.tests), failures });
  try {
    const question = { role: "judge" as const, promptVersion: prompt.version, messages, schema: replySchema, accept };
    const { value, call_id } = await model.ask(question, task);
    // Failures that it was not shown may be the reported one.
    const verdict = value.verdict === "mismatch" && unclear.length > MOST_FAILURES ? "unclear" : value.verdict;
    return withModelMatch(finding, { ...value, verdict, call_id });
  } catch (error) {
    if (!(error instanceof CouldNotRun) || error instanceof Paused) throw error;
    task.log(`The model gave no answer, so the match stays unclear. ${error.message}\n`);
    return finding;
  }
}

export const reportedIn = (content: VersionContent, { blobs }: EnginePorts): Reported => ({
  issue: `${content.title}\n${content.statement}`,
  expectedFailure: content.expected_failure,
  goldPatch: blobs.readText(content.gold_patch_blob),
});

export interface Matching {
  /** Null where no model is to be asked. */
  match_prompt: Prompt | null;
  /** What the model said of this version's failure before. It is not asked twice. */
  earlier_match: FailureMatch | null;
}

export async function withMatch(
  finding: Finding,
  { content, before }: { content: VersionContent; before: TestReport | undefined },
  { match_prompt, earlier_match }: Matching,
  ports: EnginePorts,
  task: Task,
): Promise<Finding> {
  if (finding.state !== "verified" || finding.match?.verdict !== "unclear") return finding;
  if (earlier_match) return withModelMatch(finding, earlier_match);
  if (!match_prompt || !before) return finding;
  const { issue } = reportedIn(content, ports);
  const testPatch = ports.blobs.readText(content.test_patch_blob);
  return matchByModel(finding, { prompt: match_prompt, issue, testPatch, before }, ports, task);
}
