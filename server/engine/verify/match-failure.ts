import { z } from "zod";
import { CouldNotRun, Paused, Refusal } from "../base/errors";
import { finderIn } from "../base/quotations";
import { clip, firstLine, squeezeSpaces } from "../base/text";
import { type FailureMatch, failureMatchSchema } from "../checks/failures/match";
import { isOnlyStockWords } from "../checks/failures/stock-text";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import { abridge, type Prompt, renderPrompt } from "../task/prompt";
import { failureOf, type TestReport } from "../task/test-results";
import { type Finding, withModelMatch } from "../task/verification";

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
export async function matchByModel(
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
    const question = { promptVersion: prompt.version, messages, schema: replySchema, accept };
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
