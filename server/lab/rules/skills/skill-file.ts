import { parse, stringify } from "yaml";
import { z } from "zod";
import { describeIssues, firstLine, messageOf, Refusal, squeezeSpaces, unixText } from "../../../engine/base";
import { skillNameSchema } from "./skill";

const frontMatterSchema = z.object({ name: skillNameSchema, description: z.string().trim().min(1).max(1024) });

export interface SkillFile extends z.infer<typeof frontMatterSchema> {
  text: string;
  body: string;
  /** Each is a lesson. */
  headings: string[];
}

function frontMatterIn(yaml: string): unknown {
  try {
    return parse(yaml, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw new Refusal("bad_input", `The skill's front matter is not YAML: ${firstLine(messageOf(error))}`);
  }
}

export function headingsIn(markdown: string): string[] {
  const prose = markdown.replace(/^```.*?^```/gms, "");
  return Array.from(prose.matchAll(/^## +(.+)/gm), ([, title = ""]) => squeezeSpaces(title));
}

/** Reads a SKILL.md in the Agent Skills format. */
export function parseSkill(given: string): SkillFile {
  const text = `${unixText(given).trim()}\n`;
  const [, yaml, body = ""] = /^---[ \t]*\n(.*?\n)---[ \t]*\n(.*)$/s.exec(text) ?? [];
  if (yaml === undefined) {
    throw new Refusal("bad_input", "A SKILL.md starts with its name and description, between two lines of ---.");
  }
  const front = frontMatterSchema.safeParse(frontMatterIn(yaml));
  if (!front.success) throw new Refusal("bad_input", `In the front matter, ${describeIssues(front.error.issues)}.`);
  if (!body.trim()) throw new Refusal("bad_input", "The skill has nothing below its front matter.");
  return { ...front.data, text, body: body.trim(), headings: headingsIn(body) };
}

export function writeSkill(
  name: string,
  description: string,
  lessons: readonly { title: string; text: string }[],
): string {
  const front = stringify({ name, description: squeezeSpaces(description) }, { lineWidth: 0 });
  const sections = lessons.map(({ title, text }) => `## ${squeezeSpaces(title)}\n\n${text.trim()}\n`);
  return `---\n${front}---\n\n${sections.join("\n")}`;
}
