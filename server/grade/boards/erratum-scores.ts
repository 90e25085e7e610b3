import { outcomeSchema } from "../../engine/task";
import type { Context } from "../../platform";
import type { Split } from "../../platform/rules";
import type { ErratumSummary, TouchedScore } from "../../release";
import { type BoardInstance, type Entry, stateAt } from "../rules/board/board";
import { bestFirst, resolvedBy, scoresOf } from "../rules/board/scores";
import { placesIn } from "../rules/board/slices";
import { gradedBoard } from "./graded";

function rateOf(entry: Entry, places: readonly number[]): TouchedScore["with"] {
  const resolved = resolvedBy(scoresOf(entry, places));
  const total = places.length;
  return { resolved, total, rate: total > 0 ? resolved / total : null };
}

function scoresOn(context: Context, instanceId: string, release: string, split?: Split): TouchedScore[] {
  const { instances, entries } = gradedBoard(context, release, split);
  const places = placesIn(instances, { split });
  const place = instances.findIndex(({ instance_id }: BoardInstance) => instance_id === instanceId);
  const others = places.filter((each) => each !== place);
  return bestFirst(entries, places).flatMap(({ entry }) => {
    const newest = entry.runs.at(-1);
    if (entry.control || !newest) return [];
    return {
      release,
      split: split ?? null,
      name: entry.name,
      runs: entry.runs.length,
      submission_id: newest.id,
      result: outcomeSchema.catch("no_patch").parse(stateAt(newest.sheet.outcomes, place)),
      prediction_id: newest.sheet.prediction_ids[place] || null,
      with: rateOf(entry, places),
      without: rateOf(entry, others),
    };
  });
}

/** Each system on the whole release's board, and each that is only on the board of the instance's split. */
export function touchedScores(context: Context, { instance_id, releases }: ErratumSummary): TouchedScore[] {
  return releases.flatMap(({ name: release, split }) => {
    const whole = scoresOn(context, instance_id, release);
    const listed = new Set(whole.map(({ submission_id }) => submission_id));
    const ofSplit = scoresOn(context, instance_id, release, split);
    return [...whole, ...ofSplit.filter(({ submission_id }) => !listed.has(submission_id))];
  });
}
