import { parse, stringify } from "yaml";
import { z } from "zod";
import { describeIssues, firstLine, messageOf, Refusal, squeezeSpaces, unixText } from "../../../engine/base";

/** As the Agent Skills format has it. */
export const skillNameSchema = z
  .string()
  .trim()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case letters and digits, with single hyphens between them");

export const lessonSchema = z.object({
  title: z.string().describe("Its heading in the skill"),
  instances: z.array(z.string()).describe("The train instances behind it. None for one that a curator wrote"),
  failures: z
    .array(z.object({ prediction_id: z.int(), instance_id: z.string() }))
    .describe("Their runs that were read"),
});
export type Lesson = z.infer<typeof lessonSchema>;

/** A stored run that its tests failed. */
export interface Failure {
  prediction_id: number;
  instance_id: string;
  outcome: string;
  reason: string;
  patch_blob: string;
  trajectory_blob: string | null;
}

/** A train instance, as the model is shown it. */
export interface Case {
  instance_id: string;
  repo: string;
  component: string | null;
  statement: string;
  gold_blob: string;
  failure: Failure | null;
}

export const failuresOf = (cases: readonly Case[]): Lesson["failures"] =>
  cases.flatMap(({ failure, instance_id }) => (failure ? { prediction_id: failure.prediction_id, instance_id } : []));

export const repositoriesOf = (members: readonly { repo: string }[]): string[] =>
  [...new Set(members.map(({ repo }) => repo.toLowerCase()))].sort();

const frontMatterSchema = z.object({ name: skillNameSchema, description: z.string().trim().min(1).max(1024) });

interface SkillFile extends z.infer<typeof frontMatterSchema> {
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
