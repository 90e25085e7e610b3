import { z } from "zod";

export const partSchema = z.enum(["statement", "patch", "test", "dockerfile"]);
export type Part = z.infer<typeof partSchema>;

export const PART_LABELS: Record<Part, string> = {
  statement: "statement",
  patch: "gold patch",
  test: "test",
  dockerfile: "Dockerfile",
};

export function listParts(parts: readonly Part[]): string {
  return new Intl.ListFormat("en-GB").format(parts.map((part) => PART_LABELS[part]));
}

/** How an instance came from one version to the next. */
export const editKindSchema = z.enum(["edit", "restore", "choose_patch", "harden", "restate", "pipeline"]);
export type EditKind = z.infer<typeof editKindSchema>;

export const EDIT_KIND_LABELS: Record<EditKind, string> = {
  edit: "Edited",
  restore: "Restored",
  choose_patch: "Gold patch chosen",
  harden: "Hardened with a model",
  restate: "Restated with a model",
  pipeline: "Made by the pipeline",
};

const TEST_PREFIX = "test:";

export const textsSchema = z
  .record(z.string(), z.string().nullable())
  .describe("Whole texts, named title, statement, patch, dockerfile or test:PATH. Null takes a file out of the tests");
export type Texts = z.infer<typeof textsSchema>;

export const testName = (path: string): string => TEST_PREFIX + path;

export const testPathOf = (name: string): string | null =>
  name.startsWith(TEST_PREFIX) ? name.slice(TEST_PREFIX.length) : null;

export function partOf(name: string): Part | undefined {
  if (testPathOf(name) !== null) return "test";
  return name === "title" ? "statement" : partSchema.exclude(["test"]).safeParse(name).data;
}

export const partsIn = (names: readonly string[]): Part[] =>
  partSchema.options.filter((part) => names.some((name) => partOf(name) === part));

export function labelOfText(name: string): string {
  return testPathOf(name) ?? `the ${name === "title" ? name : PART_LABELS[name as Part]}`;
}

/** The edited parts that bear on what runs. */
export function editedCode({ edited = [] }: { edited?: Part[] }): Part[] {
  return edited.filter((part) => part !== "statement");
}
