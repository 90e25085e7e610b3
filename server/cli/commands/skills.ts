import { type Command, Option } from "commander";
import { componentSchema } from "../../domain/bug-request";
import { CouldNotRun } from "../../domain/errors";
import { LIMITS } from "../../domain/limits";
import { clip, plural } from "../../domain/text";
import { BATCH } from "../../services/jobs/enqueue";
import { compareSkills, getDistillation, getSkill, listSkills } from "../../services/skills/read";
import { saveSkill, startDistilling } from "../../services/skills/write";
import type { SkillView } from "../../views/learning";
import { readUserText } from "../arguments";
import { finishWork } from "../finish-work";
import type { OpenSession } from "../session";
import { table } from "../table";

function describeLessons({ name, version, lessons }: SkillView): string {
  const rows = lessons.map(({ title, instances }) => [clip(title, 70), instances.join(", ")]);
  return `${table(["LESSON", "FROM"], rows)}\n\n${name}@${version} has ${plural(lessons.length, "lesson")}.`;
}

export function addSkillCommands(program: Command, open: OpenSession): void {
  const skill = program.command("skill").description("distil repair skills from a train split, and edit them");

  skill
    .command("distil")
    .alias("distill")
    .description("have the model write a SKILL.md from train's issues, fixes and failed runs")
    .requiredOption("--release <name>")
    .addOption(new Option("--component <component>", "default: all of them").choices(componentSchema.options))
    .option("--name <name>", "one that exists gets a new version (default: harness-repair, or COMPONENT-repair)")
    .action(async (options: object, command: Command) => {
      const session = open(command);
      const { id } = startDistilling(session.context, options);
      await finishWork(session, [BATCH.distillation(id)], () => [0.5]);
      const { name, version, job } = getDistillation(session.context, id);
      if (version === null) throw new CouldNotRun(job.cause ?? "unexpected", job.error ?? "It did not finish.");
      const made = getSkill(session.context, `${name}@${version}`);
      session.print(made, () => describeLessons(made));
    });

  skill
    .command("list")
    .description("list the skills")
    .action((_options: unknown, command: Command) => {
      const session = open(command);
      const { skills } = listSkills(session.context);
      const rows = skills.map(({ name, version, description }) => [`${name}@${version}`, clip(description, 90)]);
      session.print(skills, () => table(["SKILL", "DESCRIPTION"], rows));
    });

  skill
    .command("show")
    .description("print a SKILL.md")
    .argument("<skill>", "NAME or NAME@VERSION")
    .option("--lessons", "print the instances behind each lesson instead")
    .action((reference: string, { lessons }: { lessons?: true }, command: Command) => {
      const session = open(command);
      const found = getSkill(session.context, reference);
      session.print(found, () => (lessons ? describeLessons(found) : found.text.trimEnd()));
    });

  skill
    .command("save")
    .description("store a SKILL.md as the next version of the skill that it names")
    .argument("<file>")
    .option("--from <skill>", "the skill that it is an edit of, if you renamed it")
    .action(async (file: string, { from }: { from?: string }, command: Command) => {
      const text = await readUserText(file, LIMITS.skillBytes);
      const session = open.orCreate(command);
      const saved = saveSkill(session.context, { text, from });
      session.print(saved, () => describeLessons(saved));
    });

  skill
    .command("diff")
    .description("compare two skills or versions")
    .argument("<from>")
    .argument("<to>")
    .action((from: string, to: string, _options: unknown, command: Command) => {
      const session = open(command);
      const compared = compareSkills(session.context, from, to);
      session.print(compared, () => compared.patch.trimEnd() || "They are the same.");
    });
}
