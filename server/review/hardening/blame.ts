import { z } from "zod";
import { storedReport, type Trials } from "../../engine";
import { finderIn, Refusal } from "../../engine/base";
import { abridge, failureOf, type Prompt, problemStatement, renderPrompt } from "../../engine/task";
import { oneLine, ROOM } from "../restating/read-statement";
import { type Blame, faultSchema } from "../rules";
import { whyStopped } from "./solve";

const MOST_TESTS = 8;
const FAILURE_ROOM = 1500;

const replySchema = z.object({
  verdicts: z.array(z.object({ failure: z.int(), reason: z.string(), at_fault: faultSchema, quotation: z.string() })),
});

/**
 * Runs a solver's right fix, and asks what is at fault for each test that it fails. To blame the fix, the model must
 * quote what the statement demands, unless the test passed before.
 */
export async function blameFailures(
  patch_blob: string,
  trials: Trials,
  passedBefore: ReadonlySet<string>,
  prompt: Prompt,
): Promise<{ blames: Blame[]; unjudged: string[] }> {
  const { bench, ports, task } = trials;
  const { content } = bench.target;
  const patch = ports.blobs.readText(patch_blob);
  const { run, failed } = await trials.confirmed(patch);
  const failing = failed.map((place) => trials.tests[place] as string);
  const tests = failing.slice(0, MOST_TESTS);
  if (tests.length === 0) return { blames: [], unjudged: [] };

  const report = storedReport(content, run, ports);
  const failures = tests.map((id, place) => {
    const failure = failureOf(report, id, "") ?? report.loadFailures.values().next().value;
    const history = passedBefore.has(id) ? " (it passes on the buggy code)" : "";
    return `Failure ${place + 1}: ${id}${history}\n${abridge(failure?.message ?? "It did not run.", FAILURE_ROOM)}`;
  });
  const statement = abridge(problemStatement(content), ROOM.statement);
  const messages = renderPrompt(prompt, {
    statement,
    patch: abridge(patch, ROOM.gold),
    tests: abridge(ports.blobs.readText(content.test_patch_blob), 2 * ROOM.tests),
    failures: failures.join("\n\n"),
  });
  const accept = ({ verdicts }: z.infer<typeof replySchema>): Omit<Blame, "call_id">[] =>
    tests.map((test, place) => {
      const verdict = verdicts.find(({ failure }) => failure === place + 1);
      if (!verdict) throw new Refusal("bad_input", `it has no verdict on failure ${place + 1}`);
      const { at_fault, quotation, reason } = verdict;
      const isDemanded = at_fault === "fix" && !passedBefore.has(test);
      if (isDemanded && !finderIn(statement)(quotation.slice(0, 1000))) {
        throw new Refusal("bad_input", `its quotation for failure ${place + 1} does not occur in the statement`);
      }
      return {
        patch_blob,
        test,
        at_fault,
        run,
        reason: oneLine(isDemanded ? `${reason} The statement says: "${quotation}"` : reason, 800),
      };
    });
  try {
    const { value, call_id } = await ports.model.ask(
      { role: "judge", promptVersion: prompt.version, messages, schema: replySchema, accept },
      task,
    );
    return { blames: value.map((blame) => ({ ...blame, call_id })), unjudged: failing.slice(MOST_TESTS) };
  } catch (error) {
    task.log(`The model gave no verdict. ${whyStopped(error)}\n`);
    return { blames: [], unjudged: failing };
  }
}
