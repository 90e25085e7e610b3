import { clip, LIMITS } from "../../engine/base";
import { finishGrading } from "../../grade";
import {
  BATCH,
  type Command,
  collect,
  fail,
  finishJobs,
  notEmpty,
  readUserText,
  remark,
  type Session,
  splitOption,
  table,
  wholeNumber,
} from "../../platform";
import { sum } from "../../platform/rules";
import { defineAgent, listDefinitions } from "../agents/definitions";
import { getAgentRun, listAgentRuns } from "../agents/read";
import { forecastGrid, resumeAgentRun, startGrid, stopAgentRun } from "../agents/run";
import { MINI } from "../rules/agents/built-in";
import { CURRENT, DEFAULT_LIMITS, flagsFrom } from "../rules/agents/definition";
import { costInWords, spentInWords } from "../rules/experiments/words";
import type { AgentRunSummary, AgentRunView, GridForecast } from "../views/learning";

const inWords = (state: string | null): string => state?.replaceAll("_", " ") ?? "";

function standingOf({ state, resolved, attempted, total, crashed }: AgentRunSummary): string {
  const crashes = crashed > 0 ? `, ${crashed} crashed` : "";
  return (
    (resolved === null ? `${inWords(state)}, ${attempted} of ${total} attempted` : `resolved ${resolved} of ${total}`) +
    crashes
  );
}

function describeRun(run: AgentRunView): string {
  const rows = run.attempts.map(({ instance_id, state, outcome, usage, detail }) => [
    instance_id,
    inWords(state),
    String(usage.model_calls ?? ""),
    inWords(outcome),
    state === "finished" ? "" : clip(detail, 100),
  ]);
  return `${table(["INSTANCE", "AGENT", "STEPS", "PATCH", "WHY"], rows)}\n\nRun ${run.id}, as "${run.system}": ${standingOf(run)}.`;
}

/** One run is printed by itself, and several as a list. */
async function finishRuns(session: Session, started: readonly AgentRunView[]): Promise<void> {
  const { context } = session;
  const ids = started.map(({ id }) => id);
  for (const id of ids) remark(`Run ${id}. If it is interrupted, go on with \`bugsmith agent resume ${id}\`.`);
  await finishJobs(session, ids.map(BATCH.agentRun), sum(started.map(({ total }) => total)));
  const submissions = ids.flatMap((id) => getAgentRun(context, id).submission_id ?? []);
  if (submissions.length > 0) await finishGrading(session, submissions);
  const runs = ids.map((id) => getAgentRun(context, id));
  for (const { id, state, reason } of runs) {
    if (state !== "graded")
      fail(`${runs.length > 1 ? `Run ${id}` : "The run"} has no score yet. ${reason ?? "It was stopped."}`);
  }
  session.print(runs.length === 1 ? runs[0] : runs, () => runs.map(describeRun).join("\n\n"));
}

function describeForecast({ runs, cost }: GridForecast): string {
  const rows = runs.map(({ agent, model, cost: { expected, most } }) => [
    agent,
    model,
    expected ? spentInWords(expected) : "unknown",
    spentInWords(most),
  ]);
  return `${table(["AGENT", "MODEL", "EXPECTED", "AT MOST"], rows)}\n\n${costInWords(cost)}`;
}

export const withLimits = (command: Command): Command =>
  command
    .option("--steps <count>", `calls of the model for one instance (default: ${DEFAULT_LIMITS.steps})`)
    .option("--minutes <count>", `for one instance (default: ${DEFAULT_LIMITS.minutes})`)
    .option("--tokens <count>", `for one instance (default: ${DEFAULT_LIMITS.tokens})`)
    .option("--dollars <amount>", "for one instance; it needs the model's prices");

function addDefinitionCommands(agent: Command): void {
  agent
    .command("list")
    .description("list the agents' definitions")
    .run(({ context, print }) => {
      const all = listDefinitions(context);
      const rows = all.map(({ name, model, flags, skill, command: runs }) => [
        name,
        model ?? "(the solver)",
        Object.keys(flags).join(", "),
        skill ? "yes" : "",
        clip(runs, 60),
      ]);
      print(all, () => table(["AGENT", "MODEL", "FLAGS", "SKILL", "COMMAND"], rows));
    }, "empty");

  agent
    .command("define")
    .description("define an agent, or replace its definition")
    .argument("<name>")
    .option("--command <shell>", `a built-in agent's name, or what to run on this machine (default: ${MINI})`)
    .option("--inside", "run the command in the instance's container")
    .option("--package <npm:NAME@V|pypi:NAME@V>", "install this for a command inside; may be repeated", collect)
    .option("--model <name>", "default: the solver")
    .option("--flag <name=value>", "a setting of the agent; may be repeated", collect)
    .option("--skill <file>", "a SKILL.md to give it", notEmpty)
    .option("--replace", "take the place of the definition that has this name")
    .action(
      async (name: string, options: { flag?: string[]; package?: string[]; skill?: string }, command: Command) => {
        const skill = options.skill && (await readUserText(options.skill, LIMITS.skillBytes));
        const session = command.open("create");
        const definition = defineAgent(session.context, {
          ...options,
          name,
          skill,
          packages: options.package,
          flags: flagsFrom(options.flag ?? []),
        });
        session.print(definition, () => `Defined ${definition.name}.`);
      },
    );
}

export function addAgentCommands(program: Command): void {
  const agent = program.command("agent").description("define agents, and run them on a release");
  addDefinitionCommands(agent);

  withLimits(agent.command("run"))
    .description("run an agent on each instance, and grade its patches")
    .argument("[agents...]", `each by its name, or NAME${CURRENT} for what the gate has promoted`, [MINI])
    .option("--model <name>", "run each agent with this model; may be repeated (default: its own)", collect)
    .requiredOption("--release <name>")
    .addOption(splitOption())
    .option("--name <system>", "on the leaderboard (default: the agent's and its model's)")
    .option("--private", "keep the entry from the public")
    .option("--dry-run", "only say what it would cost")
    .run(async (session, agents: string[], { model, dryRun, ...options }: { model?: string[]; dryRun?: true }) => {
      const request = { ...options, agents, models: model };
      if (dryRun) session.print(forecastGrid(session.context, request), describeForecast);
      else await finishRuns(session, startGrid(session.context, request));
    });

  agent
    .command("runs")
    .description("list the latest runs")
    .run(({ context, print }) => {
      const runs = listAgentRuns(context);
      const rows = runs.map((run) => [
        String(run.id),
        run.system,
        [run.release, run.split ?? []].flat().join(", "),
        standingOf(run),
      ]);
      print(runs, () => table(["RUN", "SYSTEM", "ON", "STANDING"], rows));
    });

  const onRun = (name: string, description: string): Command =>
    agent.command(name).description(description).argument("<run>", "its number", wholeNumber);
  const printing = (act: typeof getAgentRun) => (session: Session, id: number) =>
    session.print(act(session.context, id), describeRun);
  onRun("show", "show how a run stands on each instance").run(printing(getAgentRun));
  onRun("stop", "stop a run, and keep what it has done").run(printing(stopAgentRun));
  onRun("resume", "go on with what was stopped or could not run").run((session, id: number) =>
    finishRuns(session, [resumeAgentRun(session.context, id)]),
  );
}
