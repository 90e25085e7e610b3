import { desc } from "drizzle-orm";
import { skillVersions } from "../../../db/schema";
import type { Context } from "../../platform";
import { sharesPassageWith } from "../rules/skills/leaks";
import { headingsIn, parseSkill } from "../rules/skills/skill-file";
import type { SkillVersion } from "./read";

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
