import { groupBy } from "../base/collections";
import { clip, plural, squeezeSpaces } from "../base/text";
import type { Variant } from "../task/probe";
import type { Change } from "./changes";
import { rowsOf, type SurveyedFix } from "./surveyed-fix";

/** A variant that has not been run. Its patch is made only when it is, since few of a large fix's ever are. */
export interface Planned extends Pick<Variant, "lines" | "change"> {
  path: string;
  patch(): string;
}

interface Damaged extends Planned {
  /** The changes of the fix that it spoils, and whether it leaves them out altogether. */
  within: readonly Change[];
  isWhole: boolean;
}

/** A change that only removes lines is placed at the line after them. */
const linesOf = ({ after }: Change): number[] =>
  (after.lines.length > 0 ? rowsOf(after) : [after.row]).map((row) => row + 1);

function describe({ before, after }: Change): string {
  const lines = after.lines.length > 0 ? after.lines : before.lines;
  const opening = `\`${clip(squeezeSpaces(lines.find((line) => /\w/.test(line)) ?? ""), 60)}\``;
  const count = lines.length > 1 ? ` (${plural(lines.length, "line")})` : "";
  return after.lines.length > 0
    ? `The change at ${opening}${count} is left out.`
    : `${opening}${count} is not removed.`;
}

/**
 * The coarsest come first: a file's changes left out, and then each change. Then the lines take turns, so that a limit
 * of time leaves each with some.
 */
export function planDamaged(fix: SurveyedFix): Damaged[] {
  const leftOut = (within: readonly Change[], change: string): Damaged => ({
    path: within[0]?.path ?? "",
    lines: within.flatMap(linesOf),
    change,
    within,
    isWhole: true,
    patch: () => fix.without(within),
  });
  const byFile = [...groupBy(fix.changes, ({ path }) => path).values()];
  const files = byFile.filter((own) => own.length > 1 && byFile.length > 1);
  // Without its only change the fix is none, and verification has run that.
  const changes = fix.changes.length > 1 ? fix.changes : [];

  const lines = fix.files.flatMap((file) => {
    const { path } = file.diff;
    return [...groupBy(file.surveys.after.damages, ({ row }) => `${row}`).values()].flatMap((ofRow) =>
      ofRow.flatMap((damage, turn) => {
        const holds = (change: Change): boolean => change.path === path && rowsOf(change.after).includes(damage.row);
        const within = fix.changes.filter(holds);
        const patch = (): string => fix.reworked([{ file, replacements: [damage] }]);
        const planned = { path, lines: [damage.row + 1], change: damage.change, within, isWhole: false, patch };
        return within.length > 0 ? { turn, planned } : [];
      }),
    );
  });
  return [
    ...files.map((own) => leftOut(own, `All ${own.length} changes to the file are left out.`)),
    ...changes.map((change) => leftOut([change], describe(change))),
    ...lines.sort((a, b) => a.turn - b.turn).map(({ planned }) => planned),
  ];
}
