import { Refusal } from "../../domain/errors";
import { groupBy } from "../../domain/group-by";
import type { OpenRun } from "./runs";

function shareNoInstance(runs: readonly OpenRun[]): boolean {
  const ids = runs.flatMap(({ found }) => [...found.keys()]);
  return new Set(ids).size === ids.length;
}

/** The letters and digits of a name. */
const skeletonOf = ({ system }: OpenRun): string =>
  system
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Refuses what may be one run in pieces. Each piece would count the others' instances as unresolved. */
export function refuseSplitRuns(runs: readonly OpenRun[]): void {
  for (const alike of groupBy(runs, skeletonOf).values()) {
    const systems = [...groupBy(alike, ({ system }) => system.toLowerCase()).values()];
    for (const own of systems.filter((each) => each.length > 1)) {
      const name = own[0]?.system;
      if (own.some(({ run }) => run === "")) {
        const advice = "If cells are merged, write it in every row.";
        throw new Refusal("bad_input", `"${name}" has a run in some rows, and none in others. ${advice}`);
      }
      if (shareNoInstance(own)) {
        const advice = "If the column of runs doesn't number repeats, rename or remove it.";
        throw new Refusal("bad_input", `"${name}" would have ${own.length} runs that share no instance. ${advice}`);
      }
    }
    const [one, other] = systems;
    const isIn = (some: readonly OpenRun[], id: string): boolean => some.some(({ found }) => found.has(id));
    if (one && other && !one.some(({ found }) => [...found.keys()].some((id) => isIn(other, id)))) {
      const names = `"${one[0]?.system}" and "${other[0]?.system}"`;
      throw new Refusal("bad_input", `${names} share no instance, and may be one system. Spell it one way.`);
    }
  }
}
