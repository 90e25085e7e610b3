import { z } from "zod";
import { testFlagSchema } from "../checks/tests/flags";
import { recipeSchema } from "../languages/recipe";
import { RUNNERS } from "../runners/list";
import { componentSchema } from "./bug-request";
import { partSchema } from "./parts";

export const sourceSchema = z.discriminatedUnion("kind", [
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
