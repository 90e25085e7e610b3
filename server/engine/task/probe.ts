import { z } from "zod";
import { clip, listSome, squeezeSpaces } from "../base/text";
import { type RequiredTests, requiredIds } from "./grading";
import { runRecordSchema } from "./test-results";

const places = z.array(z.int()).describe("Places in the probe's `tests`");

const variantSchema = z.object({
  kind: z
    .enum(["damaged", "harmless", "inconclusive", "known"])
    .describe("An inconclusive one was meant to be harmless, and fails tests for no reason that a control could show"),
  patch_blob: z.string(),
  path: z.string().nullable().describe("Null for a known patch, which is no variant of the gold patch"),
  lines: z.array(z.int()).describe("The lines of the fixed file that it changes"),
  change: z.string(),
  run: runRecordSchema,
  failed: places,
  loaded: z.boolean().describe("False where it did not compile or load, so that it shows nothing of the tests"),
  suite: z
    .object({ failed: z.array(z.string()).describe("The first 20"), runs: z.array(runRecordSchema) })
    .optional()
    .describe("Absent unless it passed the fix's tests, and there was time for the suite"),
});
export type Variant = z.infer<typeof variantSchema>;

const needKindSchema = z.enum(["function", "type", "value", "parameter", "attribute", "key", "file", "message"]);
export type NeedKind = z.infer<typeof needKindSchema>;

/** Something that the fix chose freely, and without which some tests fail. */
export const needSchema = z.object({
  kind: needKindSchema,
  parts: z.array(z.string()).describe("A name, or the stretches of a message between the values that are put in"),
  path: z.string(),
  line: z.string().describe("The line of the fix that introduces it"),
  tests: places,
  patch_blob: z.string().describe("The variant that fails them"),
  control: runRecordSchema.describe("A run in which they pass: renamed too, or with just these words kept"),
});
export type Need = z.infer<typeof needSchema>;

/** It depends on no statement, so it holds for every version that differs only in words. */
export const probeSchema = z.object({
  tests: z.array(z.string()).describe("The fix's tests that pass with the gold patch, whether required or not"),
  gold: runRecordSchema,
  variants: z.array(variantSchema),
  needs: z.array(needSchema),
  has_all_needs: z.boolean().describe("Whether every harmless variant was run"),
  complete: z.boolean().describe("False where it stopped at its limit of time"),
  unparsed: z.array(z.string()).describe("Changed files of code that were too much to parse"),
});
export type Probe = z.infer<typeof probeSchema>;

/** Gives a function that lists the required tests which a variant fails, the suite's among them. */
export function failuresUnder(
  { tests }: Pick<Probe, "tests">,
  required: RequiredTests,
): (variant: Variant) => string[] {
  const ids = new Set(requiredIds(required));
  return ({ failed, suite }) => [
    ...failed.map((place) => tests[place] as string).filter((id) => ids.has(id)),
    ...(suite?.failed ?? []),
  ];
}

/** The damaged variants that pass. */
export function weakIn(probe: Probe, required: RequiredTests): Variant[] {
  const failures = failuresUnder(probe, required);
  return probe.variants.filter((variant) => variant.kind === "damaged" && failures(variant).length === 0);
}

const plain = (text: string): string => squeezeSpaces(text.replace(/[`*\\]/g, ""));

/** It must stand as it is written, but one plain word may open a sentence. */
export function isGiven({ kind, parts }: Pick<Need, "kind" | "parts">, statement: string): boolean {
  const read = kind === "message" ? plain : String;
  return parts.every((part) => wholeWord(read(part), /^[a-z]+$/.test(part) ? "i" : "").test(read(statement)));
}

export const wholeWord = (name: string, flags = ""): RegExp =>
  new RegExp(`(?<![\\w$])${name.replace(/[^\w]/g, "\\$&")}(?![\\w$])`, flags);

export interface Unfair {
  need: Need;
  tests: string[];
}

/** What required tests need, and the statement doesn't give. */
export function unfairIn(
  { tests, needs }: Pick<Probe, "tests" | "needs">,
  required: RequiredTests,
  statement: string,
): Unfair[] {
  const ids = new Set(requiredIds(required));
  return needs
    .filter((need) => !isGiven(need, statement))
    .map((need) => ({ need, tests: need.tests.map((place) => tests[place] as string).filter((id) => ids.has(id)) }))
    .filter((each) => each.tests.length > 0);
}

export const unfairTests = (unfair: readonly Unfair[]): string[] => [...new Set(unfair.flatMap(({ tests }) => tests))];

export const neededText = ({ parts }: Pick<Need, "parts">): string => parts.join(" … ");

export const describeNeeds = (unfair: readonly Unfair[]): string =>
  listSome(unfair.map(({ need }) => `"${clip(neededText(need), 80)}"`));
