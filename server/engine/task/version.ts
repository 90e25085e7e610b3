import { z } from "zod";
import { hashOf } from "../base/hash";
import { testFlagSchema } from "../checks/tests";
import { type Recipe, recipeSchema } from "../languages/recipe";
import { RUNNERS } from "../runners/list";
import { componentSchema } from "./bug-request";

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
export const editKindSchema = z.enum(["edit", "restore", "choose_patch", "pipeline"]);
export type EditKind = z.infer<typeof editKindSchema>;

export const EDIT_KIND_LABELS: Record<EditKind, string> = {
  edit: "Edited",
  restore: "Restored",
  choose_patch: "Gold patch chosen",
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

export const roundOutcomeSchema = z.enum([
  "verified",
  "no_test",
  "test_rejected",
  "build_failed",
  "smoke_failed",
  "environment_refused",
  "fail_fail",
  "pass_pass",
  "wrong_failure",
  "flaky",
  "run_error",
  "no_answer",
]);

export type RoundOutcome = z.infer<typeof roundOutcomeSchema>;

/** How a round ended. */
export interface RoundEnding {
  outcome: RoundOutcome;
  reason: string;
}

export interface TestFile {
  path: string;
  content: string;
}

/** What a round puts to the test. */
export interface VersionDraft {
  content: VersionContent;
  workspace_blob: string;
  /** Where narrowing starts, for a release source whose gold patch nobody has limited. */
  start_patch_blob: string | null;
  /** The given or the model's test. Null where the fix's own are used. */
  test: TestFile | null;
  /** The rules' recipe, while a neighbour's is tried in its place. */
  by_rule?: Recipe;
}

/** The pull request that GitHub names in the subject of a merge or squash commit. */
export function pullFromSubject(subject: string): number | null {
  const match = /^Merge pull request #(\d{1,9})\b/.exec(subject) ?? /\(#(\d{1,9})\)\s*$/.exec(subject);
  return match ? Number(match[1]) : null;
}

export function instanceId(repo: string, pull: number | null, source: Source, goldPatchHash: string): string {
  const fix = pull ?? (source.fix_commit ?? goldPatchHash).slice(0, 7);
  return `${repo.replace("/", "__")}-${fix}${source.kind === "git" ? "" : `-${source.kind}`}`;
}

/** Two instances that share any of these keys hold the same fix. */
export function fixKeys(content: VersionContent): string[] {
  const { source } = content;
  // One pair of releases can hold several fixes, and one fix can be cut from it more or less narrowly.
  const ofRelease =
    source.kind !== "git"
      ? [content.test_patch_blob, `${content.title}\n${content.statement}`].map(
          (mark) => `${source.package}@${source.fixed}:${mark}`,
        )
      : [];
  return [
    ...ofRelease,
    content.pull === null ? null : `${content.repo.toLowerCase()}#${content.pull}`,
    content.source.fix_commit,
    `${content.repo.toLowerCase()}:${content.gold_patch_blob}`,
  ].filter((key) => key !== null);
}

const sourceSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("git"),
    url: z.string().nullable().describe("Null for a folder with no remote"),
    fix_commit: z.string().nullable().describe("Null where the fix came as a patch"),
  }),
  z.object({
    kind: z.enum(["npm", "pypi"]),
    package: z.string(),
    buggy: z.string(),
    fixed: z.string(),
    fix_commit: z.string().nullable(),
  }),
]);
export type Source = z.infer<typeof sourceSchema>;

/** All that defines one version of an instance. Its hash is the version's name. */
export const versionContentSchema = z.object({
  instance_id: z.string(),
  repo: z.string(),
  pull: z.int().nullable(),
  source: sourceSchema,
  base_commit: z.string(),
  fixed_at: z.string(),
  licence: z.string().nullable(),
  component: componentSchema.nullable(),
  title: z.string(),
  issue_url: z.string().nullable(),
  statement: z.string(),
  workspace_note: z.string().nullable().describe("For a release source, what the workspace is and which build runs"),
  expected_failure: z.string().nullable(),
  gold_patch_blob: z.string(),
  test_patch_blob: z.string(),
  test_files: z.array(z.string()).describe("The files that the runner is given"),
  test_patch_paths: z.array(z.string()).describe("Every file that the test patch touches"),
  test_origin: z.enum(["fix", "given", "model"]),
  related_tests: z
    .array(z.string())
    .optional()
    .describe("Only in versions from before suites: other tests that run with the fix's"),
  test_flags: z.array(testFlagSchema).optional().describe("What a curator should look at in the tests"),
  test_trusted: z.boolean().optional().describe("Whoever gave the test overruled its rejection"),
  recipe: recipeSchema.extend({ runner: z.enum(RUNNERS.map(({ name }) => name)) }),
  dockerfile: z.string(),
  edited: z.array(partSchema).optional().describe("The parts that a curator changed from what the pipeline made"),
});
export type VersionContent = z.infer<typeof versionContentSchema>;

/** What a solver reads. */
export function problemStatement(content: VersionContent): string {
  return [`# ${content.title}`, content.statement, content.workspace_note].filter(Boolean).join("\n\n");
}

/** Related tests are run, and kept from a patch's changes, just as the others are. */
export function withRelatedTests(content: VersionContent): VersionContent {
  const { test_files, test_patch_paths, related_tests = [] } = content;
  return {
    ...content,
    test_files: [...test_files, ...related_tests],
    test_patch_paths: [...test_patch_paths, ...related_tests],
  };
}

/** The same for the versions that differ only in which of the two patches is gold. */
export function narrowingKey(content: VersionContent): string {
  return hashOf({ ...content, gold_patch_blob: null });
}
