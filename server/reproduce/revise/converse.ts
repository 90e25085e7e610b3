import { z } from "zod";
import { CouldNotRun, plural } from "../../engine/base";
import type { FixHistory, Model, Task } from "../../engine/ports";
import { type Prompt, renderPrompt } from "../../engine/task";
import type { Budget } from "../../platform";
import type { Used } from "../rules/next";
import { environmentSchema } from "../rules/recipe";
import { lookUp } from "./briefing";
import { BudgetSpent, withinBudget } from "./within-budget";

const MOST_LOOK_UPS = 3;

// A server that ignores the schema tends to leave out what is empty.
const strings = z.preprocess((value) => value ?? [], z.array(z.string()));
const orNull = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | null> =>
  z.preprocess((value) => value ?? null, schema.nullable());
const repairSchema = z.object({
  note: z.string(),
  read: strings,
  search: strings,
  environment: orNull(environmentSchema),
});
const revisionSchema = repairSchema.extend({
  test: orNull(z.object({ path: z.string(), content: z.string() })),
});
export type Proposal = z.infer<typeof repairSchema> & Partial<Pick<z.infer<typeof revisionSchema>, "test">>;

interface Conversation {
  prompt: Prompt;
  data: Record<string, string>;
  project: string[];
  mayWriteTest: boolean;
  budget: Budget;
  used: Used;
}

/** Asks until the model stops looking things up. Without a proposal, it gives the reason. */
export async function converse(
  { prompt, data, project, mayWriteTest, budget, used }: Conversation,
  { model, history }: { model: Model; history: FixHistory },
  task: Task,
): Promise<Proposal | { unanswered: string }> {
  const ledger = withinBudget(task.ledger, budget, used);
  const schema: z.ZodType<Proposal> = mayWriteTest ? revisionSchema : repairSchema;
  const seen = new Set(project);
  try {
    for (let left = MOST_LOOK_UPS; left >= 0; left--) {
      const allowance = left > 0 ? `You may look things up ${plural(left, "more time")}.` : "Answer now.";
      const messages = renderPrompt(prompt, { ...data, project: [...seen].join("\n\n"), allowance });
      const question = {
        role: "writer" as const,
        promptVersion: prompt.version,
        messages,
        schema,
        accept: (reply: Proposal) => reply,
      };
      const { value } = await model.ask(question, { ...task, ledger });
      const wanted = [...value.read, ...value.search];
      if (value.test || value.environment || wanted.length === 0) return value;
      task.log(`The model looks up ${JSON.stringify(wanted).slice(0, 500)}.\n`);
      for (const result of await lookUp(history, value)) seen.add(result);
    }
    return { unanswered: "The model kept looking things up, and proposed nothing." };
  } catch (error) {
    if (error instanceof BudgetSpent) return { unanswered: "The budget ran out before the model proposed anything." };
    if (error instanceof CouldNotRun && error.why === "bad_reply") return { unanswered: error.message };
    throw error;
  }
}
