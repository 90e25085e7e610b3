import { Argument, Option } from "commander";
import { parseInput } from "../../engine/base";
import { SCRIPTED_MODEL_FILES, type ScriptedModelLanguage, scriptedModelLanguageSchema } from "../../engine/task";
import { type Command, table } from "../../platform";
import { getTimeline, retryCandidate, retrySchema } from "../rounds/attempts";
import { getPipeline } from "../rounds/pipeline";
import type { Yield } from "../rules/pipeline";
import {
  ACTION_LABELS,
  causeLabel,
  costLabel,
  durationLabel,
  OUTCOME_LABELS,
  startingStageSchema,
} from "../rules/round";
import type { RoundView, TimelineView } from "../views/candidates";
import { describeReproduction, finishReproductions } from "./reproduce";

function describeRound(round: RoundView, index: number): string {
  const outcome = round.outcome ? OUTCOME_LABELS[round.outcome] : "not ended";
  const spent = round.tokens > 0 ? `, ${round.tokens} tokens, ${costLabel(round)}` : "";
  const heading = `  ${index + 1}. ${ACTION_LABELS[round.action]}: ${outcome} (${durationLabel(round.duration_ms)}${spent})`;
  return [heading, round.note, round.reason, round.stopped].filter(Boolean).join("\n     ");
}

function describeTimeline({ attempts }: TimelineView): string {
  const lines = attempts.flatMap(({ stage, hint, rounds }, index) => [
    `Attempt ${index + 1}, from ${stage}${hint ? `, with the hint: ${hint}` : ""}`,
    ...rounds.map(describeRound),
  ]);
  return lines.join("\n") || "It has no rounds yet.";
}

function yieldTable([by, groups]: [string, Yield[]]): string {
  const rows = groups.map((group) => [
    group.name,
    `${group.passed} of ${group.reached}`,
    String(group.tokens),
    costLabel(group),
    group.causes.map(({ cause, count }) => `${causeLabel(cause)} ${count}`).join(", "),
  ]);
  return table([by, "yield", "tokens", "cost", "misses"], rows);
}

export function addRoundCommands(program: Command): void {
  program
    .command("rounds")
    .description("show a candidate's attempts: what each round changed, and how it ended")
    .argument("<candidate>", "its id, or its instance's")
    .run(({ context, print }, id: string) => print(getTimeline(context, id), describeTimeline));

  program
    .command("redo")
    .description("try a candidate again from a stage, with a whole budget")
    .argument("<candidate>", "its id, or its instance's")
    .addOption(new Option("--from <stage>", "where to begin").choices(startingStageSchema.options).default("start"))
    .option("--hint <text>", "advice for the model")
    .addOption(
      new Option("--restore <version>", "make an earlier version current, and verify it").implies({ from: "verify" }),
    )
    .run(async (session, id: string, { from, hint, restore }: Record<string, string | undefined>) => {
      const candidate = retryCandidate(
        session.context,
        parseInput(retrySchema, { id, stage: from, hint, version: restore }),
      );
      for (const result of await finishReproductions(session, [candidate])) {
        session.print(result, describeReproduction);
      }
    });

  program
    .command("pipeline")
    .description("show the yield, cost and causes of failure of reproduction")
    .run(({ context, print }) => {
      const pipeline = getPipeline(context);
      print(pipeline, () =>
        pipeline.overall.reached > 0
          ? Object.entries(pipeline.by).map(yieldTable).join("\n\n")
          : "No reproduction has ended yet.",
      );
    });

  program
    .command("scripted-model")
    .description(`print the scripted model for tests, to save as ${Object.values(SCRIPTED_MODEL_FILES).join(" or ")}`)
    .addArgument(new Argument("<language>").choices(scriptedModelLanguageSchema.options))
    .run(({ ports, print }, language: ScriptedModelLanguage) => {
      const content = ports.scriptedModel(language);
      print({ name: SCRIPTED_MODEL_FILES[language], content }, () => content.trimEnd());
    }, "empty");
}
