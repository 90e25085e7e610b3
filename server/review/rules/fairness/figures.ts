import { z } from "zod";
import { plural } from "../../../engine/base";
import { failuresUnder, type Probe, type RequiredTests, unfairIn, unfairTests } from "../../../engine/task";
import { type Check, check } from "../checklist/checks";
import type { Label } from "./hardening";

export const figuresSchema = z.object({
  damaged: z.int().describe("The damaged variants of the gold patch that were run, without those that did not load"),
  weak: z.int().describe("Those that pass"),
  harmless: z.int().describe("The harmless variants that were run"),
  unfair: z.int().describe("Required tests that need what the statement doesn't give"),
  right: z.int().describe("The known right fixes that were run"),
  right_failed: z.int(),
  wrong: z.int().describe("The known wrong fixes that were run"),
  wrong_passed: z.int(),
  complete: z.boolean().describe("False where probing stopped at its limit of time"),
  hardened: z.boolean(),
});
export type Figures = z.infer<typeof figuresSchema>;

export interface Probed {
  probe: Probe;
  required: RequiredTests;
  statement: string;
  /** By the patch's blob. */
  labels: ReadonlyMap<string, Label>;
  hardened: boolean;
  /** The required tests that hardening has found to reject a right fix. */
  blamed: readonly string[];
}

export function figuresOf({ probe, required, statement, labels, hardened, blamed }: Probed): Figures {
  const failures = failuresUnder(probe, required);
  function count(group: string): [all: number, passing: number] {
    const own = probe.variants.filter(
      ({ kind, patch_blob }) => (kind === "known" ? labels.get(patch_blob) : kind) === group,
    );
    const telling = own.filter(({ kind, loaded }) => kind !== "damaged" || loaded);
    return [telling.length, telling.filter((variant) => failures(variant).length === 0).length];
  }
  const [damaged, weak] = count("damaged");
  const [harmless] = count("harmless");
  const [right, rightPassed] = count("right");
  const [wrong, wrong_passed] = count("wrong");
  const unfair = new Set([...unfairTests(unfairIn(probe, required, statement)), ...blamed]).size;
  const { complete } = probe;
  return {
    damaged,
    weak,
    harmless,
    unfair,
    right,
    right_failed: right - rightPassed,
    wrong,
    wrong_passed,
    complete,
    hardened,
  };
}

/** What an instance may still need, from the least work to the most. */
export const LACKS = {
  probe: "Not probed",
  hardening: "Needs hardening",
  rewording: "Needs a better statement",
  fair_tests: "Has an unfair test",
  statement: "Needs a statement",
};
export type Lack = keyof typeof LACKS;
export const lackSchema = z.enum(Object.keys(LACKS) as Lack[]);

/** Hardening may find that no fair test fails a damaged variant, so afterwards only a wrong fix asks for more. */
export function lacksOf(
  figures: Figures | null,
  statement: "missing" | "poor" | "sound",
  { hasWrongSubmission = false, isObjectedTo = false } = {},
): Lack[] {
  const lacks: Record<Lack, boolean> = {
    probe: figures === null,
    hardening:
      hasWrongSubmission || (figures !== null && (figures.wrong_passed > 0 || (figures.weak > 0 && !figures.hardened))),
    rewording: statement === "poor",
    fair_tests: isObjectedTo || (figures !== null && figures.unfair + figures.right_failed > 0),
    statement: statement === "missing",
  };
  return lackSchema.options.filter((lack) => lacks[lack]);
}

/** Lower is readier. Any lack outweighs all the lesser ones together. */
export const workLeft = (lacks: readonly Lack[]): number =>
  lacks.reduce((sum, lack) => sum + 2 ** lackSchema.options.indexOf(lack), 0);

function strictCheck({ unfair, harmless, right_failed }: Figures, hasAllNeeds: boolean): Check {
  if (unfair > 0)
    return check("strict", "failed", `${plural(unfair, "test needs", "tests need")} what the statement doesn't give`);
  if (right_failed > 0)
    return check("strict", "look", `The tests reject ${plural(right_failed, "right fix", "right fixes")}`);
  if (!hasAllNeeds) return check("strict", "look", "Not every harmless variant was run");
  return check(
    "strict",
    "passed",
    harmless > 0 ? `No unfair test in ${plural(harmless, "harmless variant")}` : "No unfair test was found",
  );
}

function weakCheck({ weak, damaged, wrong_passed }: Figures): Check {
  if (wrong_passed > 0)
    return check("weak", "look", `The tests accept ${plural(wrong_passed, "wrong fix", "wrong fixes")}`);
  if (weak > 0) return check("weak", "look", `The tests miss ${weak} of ${plural(damaged, "damaged variant")}`);
  if (damaged === 0) return check("weak", "not_checked", "No damaged variant to try");
  return check(
    "weak",
    "passed",
    `The tests catch ${damaged === 1 ? "the damaged variant" : `all ${damaged} damaged variants`}`,
  );
}

export function probeChecks(figures: Figures | null, hasAllNeeds: boolean): Check[] {
  return figures
    ? [strictCheck(figures, hasAllNeeds), weakCheck(figures)]
    : [check("strict", "not_checked", "Fairness: not probed")];
}
