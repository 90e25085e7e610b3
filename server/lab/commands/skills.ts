import { Option } from "commander";
import { CouldNotRun, clip, LIMITS, plural } from "../../engine/base";
import { componentSchema } from "../../engine/task";
import { BATCH, type Command, finishWork, readUserText, table } from "../../platform";
import { compareSkills, getDistillation, getSkill, listSkills, saveSkill, startDistilling } from "../skills/skills";
import type { SkillView } from "../views/learning";

function describeLessons({ name, version, lessons }: SkillView): string {
  const rows = lessons.map(({ title, instances }) => [clip(title, 70), instances.join(", ")]);
  return `${table(["LESSON", "FROM"], rows)}\n\n${name}@${version} has ${plural(lessons.length, "lesson")}.`;
}

export function addSkillCommands(program: Command): void {
  const skill = program.command("skill").description("distil repair skills from a train split, and edit them");

  skill
    .command("distil")
    .alias("distill")
    .description("have the model write a SKILL.md from train's issues, fixes and failed runs")
    .requiredOption("--release <name>")
    .addOption(new Option("--component <component>", "default: all of them").choices(componentSchema.options))
    .option("--name <name>", "one that exists gets a new version (default: harness-repair, or COMPONENT-repair)")
    .run(async (session, options: object) => {
      const { id } = startDistilling(session.context, options);
      await finishWork(session, [BATCH.distillation(id)], () => [0.5]);
      const { name, version, job } = getDistillation(session.context, id);
      if (version === null) throw new CouldNotRun(job.cause ?? "unexpected", job.error ?? "It did not finish.");
      session.print(getSkill(session.context, `${name}@${version}`), describeLessons);
    });

  skill
    .command("list")
    .description("list the skills")
    .run(({ context, print }) => {
      const { skills } = listSkills(context);
      const rows = skills.map(({ name, version, description }) => [`${name}@${version}`, clip(description, 90)]);
      print(skills, () => table(["SKILL", "DESCRIPTION"], rows));
    });

  skill
    .command("show")
    .description("print a SKILL.md")
    .argument("<skill>", "NAME or NAME@VERSION")
    .option("--lessons", "print the instances behind each lesson instead")
    .run(({ context, print }, reference: string, { lessons }: { lessons?: true }) => {
      const found = getSkill(context, reference);
      print(found, () => (lessons ? describeLessons(found) : found.text.trimEnd()));
    });

  skill
    .command("save")
    .description("store a SKILL.md as the next version of the skill that it names")
    .argument("<file>")
    .option("--from <skill>", "the skill that it is an edit of, if you renamed it")
    .action(async (file: string, { from }: { from?: string }, command: Command) => {
      const text = await readUserText(file, LIMITS.skillBytes);
      const session = command.open("create");
      const saved = saveSkill(session.context, { text, from });
      session.print(saved, describeLessons);
    });

  skill
    .command("diff")
    .description("compare two skills or versions")
    .argument("<from>")
    .argument("<to>")
    .run(({ context, print }, from: string, to: string) => {
      const compared = compareSkills(context, from, to);
      print(compared, () => compared.patch.trimEnd() || "They are the same.");
    });
}
