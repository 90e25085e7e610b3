import { z } from "zod";
import { describeIssues, type Platform, Refusal, USUAL_PLATFORM } from "../../engine/base";
import {
  type BugRequest,
  bugRequestSchema,
  componentSchema,
  publicUrlOf,
  type RequiredTests,
  type Source,
  type Suite,
  suiteSchema,
  type VersionContent,
  versionContentSchema,
} from "../../engine/task";
import { type Row, type Split, splitSchema } from "../../platform/rules";

/** One line of a release's JSONL, with its columns in order. */
export const datasetRowSchema = z.object({
  repo: z.string(),
  instance_id: z.string().regex(/^\w[\w.-]*$/, "must be letters, digits, dots, dashes and underscores"),
  base_commit: z.string(),
  patch: z.string(),
  test_patch: z.string(),
  problem_statement: z.string(),
  hints_text: z.string(),
  created_at: z.string(),
  version: z.string(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  environment_setup_commit: z.string(),
  image: z.string(),
  eval_script: z.string(),
  log_parser: z.string(),
  eval_type: z.string(),
  docker_image: z.string(),
  component: componentSchema.nullable(),
  language: z.enum(["javascript", "python", "java", "rust", "go"]),
  split: splitSchema,
  dockerfile: z.string(),
  source_licence: z.string().nullable(),
  source_kind: z.enum(["git", "npm", "pypi"]),
  source: z.string().nullable(),
  failure_matched_by: z.enum(["rules", "model", "reviewer"]).optional(),
  fairness: z.string().optional(),
});

export type DatasetRow = z.infer<typeof datasetRowSchema>;

const ARM_IMAGES = "swebench/sweb.eval.arm64.";

/** The platform that an exported image's name stands for. */
export const platformOfImage = (name: string | null | undefined): Platform =>
  name?.startsWith(ARM_IMAGES) ? "linux/arm64" : USUAL_PLATFORM;

/** SWE-bench's name, which holds the processor of the platform that the instance was verified on. */
export function imageName(instanceId: string, platform: string | undefined): string {
  const prefix = platform?.endsWith("/arm64") ? ARM_IMAGES : "swebench/sweb.eval.x86_64.";
  return `${prefix}${instanceId.toLowerCase().replaceAll("__", "_1776_")}:latest`;
}

export const PASSPORT_FORMAT = 1;
/** A row with a suite has this one, so that a Bugsmith which would grade it without the suite refuses it. */
export const FORMAT_WITH_SUITE = 2;

/** The `bugsmith` column, as JSON in a string: what another installation needs in order to take a row in. */
export const passportSchema = z.object({
  format: z.literal([PASSPORT_FORMAT, FORMAT_WITH_SUITE]),
  release: z.string(),
  sealed: z.boolean(),
  instances: z.int().positive(),
  digest: z.string().describe("Of the release's rows without this column, so that a changed one is noticed"),
  position: z.int().nonnegative(),
  content: versionContentSchema,
  required: z.object({ failToPass: z.array(z.string()).min(1).readonly(), passToPass: z.array(z.string()).readonly() }),
  suite: suiteSchema.optional().describe("The rest of PASS_TO_PASS"),
  platform: z.string().max(50).optional().describe("Where it was verified, such as linux/arm64"),
  failure: z.string().optional().describe("What its test says while the bug is there, by which `guard` knows it"),
});
export type Passport = z.infer<typeof passportSchema>;

export function passportOf({ bugsmith }: Row): Passport | null {
  return bugsmith ? JSON.parse(bugsmith) : null;
}

export const releaseNameSchema = z
  .string()
  .trim()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, "must be up to 64 letters, digits, dots and dashes, such as v1 or 2026-03");

/** A row of a release that Bugsmith exported. An agent-safe one has only the release's name. */
export interface ReleaseRow {
  where: string;
  release: string;
  member: { row: Row; passport: Passport } | null;
}

export interface ImportedMember {
  version: string;
  content: VersionContent;
  split: Split;
  required: RequiredTests;
  suite?: Suite;
  platform?: string;
  /** The archive that came in its row, unchecked. */
  carried_blob: string | null;
}

/** A release that has been read and checked, and lacks only its workspaces. */
export interface ReleasePlan {
  name: string;
  sealed: boolean;
  imported_by: string;
  all_blob: string;
  train_blob: string;
  test_blob: string;
  members: ImportedMember[];
}

const REMOTE = /^(?:(?:https?|git|(?:git\+)?ssh):\/\/|\w[\w.-]*@\w[\w.-]*:)/i;

/** Where an imported version's code is fetched from. A file can never name a folder of this machine. */
export function originOf({ source, base_commit }: VersionContent, goldPatch: string): BugRequest["source"] {
  if (source.kind === "git" && !REMOTE.test(source.url ?? "")) {
    throw new Refusal("bad_input", "its code has no remote address, and its Dockerfile doesn't carry it");
  }
  const origin =
    source.kind === "git" ? { kind: "patch", repo: source.url, base: base_commit, patch: goldPatch } : source;
  const parsed = bugRequestSchema.shape.source.safeParse(origin);
  if (!parsed.success) throw new Refusal("bad_input", `its source's ${describeIssues(parsed.error.issues)}`);
  return parsed.data;
}

export const mustCarry = (source: Source): boolean => source.kind === "git" && publicUrlOf(source) === null;
