import { z } from "zod";
import { clip, Refusal, squeezeSpaces } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";
import { abridge, renderPrompt } from "../../engine/task";
import { defineStage, loadPrompt, PRIORITY, type Stage } from "../../platform";
import { stepsOf } from "../../platform/rules";
import { failuresFor, recordEdits } from "../loops/advance";
import { findLoop } from "../loops/read";
import { guidanceOf } from "../rules/agents/definition";
import type { PromptEdit } from "../rules/experiments/loop";
import { refuseLeaks } from "../rules/skills/leaks";
import {
  type Case,
  type Failure,
  failuresOf,
  type Lesson,
  parseSkill,
  repositoriesOf,
  writeSkill,
} from "../rules/skills/skill";
import { casesToDistil } from "../skills/cases";
import { findDistillation, recordDistilled } from "../skills/skills";

const ROOM = { issue: 2000, fix: 2500, patch: 1200, step: 400, steps: 4, instructions: 12_000, lesson: 2000 };

const pointSchema = z.object({ title: z.string(), text: z.string(), cases: z.array(z.int()) });
type Point = { title: string; text: string; behind: Case[] };

function describeFailure({ outcome, reason, patch_blob, trajectory_blob }: Failure, blobs: BlobStore): string {
  const steps = trajectory_blob ? stepsOf(JSON.parse(blobs.readText(trajectory_blob))).slice(-ROOM.steps) : [];
  return [
    `A failed run (${outcome}): ${clip(reason, ROOM.step)}`,
    `Its patch:\n${abridge(blobs.readText(patch_blob), ROOM.patch) || "(none)"}`,
    ...steps.map(({ role, text }) => `Near its end, ${clip(role, 20)}: ${abridge(text, ROOM.step)}`),
  ].join("\n\n");
}

function describeCases(cases: readonly Case[], blobs: BlobStore): string {
  const describe = ({ component, statement, gold_blob, failure }: Case, index: number): string[] => [
    `----- CASE ${index + 1}${component ? `, in ${component}` : ""} -----`,
    abridge(statement, ROOM.issue),
    `The real fix:\n${abridge(blobs.readText(gold_blob), ROOM.fix)}`,
    ...(failure ? [describeFailure(failure, blobs)] : []),
  ];
  return cases.flatMap(describe).join("\n\n");
}

/** Each must rest on cases that the model was shown. */
function grounded(points: z.infer<typeof pointSchema>[], cases: readonly Case[], most: number): Point[] {
  if (points.length === 0 || points.length > most) throw new Refusal("bad_input", `Give from 1 to ${most}.`);
  const all = points.map(({ text, cases: numbers, ...point }) => {
    const title = clip(squeezeSpaces(point.title), 100).toWellFormed();
    if (!title || !text.trim() || text.length > ROOM.lesson) {
      throw new Refusal("bad_input", `Each needs a title, and a text of at most ${ROOM.lesson} characters.`);
    }
    const behind = [...new Set(numbers)].map((number) => cases[number - 1]);
    if (behind.length > 0 && behind.every((each) => each !== undefined)) {
      return { title, text: text.trim().toWellFormed(), behind };
    }
    throw new Refusal("bad_input", `"${title}" must cite cases, by numbers from 1 to ${cases.length}.`);
  });
  const isRepeated = (part: "title" | "text"): boolean => new Set(all.map((point) => point[part])).size < all.length;
  if (isRepeated("title") || isRepeated("text")) throw new Refusal("bad_input", "No two may be the same.");
  return all;
}

/** Against the cases alone, as the model is told why. The whole bench is checked when the result is stored. */
function refuseLeaksOf(what: string, text: string, cases: readonly Case[], blobs: BlobStore): void {
  const patches = cases.map(({ instance_id, gold_blob }) => ({ instance_id, patch: blobs.readText(gold_blob) }));
  refuseLeaks(what, text, repositoriesOf(cases), patches);
}

export const distilStage: Stage<"distil", number> = defineStage({
  kind: "distil",
  label: "Distil",
  needs: ["model"],
  priority: PRIORITY.starter,
  subject: z.int(),
  link: () => ({ noun: "skills", url: "/agents/skills" }),
  prepare(context, job) {
    const { name, release, component } = findDistillation(context, job.subject);
    const prompt = loadPrompt("skill-writer", context.config.packageRoot);
    return { prompt, name, component, cases: casesToDistil(context, release, component) };
  },
  async run({ prompt, name, component, cases }, { model, blobs }, task) {
    task.step("Asking the model", 0.5);
    const scope = component ? `bugs in a harness's ${component}` : "bugs in any part of a harness";
    const schema = z.object({ description: z.string(), lessons: z.array(pointSchema) });
    function accept(reply: z.infer<typeof schema>): { text: string; lessons: Lesson[] } {
      const points = grounded(reply.lessons, cases, 12);
      const { text, headings } = parseSkill(writeSkill(name, reply.description.toWellFormed(), points));
      if (headings.length !== points.length) throw new Refusal("bad_input", "A lesson's text may hold no heading.");
      refuseLeaksOf("The skill", text, cases, blobs);
      const lessons = points.map(({ title, behind }) => {
        return { title, instances: behind.map(({ instance_id }) => instance_id), failures: failuresOf(behind) };
      });
      return { text, lessons };
    }
    const messages = renderPrompt(prompt, { scope, cases: describeCases(cases, blobs) });
    const { value, call_id } = await model.ask(
      { role: "writer", promptVersion: prompt.version, messages, schema, accept },
      task,
    );
    return { ...value, learned_from: repositoriesOf(cases), cases: cases.length, call_id };
  },
  commit: (context, job, made) => recordDistilled(context, job.subject, made),
});

export const proposeStage: Stage<"propose", { loop_id: number; agent: string }> = defineStage({
  kind: "propose",
  label: "Propose",
  needs: ["model"],
  priority: PRIORITY.agents,
  subject: z.object({ loop_id: z.int(), agent: z.string() }),
  link: ({ subject }) => ({ noun: "loop", url: `/agents/current?agent=${subject.agent}` }),
  prepare(context, job) {
    const loop = findLoop(context, job.subject.loop_id);
    const { baseline, cases } = failuresFor(context, loop);
    const prompt = loadPrompt("edit-proposer", context.config.packageRoot);
    return { prompt, guidance: guidanceOf(baseline.definition), most: loop.settings.edits, cases };
  },
  async run({ prompt, guidance, most, cases }, { model, blobs }, task) {
    task.step("Asking the model", 0.5);
    const schema = z.object({ edits: z.array(pointSchema) });
    const accept = (reply: z.infer<typeof schema>): PromptEdit[] =>
      grounded(reply.edits, cases, most).map(({ title, text, behind }) => {
        refuseLeaksOf(`"${title}"`, text, cases, blobs);
        return { title, text, failures: failuresOf(behind) };
      });
    const messages = renderPrompt(prompt, {
      instructions: abridge(guidance ?? "(Nothing has been added to the agent's own.)", ROOM.instructions),
      cases: describeCases(cases, blobs),
      most: String(most),
    });
    const { value, call_id } = await model.ask(
      { role: "writer", promptVersion: prompt.version, messages, schema, accept },
      task,
    );
    return { edits: value, read: cases.map(({ instance_id }) => instance_id), call_id };
  },
  commit: (context, job, proposed) => recordEdits(context, job.subject.loop_id, { kind: "propose", ...proposed }),
});
