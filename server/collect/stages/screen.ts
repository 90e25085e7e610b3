import { z } from "zod";
import { CouldNotRun, clip, Refusal } from "../../engine/base";
import { abridge, renderPrompt } from "../../engine/task";
import { defineStage, type Link, loadPrompt, PRIORITY, readSetting, type Stage } from "../../platform";
import { redact } from "../../platform/rules";
import { decideRepository, findRepository, learnFacts, settle, updateRepository } from "../discovery/repositories";
import { brokenRule, DISCOVERY_RULES, mayHaveTests } from "../rules/discovery";

export const GONE = "GitHub has no such repository, or doesn't show it.";

const README_CHARACTERS = 8000;

export const repositoryLink = ({ title }: { title: string }): Link => ({
  noun: "repository",
  url: `/discover?q=${encodeURIComponent(title)}`,
});

/** The rules, cheapest first. `rules` is null for a repository that a curator has vouched for. */
export const screenStage: Stage<"screen", number> = defineStage({
  kind: "screen",
  label: "Screen",
  needs: ["server"],
  limit: "github",
  priority: PRIORITY.discovery + 1,
  subject: z.int(),
  link: repositoryLink,
  prepare(context, job) {
    const { name, decided_by } = findRepository(context, job.subject);
    return { name, rules: decided_by === "curator" ? null : readSetting(context, DISCOVERY_RULES) };
  },
  async run({ name, rules }, { github, blobs }, task) {
    task.step("Checking the rules", 0.3);
    const facts = await github.getRepository(name, task);
    if (!facts || !rules) return { facts, broken: facts ? null : GONE, readme_blob: null };
    const lacksTests = async (): Promise<boolean> =>
      rules.needs_tests && !mayHaveTests(await github.listFiles(facts, task));
    const broken = brokenRule(facts, rules) ?? ((await lacksTests()) ? "It has no tests." : null);
    task.log(`${broken ?? "It passes the rules."}\n`);
    if (broken) return { facts, broken, readme_blob: null };
    const readme = (await github.readFile({ repo: facts.name }, task)) ?? "";
    return { facts, broken, readme_blob: blobs.put(abridge(redact(readme), README_CHARACTERS)) };
  },
  commit(context, job, { facts, broken, readme_blob }) {
    const asked = findRepository(context, job.subject);
    if (!facts) return void settle(context, asked.id, "dropped", { decided_by: "rules", reason: broken });
    const { id, state } = learnFacts(context, asked, facts);
    if (asked.decided_by === "curator") return void decideRepository(context, id, true, asked.reason ?? undefined);
    if (state !== "found") return;
    updateRepository(context, id, { readme_blob });
    settle(context, id, broken ? "dropped" : "awaiting_judge", {
      decided_by: broken ? "rules" : null,
      reason: broken,
    });
  },
});

export const judgeRepositoryStage: Stage<"judge_repository", number> = defineStage({
  kind: "judge_repository",
  label: "Judge repository",
  needs: ["model"],
  limit: "job",
  priority: PRIORITY.discovery,
  subject: z.int(),
  link: repositoryLink,
  prepare(context, job) {
    const { facts, readme_blob, state } = findRepository(context, job.subject);
    if (state !== "awaiting_judge" || !facts || !readme_blob)
      throw new CouldNotRun("cancelled", "It no longer awaits the judge.");
    return { facts, readme_blob, prompt: loadPrompt("repository-judge", context.config.packageRoot) };
  },
  async run({ facts, readme_blob, prompt }, { model, blobs }, task) {
    task.step("Asking the judge", 0.3);
    const { name, description, topics, language } = facts;
    const data = {
      name,
      description,
      topics: topics.join(", "),
      language: language ?? "",
      readme: blobs.readText(readme_blob),
    };
    const { value, call_id } = await model.ask(
      {
        promptVersion: prompt.version,
        messages: renderPrompt(prompt, data),
        schema: z.object({ rationale: z.string(), is_agent_project: z.boolean() }),
        accept(reply) {
          if (reply.rationale.trim() === "") throw new Refusal("bad_input", "its rationale is empty");
          return { ...reply, rationale: clip(reply.rationale.trim(), 1000) };
        },
      },
      task,
    );
    return { ...value, call_id };
  },
  commit(context, job, { is_agent_project, rationale, call_id }) {
    const why = { decided_by: "judge", reason: rationale, call_id } as const;
    settle(context, job.subject, is_agent_project ? "kept" : "dropped", why);
  },
});
