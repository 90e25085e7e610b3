import { z } from "zod";
import { type Effect, effectOf, effectSchema, holm } from "../../../platform/rules";
import { contrastOf, type Measured } from "./measure";
import { type GridCell, nameOfCell, type Plan } from "./plan";

export const findingSchema = z.object({
  kind: z.enum(["arm", "flag", "stack"]).describe("Against the baseline, a flag over the grid, or against its parts"),
  name: z.string(),
  arm: z.int().nullable(),
  against: z.string(),
  ...effectSchema.shape,
  p_corrected: z.number().describe("By Holm's method, over all of the plan's comparisons"),
  reading: z.enum(["better", "worse", "unclear"]),
});
export type Estimate = z.infer<typeof findingSchema>;

interface Comparison {
  kind: Estimate["kind"];
  name: string;
  arm: number | null;
  /** Arms, by their index. It must hold against each of several. */
  pairs: { plus: number[]; minus: number[]; against: string }[];
}

/** All that a plan will be asked, which is known before it runs. */
export function comparisonsOf({ arms }: Pick<Plan, "arms">): Comparison[] {
  const cells = arms.flatMap(({ cell }, index): [GridCell, number][] => (cell ? [[cell, index]] : []));
  const indexOf = (cell: GridCell): number => cells.find(([each]) => nameOfCell(each) === nameOfCell(cell))?.[1] ?? 0;
  const without = (cell: GridCell, flag: string): GridCell =>
    Object.fromEntries(Object.entries(cell).filter(([name]) => name !== flag));
  const stacks = cells.filter(([cell]) => Object.keys(cell).length > 1);
  // With one flag, its effect is its arm's.
  const singles =
    stacks.length > 0 ? cells.flatMap(([cell]) => (Object.keys(cell).length === 1 ? Object.entries(cell) : [])) : [];

  const ofArms = arms.slice(1).map(({ name }, at): Comparison => {
    return { kind: "arm", name, arm: at + 1, pairs: [{ plus: [at + 1], minus: [0], against: "the baseline" }] };
  });
  const ofFlags = singles.map(([flag, value]): Comparison => {
    const having = cells.filter(([cell]) => cell[flag] === value);
    const plus = having.map(([, index]) => index);
    const minus = having.map(([cell]) => indexOf(without(cell, flag)));
    return {
      kind: "flag",
      name: `${flag}=${value}`,
      arm: null,
      pairs: [{ plus, minus, against: "the same arms without it" }],
    };
  });
  const ofStacks = stacks.map(([cell, arm]): Comparison => {
    const parts = Object.keys(cell).map((flag) => without(cell, flag));
    const pairs = parts.map((part) => ({ plus: [arm], minus: [indexOf(part)], against: nameOfCell(part) }));
    return { kind: "stack", name: nameOfCell(cell), arm, pairs };
  });
  return [...ofArms, ...ofFlags, ...ofStacks];
}

/** A stack is shown against its best part, and helps only if it beats each. */
function weakest(effects: (Effect & { against: string })[]): Effect & { against: string } {
  const least = effects.reduce((a, b) => (b.difference < a.difference ? b : a));
  const ps = effects.map(({ p }) => p);
  // That it is worse than the part which happened to do best is a choice among several.
  return { ...least, p: least.difference > 0 ? Math.max(...ps) : Math.min(1, least.p * ps.length) };
}

/** A comparison with an arm that is not scored is left out, and still counts in the correction. */
export function findingsOf(plan: Plan, measured: readonly Measured[]): Estimate[] {
  const made = comparisonsOf(plan).map(({ pairs, ...comparison }) => {
    const effects = pairs.flatMap(({ plus, minus, against }) => {
      const [a = [], b = []] = [plus, minus].map((arms) => arms.map((index) => measured[index]));
      const contrast = contrastOf(a, b);
      return contrast ? { ...effectOf(contrast), against } : [];
    });
    return effects.length === pairs.length ? { ...comparison, ...weakest(effects) } : null;
  });
  const corrected = holm(made.map((finding) => finding?.p ?? 1));
  return made.flatMap((finding, index) => {
    const p_corrected = corrected[index] ?? 1;
    if (!finding) return [];
    const direction = finding.difference > 0 ? "better" : "worse";
    return { ...finding, p_corrected, reading: p_corrected <= plan.alpha ? direction : "unclear" };
  });
}

/** For screening: the arm that is furthest ahead, if any is. That is no evidence, which only the gate weighs. */
export function bestArm(measured: readonly Measured[]): number | null {
  const leads = measured.map((arm) => {
    const contrast = arm.doubts.length > 0 ? null : contrastOf([arm], [measured[0]]);
    return contrast ? effectOf(contrast).difference : 0;
  });
  return Math.max(...leads) > 0 ? leads.indexOf(Math.max(...leads)) : null;
}
