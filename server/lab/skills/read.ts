import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { desc, eq } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { distillations, skillVersions } from "../../../db/schema";
import { groupBy, Refusal } from "../../engine/base";
import { authorise, type Context, type Job, newestJobOn, viewJob } from "../../platform";
import { sharesPassageWith } from "../rules/skills/leaks";
import { headingsIn, parseSkill } from "../rules/skills/skill-file";
import type { DistillationView, SkillsView, SkillView } from "../views/learning";

export type SkillVersion = typeof skillVersions.$inferSelect;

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
