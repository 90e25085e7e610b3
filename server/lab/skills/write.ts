import { z } from "zod";
import { distillations, skillVersions } from "../../../db/schema";
import { CouldNotRun, LIMITS, orRefusal, parseInput, Refusal } from "../../engine/base";
import { componentSchema, NO_MODEL } from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, enqueue } from "../../platform";
import { skillNameSchema } from "../rules/skills/skill";
import { parseSkill } from "../rules/skills/skill-file";
import type { DistillationView, SkillView } from "../views/learning";
import { casesToDistil, refuseLeaksOfBench } from "./cases";
import {
  findDistillation,
  findSkill,
  getDistillation,
  getSkill,
  learnedFrom,
  type SkillVersion,
  skillsBehind,
  versionsOf,
} from "./read";

export const distilSchema = z.strictObject({
  release: z.string(),
  component: componentSchema.optional().describe("By default, the skill is general"),
  name: skillNameSchema.optional().describe("A name that exists gets a new version"),
});

export function startDistilling(context: Context, input: unknown): DistillationView {
  authorise(context, "curator");
  const { release, component = null, name = `${component ?? "harness"}-repair` } = parseInput(distilSchema, input);
  if (casesToDistil(context, release, component).length === 0) {
    throw new Refusal("conflict", `The train split of ${release} has no ${component ? `${component} ` : ""}instance.`);
  }
  if (!context.config.model) throw new Refusal("conflict", NO_MODEL);
  return atomically(context, () => {
    const { id } = context.db.insert(distillations).values({ name, release, component }).returning().get();
    enqueue(context, { kind: "distil", subject: id, batch: BATCH.distillation(id), title: name });
    audit(context, "skill.distil", name, { release, component });
    return getDistillation(context, id);
  });
}

type Made = Pick<SkillVersion, "text" | "lessons" | "learned_from" | "cases" | "call_id">;

export function recordDistilled(context: Context, distillation_id: number, made: Made): CouldNotRun | undefined {
  const { name } = findDistillation(context, distillation_id);
  const leak = orRefusal(() => refuseLeaksOfBench(context, "The model's skill", made.text));
  if (leak) return new CouldNotRun("bad_reply", leak.message);
  const version = versionsOf(context, name).length + 1;
  context.db
    .insert(skillVersions)
    .values({ ...made, name, version, distillation_id })
    .run();
  return undefined;
}

export const saveSkillSchema = z.strictObject({
  text: z.string().max(LIMITS.skillBytes).describe("A SKILL.md. Its front matter names the skill"),
  from: z.string().optional().describe("The skill that it is an edit of, which matters if it is renamed"),
  after: z.int().optional().describe("The newest version that its writer saw. A newer one is a conflict"),
});

/** Under any name, a skill keeps what it learned from, and a lesson its evidence for as long as it keeps its heading. */
export function saveSkill(context: Context, input: unknown): SkillView {
  authorise(context, "curator");
  const given = parseInput(saveSkillSchema, input);
  const { name, text, headings } = parseSkill(given.text);
  refuseLeaksOfBench(context, "The skill", text);
  return atomically(context, () => {
    const earlier = versionsOf(context, name);
    const [newest] = earlier;
    if (newest?.text === text) return getSkill(context, name);
    const edited = given.from === undefined ? null : findSkill(context, given.from).name;
    if (newest && (edited === null ? given.after === 0 : edited !== name)) {
      throw new Refusal("conflict", `There is already a skill called ${name}. Choose another name, or edit that one.`);
    }
    if (newest && given.after !== undefined && given.after !== newest.version) {
      throw new Refusal("conflict", `Version ${newest.version} of ${name} was saved meanwhile. Read it first.`);
    }
    const sources = [...earlier, ...(edited ? versionsOf(context, edited) : []), ...skillsBehind(context, text)];
    const known = sources.flatMap(({ lessons }) => lessons);
    const lessons = headings.map(
      (title) => known.find((lesson) => lesson.title === title) ?? { title, instances: [], failures: [] },
    );
    const learned_from = learnedFrom(sources);
    context.db
      .insert(skillVersions)
      .values({ name, version: earlier.length + 1, text, lessons, learned_from, author: context.actor })
      .run();
    audit(context, "skill.save", name, { version: earlier.length + 1 });
    return getSkill(context, name);
  });
}
