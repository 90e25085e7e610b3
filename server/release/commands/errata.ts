import { clip, firstLine, percent } from "../../engine/base";
import { type Command, type Session, table, wholeNumber } from "../../platform";
import { getErratum, listErrata } from "../errata/read";
import { withdrawErratum, writeErratum } from "../errata/write";
import type { ErratumSummary, ErratumView, TouchedScore } from "../views/health";

const rateText = ({ resolved, total, rate }: TouchedScore["with"]): string =>
  rate === null ? "nothing left" : `${percent(rate)} (${resolved}/${total})`;

export function describeErratum({ id, instance_id, state, releases, reason, ending, scores }: ErratumView): string {
  const rows = scores.map((score) => [
    score.split ? `${score.release} ${score.split}` : score.release,
    score.name,
    score.result.replaceAll("_", " "),
    rateText(score.with),
    rateText(score.without),
  ]);
  return [
    `Erratum ${id} (${state}): ${instance_id}, in ${releases.map(({ name }) => name).join(", ")}`,
    reason,
    ...(ending ? [`Closed on ${ending.created_at.slice(0, 10)}: ${ending.reason}`] : []),
    "",
    rows.length > 0 ? table(["BOARD", "SYSTEM", "RESULT", "WITH IT", "WITHOUT IT"], rows) : "It touches no score.",
  ].join("\n");
}

export function errataTable(errata: readonly ErratumSummary[]): string {
  const rows = errata.map(({ id, instance_id, state, created_at, reason }) => [
    String(id),
    instance_id,
    state,
    created_at.slice(0, 10),
    clip(firstLine(reason), 80),
  ]);
  return rows.length > 0 ? table(["ERRATUM", "INSTANCE", "STATE", "WRITTEN", "WHY"], rows) : "There are no errata.";
}

function show(session: Session, id: number): void {
  session.print(getErratum(session.context, id), describeErratum);
}

export function addErrataCommands(program: Command): void {
  const errata = program
    .command("errata")
    .description("list, write and withdraw notices of faults in released instances");

  errata
    .command("list", { isDefault: true })
    .description("list them, newest first")
    .option("--release <name>", "only this release's")
    .option("--instance <id>", "only this instance's")
    .run(({ context, print }, options: { release?: string; instance?: string }) =>
      print(listErrata(context, options), errataTable),
    );

  errata
    .command("show")
    .description("show one, with the scores that it touches")
    .argument("<erratum>", "its number", wholeNumber)
    .run(show);

  errata
    .command("add")
    .description("write one, which keeps that version out of the next release")
    .argument("<instance>", "a released instance")
    .requiredOption("--reason <text>", "what is wrong with it")
    .option("--release <name>", "whose version is meant (default: the latest that holds it)")
    .run((session, instance_id: string, options: object) =>
      show(session, writeErratum(session.context, { instance_id, ...options }).id),
    );

  errata
    .command("withdraw")
    .description("withdraw one, which stays on show")
    .argument("<erratum>", "its number", wholeNumber)
    .requiredOption("--reason <text>", "why it no longer holds")
    .run((session, id: number, options: object) =>
      show(session, withdrawErratum(session.context, { id, ...options }).id),
    );
}
