import { z } from "zod";
import { brokenRule, type DiscoveryRules, mayHaveTests } from "../../domain/discovery";
import { Refusal } from "../../domain/errors";
import { abridge, type Prompt, renderPrompt } from "../../domain/prompt";
import { redact } from "../../domain/redact";
import type { RepositoryFacts } from "../../domain/repository";
import { clip } from "../../domain/text";
import type { Ports } from "../../ports";
import type { Task } from "../../ports/task";

export const GONE = "GitHub has no such repository, or doesn't show it.";

const README_CHARACTERS = 8000;

export interface Screened {
  facts: RepositoryFacts | null;
  /** The rule that it breaks. */
  broken: string | null;
  readme_blob: string | null;
}

/** The rules, cheapest first. `rules` is null for a repository that a curator has vouched for. */
export async function screen(
  { name, rules }: { name: string; rules: DiscoveryRules | null },
  { github, blobs }: Ports,
  task: Task,
): Promise<Screened> {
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
}

export interface RepositoryVerdict {
  is_agent_project: boolean;
  rationale: string;
  call_id: number;
}

export async function judgeRepository(
  { facts, readme_blob, prompt }: { facts: RepositoryFacts; readme_blob: string; prompt: Prompt },
  { model, blobs }: Ports,
  task: Task,
): Promise<RepositoryVerdict> {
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
}
