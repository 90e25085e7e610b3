import { type GradeState, gradeStateSchema } from "../../engine/task";

type Result = { state: GradeState; prediction_id: number | null };
type ShownState = GradeState | "no_prediction";

/** A missing prediction scores as no patch, but is shown as what it is. */
export const shownState = ({ state, prediction_id }: Result): ShownState =>
  prediction_id === null ? "no_prediction" : state;

/** The states that occur, always in the same order. */
export function countOutcomes(results: readonly Result[]): [ShownState, number][] {
  return [...gradeStateSchema.options, "no_prediction" as const]
    .map((state): [ShownState, number] => [state, results.filter((result) => shownState(result) === state).length])
    .filter(([, count]) => count > 0);
}
