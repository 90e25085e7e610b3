import { steadyNow } from "../../engine/base";
import { type Context, derived } from "../../platform";
import { isMyTurn, type Turn, turnOf, turnSchema } from "../rules/turn";
import { curatorOf, currentDossiers, type Dossier, panelOf } from "./summaries";

function takeIn(context: Context, all: Map<string, Dossier>, ids?: readonly string[]): Map<string, Dossier> {
  for (const dossier of currentDossiers(context, ids)) all.set(dossier.facts.instance_id, dossier);
  return all;
}

/** The current version of every instance, by id and oldest first. */
export const currentInstances: (context: Context) => ReadonlyMap<string, Dossier> = derived({
  build: (context) => takeIn(context, new Map()),
  builtFrom: ["release"],
  settings: ["review_policy"],
  follows: { topic: "instance", update: takeIn },
});

export function countInstances(context: Context): { verified: number; approved: number } {
  const counts = { verified: 0, approved: 0 };
  for (const { facts } of currentInstances(context).values()) {
    if (facts.verified) counts.verified++;
    if (facts.state === "approved") counts.approved++;
  }
  return counts;
}

/** How many instances ask each thing of the caller. */
export function countTurns(context: Context): Record<Turn, number> {
  const curator = curatorOf(context);
  const now = steadyNow();
  const counts = Object.fromEntries(turnSchema.options.map((turn) => [turn, 0])) as Record<Turn, number>;
  for (const dossier of currentInstances(context).values()) counts[turnOf(panelOf(dossier, now), curator)]++;
  return counts;
}

export function countMyTurns(context: Context): number {
  const counts = countTurns(context);
  return turnSchema.options.filter(isMyTurn).reduce((sum, turn) => sum + counts[turn], 0);
}
