import { z } from "zod";
import { hashOf } from "../base/hash";
import { fetchableUrl } from "../base/repository-name";
import { testFlagSchema } from "../checks/tests/flags";
import { recipeSchema } from "../languages/recipe";
import { RUNNERS } from "../runners/list";
import { componentSchema } from "./bug-request";
import { partSchema } from "./parts";
import { upstreamSchema } from "./submodules";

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
    upstream: upstreamSchema.optional().describe("Only where the workspace has submodules"),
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
  left_out_tests: z.array(z.string()).optional().describe("Tests that run, but that are unfair and so not required"),
  hardened: z
    .boolean()
    .optional()
    .describe("A model has tried the tests with right and wrong fixes. False where a wrong one was left to pass"),
  restated: z.boolean().optional().describe("A model drafted the statement"),
  recipe: recipeSchema.extend({ runner: z.enum(RUNNERS.map(({ name }) => name)) }),
  dockerfile: z.string(),
  edited: z.array(partSchema).optional().describe("The parts that a curator changed from what the pipeline made"),
});
export type VersionContent = z.infer<typeof versionContentSchema>;

/** Where a build can fetch a repository's code, or null if that lacks an address, as a submodule may. */
export function publicUrlOf({ url, upstream }: Extract<Source, { kind: "git" }>): string | null {
  return upstream?.submodules.some((submodule) => submodule.url === null) ? null : fetchableUrl(url);
}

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

/** The same for the versions whose tests run alike, whatever they say and require. */
export function runKey(content: VersionContent): string {
  const { source, base_commit, gold_patch_blob, test_patch_blob, test_files, test_patch_paths } = content;
  const { instance_id, related_tests, recipe, dockerfile } = content;
  const tests = [test_patch_blob, test_files, test_patch_paths, related_tests];
  return hashOf([instance_id, source, base_commit, gold_patch_blob, tests, recipe, dockerfile]);
}
