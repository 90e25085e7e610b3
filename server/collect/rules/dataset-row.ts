import { z } from "zod";
import { type Platform, USUAL_PLATFORM } from "../../engine/base";
import { componentSchema } from "../../engine/task";
import { splitSchema } from "../../platform/rules";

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
