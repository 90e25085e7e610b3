import { z } from "zod";
import { CouldNotRun, isPlainText, Refusal, unixText } from "../../engine/base";
import type { EnginePorts, Task } from "../../engine/ports";
import {
  abridge,
  cleanTitle,
  neededText,
  type Probe,
  type Prompt,
  problemStatement,
  renderPrompt,
  unfairIn,
} from "../../engine/task";
import type { Budget } from "../../platform";
import { withinBudget } from "../../reproduce";
import { faultsOfStatement } from "../fairness/assess";
import { whyStopped } from "../hardening/solve";
import { type Reading, withInterface, withoutInterface } from "../rules";
import { answersOf, type ReadingInput, ROOM, readStatement } from "./read-statement";

const MOST_DRAFTS = 3;
const FAILURES = { most: 5, each: 1500 };

const draftSchema = z.object({ title: z.string(), statement: z.string() });
type Draft = z.infer<typeof draftSchema>;

interface RestateInput extends ReadingInput {
  writer: Prompt;
  failures: { test: string; message: string }[];
  probe: Pick<Probe, "tests" | "needs">;
  budget: Budget;
}

function accept(reply: Draft): Draft {
  const draft = { title: cleanTitle(reply.title), statement: unixText(reply.statement).trim() };
  if (!draft.title || !draft.statement) throw new Refusal("bad_input", "its title or its statement is empty");
  const text = draft.title + draft.statement;
  if (!isPlainText(text) || !text.isWellFormed()) throw new Refusal("bad_input", "its statement is not plain text");
  return draft;
}

/** Drafts a statement, has it read as any other is, and drafts again while that finds fault. The best draft stands. */
export async function restate(
  input: RestateInput,
  ports: EnginePorts,
  job: Task,
): Promise<Draft & { reading: Reading }> {
  const { content, required, writer, probe, budget } = input;
  const task = { ...job, ledger: withinBudget(job.ledger, budget) };
  const gold = ports.blobs.readText(content.gold_patch_blob);
  const failures = input.failures
    .slice(0, FAILURES.most)
    .map(({ test, message }) => `${test}\n${abridge(message, FAILURES.each)}`);
  const data = {
    ...answersOf(input, ports),
    original: abridge(`${content.title}\n\n${withoutInterface(content.statement)}`, ROOM.statement),
    failures: failures.join("\n\n"),
    needs:
      unfairIn(probe, required, "")
        .map(({ need }) => `${need.kind}: ${neededText(need)}`)
        .join("\n") || "None.",
  };
  let best: (Draft & { reading: Reading; faults: number }) | undefined;
  let earlier = "None.";
  try {
    for (let drafts = 1; drafts <= MOST_DRAFTS && best?.faults !== 0; drafts++) {
      task.step(`Asking the model for draft ${drafts}`, drafts / (MOST_DRAFTS + 1));
      const messages = renderPrompt(writer, { ...data, earlier });
      const { value } = await ports.model.ask(
        { role: "writer", promptVersion: writer.version, messages, schema: draftSchema, accept },
        task,
      );
      const lacking = unfairIn(probe, required, problemStatement({ ...content, ...value })).map(({ need }) => need);
      const draft = { title: value.title, statement: withInterface(value.statement, lacking) };
      const reading = await readStatement({ ...input, content: { ...content, ...draft } }, ports, task);
      const faults = [
        ...faultsOfStatement({ ...content, ...draft }, gold),
        ...reading.gives_away.map(({ quotation, reason }) => `"${quotation}" gives the fix away: ${reason}`),
        ...reading.untold.map(({ behaviour }) => `The tests check this, and the draft doesn't say it: ${behaviour}`),
      ];
      task.log(`Draft ${drafts}: ${faults.join("\n") || "no fault was found."}\n`);
      if (!best || faults.length <= best.faults) best = { ...draft, reading, faults: faults.length };
      earlier = `${value.title}\n\n${value.statement}\n\nIts faults:\n${faults.join("\n")}`;
    }
  } catch (error) {
    const why = whyStopped(error);
    if (!best) throw error instanceof CouldNotRun ? error : new CouldNotRun("refused", why);
  }
  const { title, statement, reading } = best as NonNullable<typeof best>;
  return { title, statement, reading };
}
