import { z } from "zod";
import { CouldNotRun, clip, Paused, Refusal } from "../../engine/base";
import { abridge, renderPrompt } from "../../engine/task";
import { type Context, defineStage, type Link, loadPrompt, PRIORITY, readSetting, type Stage } from "../../platform";
import { redact } from "../../platform/rules";
import {
  advance,
  decideRepository,
  findRepository,
  learnFacts,
  settle,
  updateRepository,
} from "../discovery/repositories";
import { recordLead } from "../reports/record-lead";
import { brokenRule, DISCOVERY_RULES, type Lead, leadByNumber, mayHaveTests, type RepositoryFacts } from "../rules";

export const GONE = "GitHub has no such repository, or doesn't show it.";

const README_CHARACTERS = 8000;

const repositoryLink = ({ title }: { title: string }): Link => ({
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
        role: "judge",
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

/** A job that is killed loses no more than this. */
const ISSUES_A_JOB = 20;

interface Scanned {
  /** Null where the repository is gone. */
  facts: RepositoryFacts | null;
  leads: Lead[];
  /** Issues that GitHub failed to answer for. They are asked about again, and hold up no others. */
  untraced: Lead[];
  /** As it was given, since the rule may change while this runs. */
  since: string | null;
  cursor: string | null;
  more: boolean;
}

function issuesSince(context: Context): string | null {
  const day = readSetting(context, DISCOVERY_RULES).issues_since;
  return day && `${day}T00:00:00Z`;
}

/** The next few closed issues of a repository, each with its fix. */
export const scanStage: Stage<"scan", number> = defineStage({
  kind: "scan",
  label: "Scan",
  needs: ["server"],
  limit: "github",
  priority: PRIORITY.discovery + 3,
  subject: z.int(),
  link: repositoryLink,
  prepare(context, job) {
    const { name, issues_cursor } = findRepository(context, job.subject);
    return { name, cursor: issues_cursor, since: issuesSince(context) };
  },
  async run({ name, cursor, since }, { github }, task) {
    task.step("Listing closed issues", 0.05);
    const facts = await github.getRepository(name, task);
    const done: Scanned = { facts, leads: [], untraced: [], since, cursor, more: false };
    if (!facts) return done;

    const listed = await github.listClosedIssues(facts, { cursor, since }, task);
    const now = listed.issues.slice(0, ISSUES_A_JOB);
    for (const [index, issue] of now.entries()) {
      task.step(`Tracing issue ${issue.number}`, 0.1 + (0.9 * index) / now.length);
      try {
        if (!done.leads.some(({ issues }) => issues.some(({ number }) => number === issue.number))) {
          const { lead, why_no_fix } = await github.trace(facts, issue.number, task);
          if (why_no_fix === null) done.leads.push(lead);
          task.log(`${why_no_fix ?? `Fixed by pull request ${lead.fix?.pull}.`}\n`);
        }
      } catch (error) {
        if (!(error instanceof CouldNotRun)) throw error;
        // What was paid for in requests is kept. The next job meets the trouble at its first issue.
        if (index > 0) return { ...done, more: true };
        if (error instanceof Paused) throw error;
        // This throws if GitHub as a whole is down, or refuses the token.
        await github.getRepository(name, task);
        task.log(`${error.message}\n`);
        done.untraced.push(leadByNumber(facts, issue.number));
      }
      done.cursor = issue.cursor;
    }
    return now.length < listed.issues.length
      ? { ...done, more: true }
      : { ...done, cursor: listed.cursor, more: listed.more };
  },
  commit(context, job, { facts, leads, untraced, since, cursor, more }) {
    const asked = findRepository(context, job.subject);
    if (!facts && asked.decided_by === "curator")
      throw new CouldNotRun("bad_input", `${GONE} If it is gone for good, drop it.`);
    if (!facts) return void settle(context, asked.id, "dropped", { decided_by: "rules", reason: GONE });
    const { id, scanned_at } = learnFacts(context, asked, facts);
    for (const lead of leads) recordLead(context, lead, { origin: "discovered", traced: { why_no_fix: null } });
    for (const lead of untraced) recordLead(context, lead, { origin: "discovered", hidden: true });
    const startsOver = (issuesSince(context) ?? "") < (since ?? "");
    const progress = {
      issues_cursor: startsOver ? null : cursor,
      scanned_at: more ? scanned_at : new Date().toISOString(),
    };
    const repository = updateRepository(context, id, progress);
    if (more || startsOver) advance(context, repository);
  },
});
