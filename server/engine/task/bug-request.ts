import { z } from "zod";
import { LIMITS, megabytes } from "../base/limits";

export const componentSchema = z.enum(["tools", "memory", "orchestration", "providers", "observability", "governance"]);
export type Component = z.infer<typeof componentSchema>;

const NPM_NAME = /(?:@[a-z0-9~][\w.~-]*\/)?[a-z0-9~][\w.~-]*/i.source;

const exactVersion = (pattern: RegExp) =>
  z
    .string()
    .trim()
    .regex(pattern, "must be an exact version, such as 1.2.3")
    .transform((version) => version.replace(/^v/, ""));
const npmVersion = exactVersion(/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/);
const pythonVersion = exactVersion(/^v?\d[\w.+!]*$/);

export const relativePath = z
  .string()
  .trim()
  .transform((path) => path.replace(/^(\.\/)+/, "").replace(/\/$/, ""))
  .refine(
    (path) => path.split("/").every((part) => !["", ".", "..", ".git"].includes(part)) && !/[\p{Cc}\\]/u.test(path),
    "must be a path inside the project, such as src/loop.js",
  );

export const repository = z
  .string()
  .trim()
  .regex(/^[^-]/, "must be a folder or a git URL")
  .refine((repo) => !/^((git\+)?https?:\/\/[^/]*@|[\w+]+:\/\/[^/@:]*:[^/@]*@)/i.test(repo), {
    message: "holds a credential, which would be stored and shown. Give git a credential helper instead",
  });

export const revision = z
  .string()
  .trim()
  .regex(/^(\w|@\w)[\w./~^@=+-]*$/, "must be a commit hash, tag or branch");

const gitRequest = z.object({
  kind: z.literal("git"),
  repo: repository,
  fix: revision,
  base: revision.optional().describe("The buggy commit, where the fix is several. By default, the fix's first parent"),
});

const patchRequest = z.object({
  kind: z.literal("patch"),
  repo: repository,
  base: revision.describe("The buggy commit"),
  patch: z
    .string()
    .min(1, "is empty")
    .max(LIMITS.patchBytes, `is over ${megabytes(LIMITS.patchBytes)}`)
    .describe("The fix, with any tests of its own"),
  fixed_at: z.iso.datetime({ offset: true }).optional().describe("By default, the date of the buggy commit"),
});

const npmRequest = z.object({
  kind: z.literal("npm"),
  package: z
    .string()
    .trim()
    .regex(new RegExp(`^${NPM_NAME}$`, "i"), "must be an npm package's name"),
  buggy: npmVersion,
  fixed: npmVersion,
  with: z
    .array(z.string().regex(new RegExp(`^${NPM_NAME}(@[\\w.^~<>=*|+ -]+)?$`, "i"), "must be NAME or NAME@VERSION"))
    .default([]),
});

const pypiRequest = z.object({
  kind: z.literal("pypi"),
  package: z
    .string()
    .trim()
    .regex(/^[a-z\d][\w.-]*$/i, "must be a Python package's name"),
  buggy: pythonVersion,
  fixed: pythonVersion,
  with: z
    .array(
      z
        .string()
        .regex(
          /^[a-z\d][\w.-]*(\[[\w.,-]+\])?([<>=!~][\w.*,<>=!~+]+)?$/i,
          "must be NAME, NAME[EXTRA] or NAME==VERSION",
        ),
    )
    .default([]),
});

export type PypiRequest = z.infer<typeof pypiRequest>;
export type GitRequest = z.infer<typeof gitRequest>;
export type PatchRequest = z.infer<typeof patchRequest>;
export type NpmRequest = z.infer<typeof npmRequest>;

/** The inputs of `reproduce`, from the command line, the form, the API or the starter set. */
export const bugRequestSchema = z.object({
  source: z.discriminatedUnion("kind", [gitRequest, patchRequest, npmRequest, pypiRequest]),
  issue: z
    .string()
    .max(LIMITS.issueBytes, `is over ${megabytes(LIMITS.issueBytes)}`)
    .describe("Markdown with the title as its first heading, or an issue as JSON"),
  test: z
    .object({
      name: z
        .string()
        .regex(
          /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .+@()-]*$/u,
          "must be a file name, such as test_loop.py or loop.test.mjs",
        ),
      content: z
        .string()
        .min(1, "is empty")
        .max(LIMITS.testFileBytes, `is over ${megabytes(LIMITS.testFileBytes)}`),
      path: relativePath.optional().describe("Where the test goes in the project. By default, rules choose"),
    })
    .optional()
    .describe("Without it, the fix's own tests are used"),
  trust_test: z.boolean().optional().describe("Only flag the given test, where its text would have it rejected"),
  hardened: z.boolean().optional().describe("The given test has been hardened already, as the starter set's has"),
  failure: z.string().trim().min(1).max(2000).optional().describe("Text that the failing test's output must hold"),
  only: z.array(relativePath).default([]).describe("Limits the gold patch to these files and folders"),
  hunks: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe("Limits the gold patch to these hunks: for each file, headers of `diff -U1`"),
  narrow: z
    .boolean()
    .optional()
    .describe("False leaves the gold patch whole, and doesn't look for what the tests need"),
  pull: z.int().positive().optional().describe("The pull request that fixed the bug, which names the instance"),
  fix_commit: z
    .string()
    .regex(/^[0-9a-f]{40}$/)
    .optional()
    .describe("For a release source, the commit behind the fix"),
  issue_url: z.url({ protocol: /^https?$/ }).optional(),
  component: componentSchema.optional(),
});
export type BugRequest = z.infer<typeof bugRequestSchema>;
export type BugRequestInput = z.input<typeof bugRequestSchema>;

/** Two published versions of a package, as opposed to a repository. */
export function isRelease<Source extends { kind: string }>(
  source: Source,
): source is Extract<Source, { package: string }> {
  return source.kind === "npm" || source.kind === "pypi";
}
