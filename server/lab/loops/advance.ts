import { loopSteps } from "../../../db/schema";
import { CouldNotRun, orRefusal, parseInput, Refusal } from "../../engine/base";
import { atomically, BATCH, type Context, enqueue } from "../../platform";
import { fewestWins, type Split } from "../../platform/rules";
import { listMembers } from "../../release";
import { askGate } from "../experiments/gate";
import { planOf } from "../experiments/plan";
import { findExperiment, trialsOf } from "../experiments/read";
import { launch, stopBatch } from "../experiments/start";
import { bestArm } from "../rules/experiments/findings";
import type { LoopStep, PromptEdit } from "../rules/experiments/loop";
import { measure } from "../rules/experiments/measure";
import { type Arm, experimentRequestSchema, interleave, type Plan } from "../rules/experiments/plan";
import { spentInWords } from "../rules/experiments/words";
import { type Case, repositoriesOf } from "../rules/skills/skill";
import { casesFailedBy, refuseLeaksOfBench } from "../skills/cases";
import { findLoop, type Loop, spentByLoop, stepsOfLoop } from "./read";

/** Over what the screening cost. */
const MARGIN = 1.25;

type End = Extract<LoopStep, { kind: "end" }>;

const end = (ending: End["ending"], reason: string): End => ({ kind: "end", ending, reason });

export function planFor(
  context: Context,
  loop: Loop,
  split: Split,
  edits: PromptEdit[] = [],
  seen: string[] = [],
): Plan {
  const { budget: _budget, edits: _most, screen, ...run } = loop.settings;
  const arms = edits.map(({ title, text }) => ({ name: title, prompt: text }));
  const request = { ...run, release: loop.release, split, arms, sample: split === "train" ? screen : undefined };
  const learned_from = repositoriesOf(listMembers(context, loop.release, "train"));
  return planOf(context, parseInput(experimentRequestSchema, request), { learned_from, seen, seed: String(loop.id) });
}

/** The current configuration, and the train instances that it has failed. */
export function failuresFor(context: Context, loop: Loop): { baseline: Arm; cases: Case[] } {
  const baseline = planFor(context, loop, "train").arms[0] as Arm;
  return { baseline, cases: casesFailedBy(context, loop.release, baseline.hash) };
}

/** A held-out try that can't be won, or that the budget would cut short, would spend alpha for nothing. */
function testIfWorthIt(context: Context, loop: Loop, edit: PromptEdit, tokensPerPair: number, left: number): LoopStep {
  const plan = planFor(context, loop, "test", [edit]);
  const size = plan.instances.length;
  const wins = fewestWins(plan.gate?.alpha ?? 1);
  const led = `"${edit.title}" led on train.`;
  if (wins > size)
    return end("inconclusive", `${led} It would take ${wins} wins, and the test split has only ${size}.`);
  const tokens = size * tokensPerPair * MARGIN;
  if (tokens <= left) return { kind: "test", experiment_id: launch(context, plan, loop.id) };
  const needs = `Testing it could take ${spentInWords({ tokens, usd: null })}, which the budget no longer has.`;
  return end("spending_limit", `${led} ${needs}`);
}

/** Null while it waits for its jobs. */
function nextStep(context: Context, loop: Loop, steps: readonly LoopStep[]): LoopStep | null {
  const { id, settings } = loop;
  const last = steps.at(-1);
  const left = settings.budget - spentByLoop(context, id).tokens;
  const spent = end("spending_limit", `It has spent its budget of ${settings.budget.toLocaleString("en")} tokens.`);

  if (last && "experiment_id" in last) {
    const { plan } = findExperiment(context, last.experiment_id);
    const trials = trialsOf(context, last.experiment_id);
    if (trials.length < interleave(plan).length) return left > 0 ? null : spent;
    if (trials.some(({ outcome }) => outcome === null)) return null;
    if (last.kind === "test") {
      const { verdict, reasons } = askGate(context, last.experiment_id, 1);
      return end(verdict, reasons.join(" "));
    }
    if (last.kind === "screen") {
      const measured = measure(plan, trials);
      const best = bestArm(measured) ?? 0;
      const edit = steps.find((step) => step.kind === "propose")?.edits[best - 1];
      const tokens = trials.reduce((sum, trial) => sum + ([0, best].includes(trial.arm) ? trial.tokens : 0), 0);
      if (edit) return testIfWorthIt(context, loop, edit, tokens / plan.instances.length, left);
      const [fault] = measured.flatMap(({ faults }) => faults);
      if (fault) return end("inconclusive", `An arm of the screening is not scored. ${fault}`);
      return end("nothing_better", "No edit did better on train, so no alpha was spent.");
    }
    const silent = trials.find(({ first_prompt }) => first_prompt === null);
    if (silent && failuresFor(context, loop).cases.length === 0) {
      return end("inconclusive", `The agent never called the model on ${silent.instance_id}. ${silent.detail}`);
    }
  }
  if (left <= 0) return spent;
  if (last?.kind === "propose") {
    if (last.edits.length === 0) return end("inconclusive", "Each edit named a repository or quoted a gold patch.");
    return {
      kind: "screen",
      experiment_id: launch(context, planFor(context, loop, "train", last.edits, last.read), id),
    };
  }
  if (failuresFor(context, loop).cases.length > 0) {
    const subject = { loop_id: id, agent: settings.agent };
    enqueue(context, { kind: "propose", subject, batch: BATCH.loop(id), title: `Edits for ${settings.agent}` });
    return null;
  }
  if (last) return end("nothing_better", "It failed none of the train instances that it ran on.");
  return { kind: "survey", experiment_id: launch(context, planFor(context, loop, "train"), id) };
}

function addStep({ db }: Context, loop_id: number, step: LoopStep): void {
  db.insert(loopSteps).values({ loop_id, step }).run();
}

/** Call it in the transaction that stores a result of this batch. It does nothing unless the batch is a loop's. */
export function advanceLoop(context: Context, batch: string): void {
  const id = /^loop:(\d+)$/.exec(batch)?.[1];
  if (!id) return;
  const loop = findLoop(context, Number(id));
  const steps = stepsOfLoop(context, loop.id);
  if (steps.at(-1)?.kind === "end") return;
  const next = orRefusal(() => nextStep(context, loop, steps));
  const step = next instanceof Refusal ? end("inconclusive", next.message) : next;
  if (step) addStep(context, loop.id, step);
  if (step?.kind === "end") stopBatch(context, batch);
}

/** An edit that gives away something of the bench is dropped, and the others go on. */
export function recordEdits(context: Context, id: number, proposed: Extract<LoopStep, { kind: "propose" }>): void {
  if (stepsOfLoop(context, id).some(({ kind }) => kind !== "survey")) return;
  const edits = proposed.edits.filter(({ title, text }) => !orRefusal(() => refuseLeaksOfBench(context, title, text)));
  addStep(context, id, { ...proposed, edits });
  advanceLoop(context, BATCH.loop(id));
}

/** Asked before each run, since one that paused or failed has spent tokens and stored no result. */
export function requireLoopBudget(context: Context, id: number): void {
  if (spentByLoop(context, id).tokens < findLoop(context, id).settings.budget) return;
  atomically(context, () => advanceLoop(context, BATCH.loop(id)));
  throw new CouldNotRun("cancelled", `Loop ${id} has spent its budget.`);
}
