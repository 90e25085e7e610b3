import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { finderOf } from "../../../db/rows";
import { distillations, skillVersions } from "../../../db/schema";
import { CouldNotRun, groupBy, LIMITS, orRefusal, parseInput, Refusal } from "../../engine/base";
import { componentSchema, NO_MODEL } from "../../engine/task";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  type Job,
  newestJobOn,
  viewJob,
} from "../../platform";
import { sharesPassageWith } from "../rules/skills/leaks";
import { headingsIn, parseSkill, skillNameSchema } from "../rules/skills/skill";
import type { DistillationView, SkillsView, SkillView } from "../views/learning";
import { casesToDistil, refuseLeaksOfBench } from "./cases";

type SkillVersion = typeof skillVersions.$inferSelect;

/** Newest first. */
export const versionsOf = ({ db }: Context, name: string): SkillVersion[] =>
  db.select().from(skillVersions).where(eq(skillVersions.name, name)).orderBy(desc(skillVersions.version)).all();

export const findDistillation = finderOf(distillations, "distillation");

/** By NAME, which is its newest version, or NAME@VERSION. */
export function findSkill(context: Context, reference: string): SkillVersion {
  const [name = "", number] = reference.trim().toLowerCase().split(/@v?/);
  const all = versionsOf(context, name);
  const found = all.find(({ version }) => number === undefined || String(version) === number);
  if (found) return found;
  const why = all.length > 0 ? `${name} has versions 1 to ${all.length}.` : `There is no skill "${name}".`;
  throw new Refusal("not_found", why);
}

function viewVersion(context: Context, row: SkillVersion): SkillView["versions"][number] {
  const { version, author, created_at, distillation_id, cases, call_id } = row;
  const from = distillation_id === null ? null : findDistillation(context, distillation_id);
  const source =
    from && call_id ? { release: from.release, component: from.component, cases: cases ?? 0, call_id } : null;
  return { version, author, created_at, source };
}

export function getSkill(context: Context, reference: string): SkillView {
  authorise(context, "curator");
  const row = findSkill(context, reference);
  const { name, text, lessons, learned_from } = row;
  const versions = versionsOf(context, name).map((each) => viewVersion(context, each));
  const { description } = parseSkill(text);
  return { ...viewVersion(context, row), name, description, text, lessons, learned_from, versions };
}

/** A unified diff, which is empty where they are the same. */
export function compareSkills(context: Context, from: string, to: string): { patch: string } {
  authorise(context, "curator");
  const a = findSkill(context, from).text;
  const b = findSkill(context, to).text;
  const options = { headerOptions: FILE_HEADERS_ONLY };
  return { patch: a === b ? "" : createTwoFilesPatch("a/SKILL.md", "b/SKILL.md", a, b, undefined, undefined, options) };
}

export function getDistillation(context: Context, id: number): DistillationView {
  authorise(context, "curator");
  const { name } = findDistillation(context, id);
  const made = versionsOf(context, name).find(({ distillation_id }) => distillation_id === id);
  return { id, name, job: viewJob(context, newestJobOn(context, "distil", id) as Job), version: made?.version ?? null };
}

export function listSkills(context: Context): SkillsView {
  authorise(context, "curator");
  const { db } = context;
  const names = db.selectDistinct({ name: skillVersions.name }).from(skillVersions).orderBy(skillVersions.name).all();
  const asked = groupBy(db.select().from(distillations).orderBy(desc(distillations.id)).all(), ({ name }) => name);
  return {
    skills: names.map(({ name }) => {
      const { text: _text, versions: _all, learned_from: _from, ...skill } = getSkill(context, name);
      return { ...skill, lessons: skill.lessons.length };
    }),
    distilling: [...asked.values()]
      .flatMap(([latest]) => (latest ? getDistillation(context, latest.id) : []))
      .filter(({ job }) => job.state !== "done" && job.state !== "cancelled"),
  };
}

/**
 * The skills that a text has a passage of, or the heading of a lesson that cites instances, newest first. What they
 * learned from goes with their words, whatever name or file those travel under.
 */
export function skillsBehind({ db }: Context, text: string): SkillVersion[] {
  const isShared = sharesPassageWith(text);
  const headings = new Set(headingsIn(text));
  const all = db.select().from(skillVersions).orderBy(desc(skillVersions.created_at)).all();
  return all.filter(
    (skill) =>
      skill.learned_from.length > 0 &&
      (skill.lessons.some(({ title, instances }) => instances.length > 0 && headings.has(title)) ||
        isShared(parseSkill(skill.text).body)),
  );
}

export const learnedFrom = (sources: readonly { learned_from: readonly string[] }[]): string[] =>
  [...new Set(sources.flatMap(({ learned_from }) => learned_from))].sort();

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
  if (!context.config.connections.hasModel()) throw new Refusal("conflict", NO_MODEL);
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
