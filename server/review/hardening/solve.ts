import { z } from "zod";
import { prepareBench } from "../../engine";
import { CouldNotRun } from "../../engine/base";
import type { EnginePorts, Task, TestTarget } from "../../engine/ports";
import type { Prompt } from "../../engine/task";
import type { Budget } from "../../platform";
import { BudgetSpent, withinBudget } from "../../reproduce";
import { oneLine } from "../restating/read-statement";
import { Session, withShell } from "./session";

const MOST_TURNS = 20;

const answerSchema = z.object({ done: z.boolean(), note: z.string() });

interface SolveInput {
  target: TestTarget;
  prompt: Prompt;
  data: Record<string, string>;
  budget: Budget;
}

/** Why the model stopped short, where the error is only that. */
export function whyStopped(error: unknown): string {
  // A conversation can outgrow what the model takes in.
  const isModels = error instanceof CouldNotRun && (error.why === "bad_reply" || error.why === "bad_input");
  if (isModels || error instanceof BudgetSpent) return error.message;
  throw error;
}

/** A solver that doesn't finish gives no patch, since half a fix is neither right nor plausible. */
export async function solve(
  { target, prompt, data, budget }: SolveInput,
  ports: EnginePorts,
  job: Task,
): Promise<{ patch_blob: string | null; note: string }> {
  const bench = await prepareBench(target, ports, job);
  const task = { ...job, ledger: withinBudget(job.ledger, budget) };
  task.step("The model is working on a fix", 0.3);
  return withShell(bench, budget, async (shell) => {
    const answer = await new Session(shell, "solver", prompt, data, MOST_TURNS, ports, task)
      .answer(answerSchema)
      .catch((error: unknown) => ({ done: false, note: whyStopped(error) }));
    const patch = answer?.done ? await shell.changes() : null;
    const note = oneLine(answer?.note ?? "It ran out of turns.");
    task.log(`\n${patch ? "It wrote a patch." : "It wrote no patch."} ${note}\n`);
    return { patch_blob: patch ? ports.blobs.put(patch) : null, note };
  });
}
