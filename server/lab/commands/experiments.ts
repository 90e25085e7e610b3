import { Option } from "commander";
import { LIMITS, listSome, percent } from "../../engine/base";
import { pValue } from "../../grade/rules";
import {
  BATCH,
  type Command,
  collect,
  EXIT,
  finishJobs,
  readUserText,
  remark,
  type Session,
  table,
  wholeNumber,
} from "../../platform";
import { splitSchema } from "../../platform/rules";
import { askGate } from "../experiments/gate";
import { getExperiment, listExperiments } from "../experiments/read";
import { forecastExperiment, resumeExperiment, startExperiment, stopExperiment } from "../experiments/start";
import { MINI } from "../rules/agents/built-in";
import { flagsFrom } from "../rules/agents/definition";
import { type ExperimentRequest, METRICS, metricSchema } from "../rules/experiments/plan";
import { FORECAST_ASSUMES, forecastInWords, gridFrom, signed, spentInWords } from "../rules/experiments/words";
import type { ExperimentView, ForecastView } from "../views/learning";
import { withLimits } from "./agents";

function describeForecast(forecast: ForecastView): string {
  const lines = Object.entries(forecastInWords(forecast)).map((line) => line.join(": "));
  return [...lines, FORECAST_ASSUMES].join("\n");
}

function describeExperiment({ id, plan, arms, findings, state, reason, graded, runs }: ExperimentView): string {
  const ofArms = arms.map(({ rate, spent, won, lost }, index) => [
    ...[String(index), plan.arms[index]?.name ?? "", rate === null ? "not scored" : percent(rate)],
    ...[spentInWords(spent), listSome(won), listSome(lost)],
  ]);
  const ofFindings = findings.map((each) => [
    ...[each.name, each.against, signed(each.difference), `${signed(each.ci_low)} to ${signed(each.ci_high)}`],
    ...[pValue(each.p), pValue(each.p_corrected), each.reading],
  ]);
  return [
    table(["ARM", "NAME", METRICS[plan.metric].toUpperCase(), "COST", "WON", "LOST"], ofArms),
    findings.length > 0 && table(["CHANGE", "AGAINST", "POINTS", "95%", "EXACT", "CORRECTED", "READING"], ofFindings),
    ...arms.flatMap(({ faults, doubts }, index) => [...faults, ...doubts].map((note) => `Arm ${index}: ${note}`)),
    `Experiment ${id}: ${state.replaceAll("_", " ")}, with ${graded} of ${runs} runs graded. ${reason ?? ""}`.trim(),
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function finishExperiment(session: Session, { id, runs }: ExperimentView): Promise<void> {
  remark(`Experiment ${id}. If it is interrupted, go on with \`bugsmith experiment resume ${id}\`.`);
  await finishJobs(session, [BATCH.experiment(id)], runs);
  const experiment = getExperiment(session.context, id);
  if (experiment.arms.some(({ rate }) => rate === null)) process.exitCode = EXIT.couldNotRun;
  session.print(experiment, describeExperiment);
}

interface RunOptions extends Partial<Omit<ExperimentRequest, "grid">> {
  skill?: string[];
  prompt?: string[];
  model?: string[];
  flag?: string[];
  grid?: string[];
  dryRun?: true;
}

function addRunCommand(experiment: Command): void {
  withLimits(
    experiment
      .command("run", { isDefault: true })
      .description("run the current configuration and each arm on the same instances")
      .requiredOption("--release <name>")
      .addOption(new Option("--split <split>").choices(splitSchema.options).makeOptionMandatory())
      .option("--agent <name>", `default: ${MINI}`)
      .option("--skill <skill>", "an arm with NAME or NAME@VERSION; may be repeated", collect)
      .option("--prompt <file>", "an arm with these further instructions; may be repeated", collect)
      .option("--model <name>", "an arm with this model; may be repeated", collect)
      .option("--flag <name=value>", "one arm has all of these; may be repeated", collect)
      .option("--grid <name=values>", "a flag's values, with commas; every combination is an arm", collect)
      .option("--sample <count>", "so many of the split's instances (default: all)")
      .option("--repeats <count>", "default: 1")
      .addOption(new Option("--metric <metric>", "default: resolve_rate").choices(metricSchema.options))
      .option("--alpha <level>", "default: 0.05")
      .option("--dry-run", "only say what it would cost and could detect"),
  ).action(
    async (
      { skill = [], prompt = [], model = [], flag, grid = [], dryRun, ...options }: RunOptions,
      command: Command,
    ) => {
      const prompts = await Promise.all(prompt.map((file) => readUserText(file, LIMITS.skillBytes)));
      const arms = [
        ...skill.map((name) => ({ skill: name })),
        ...prompts.map((text) => ({ prompt: text })),
        ...model.map((name) => ({ model: name })),
        ...(flag ? [{ flags: flagsFrom(flag) }] : []),
      ];
      const request = { ...options, arms, grid: gridFrom(grid) };
      const session = command.open();
      const forecast = forecastExperiment(session.context, request);
      if (dryRun) return session.print(forecast, describeForecast);
      remark(describeForecast(forecast));
      await finishExperiment(session, startExperiment(session.context, request));
    },
  );
}

export function addExperimentCommands(program: Command): void {
  const experiment = program.command("experiment").description("measure changes to an agent, and gate them");
  addRunCommand(experiment);

  experiment
    .command("list")
    .description("list the latest experiments")
    .run(({ context, print }) => {
      const all = listExperiments(context);
      const rows = all.map((each) => [String(each.id), each.title, `${each.release}, ${each.split}`, each.state]);
      print(all, () => table(["EXPERIMENT", "ARMS", "ON", "STATE"], rows));
    });

  const onOne = (name: string, description: string): Command =>
    experiment.command(name).description(description).argument("<experiment>", "its number", wholeNumber);
  const printing = (act: typeof getExperiment) => (session: Session, id: number) =>
    session.print(act(session.context, id), describeExperiment);
  onOne("show", "show an experiment's findings").run(printing(getExperiment));
  onOne("stop", "stop an experiment, and keep what it has done").run(printing(stopExperiment));
  onOne("resume", "go on with what was stopped or could not run").run((session, id: number) =>
    finishExperiment(session, resumeExperiment(session.context, id)),
  );
  onOne("gate", "promote an arm if it won on held-out repositories")
    .option("--arm <number>", "the first after the baseline is 1", wholeNumber, 1)
    .run(({ context, print }, id: number, { arm }: { arm: number }) => {
      const ruling = askGate(context, id, arm);
      print(ruling, () => [`${ruling.name}: ${ruling.verdict}.`, ...ruling.reasons].join("\n"));
    });
}
