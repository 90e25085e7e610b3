import { sql } from "drizzle-orm";
import type { Context } from "../../platform";
import { type Board, type BoardInstance, stateAt } from "../rules/board/board";
import type { LeaderboardView } from "../views/boards";

/**
 * For each system whose patches were carried over, how the same patches did before and after their instances were
 * hardened. It goes by the system's newest run.
 */
export function hardeningMoves(
  { db }: Context,
  { instances, entries }: Board,
  places: readonly number[],
): LeaderboardView["hardening"] {
  const hardened = places.filter((place) => (instances[place] as BoardInstance).hardened === "yes");
  if (hardened.length === 0) return [];
  return entries.flatMap(({ name, runs }) => {
    const run = runs.at(-1);
    if (!run?.carried_from) return [];
    const earlier = db.all<{ id: number; outcome: string | null }>(sql`
      select now.id, (select outcome from evaluations where prediction_id = old.id order by id desc limit 1) outcome
      from predictions now
      join predictions old on old.submission_id = ${run.carried_from.id} and old.instance_id = now.instance_id
      join versions new_version on new_version.hash = (select version from verifications where id = now.verification_id)
      join versions old_version on old_version.hash = (select version from verifications where id = old.verification_id)
      where now.submission_id = ${run.id}
        and json_extract(new_version.content, '$.test_patch_blob', '$.left_out_tests')
          != json_extract(old_version.content, '$.test_patch_blob', '$.left_out_tests')`);
    const before = new Map(earlier.flatMap(({ id, outcome }) => (outcome ? [[id, outcome]] : [])));
    const outcomeBefore = (place: number): string | undefined => before.get(run.sheet.prediction_ids[place] ?? 0);
    const changed = hardened.filter(outcomeBefore);
    if (changed.length === 0) return [];
    return {
      name,
      instances: changed.length,
      before: { resolved: changed.filter((place) => outcomeBefore(place) === "resolved").length, ...run.carried_from },
      after: {
        resolved: changed.filter((place) => stateAt(run.sheet.outcomes, place) === "resolved").length,
        id: run.id,
      },
    };
  });
}
