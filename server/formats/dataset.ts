import { z } from "zod";
import { componentSchema } from "../domain/bug-request";
import type { RequiredTests } from "../domain/grading";
import { type Platform, USUAL_PLATFORM } from "../domain/platform";
import { type Split, splitSchema } from "../domain/states";
import { type Suite, wholeLists } from "../domain/suite";
import { problemStatement, type VersionContent } from "../domain/version";
import { exportedTestId, LOG_PARSER } from "../engine/runners/exported-ids";
import { evalScript } from "./eval-script";
import { standaloneDockerfile } from "./standalone/dockerfile";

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

export interface DatasetInstance {
  content: VersionContent;
  version: string;
  split: Split;
  goldPatch: string;
  testPatch: string;
  required: RequiredTests;
  suite?: Suite;
  platform?: string;
  /** The workspace's archive. Read only where the Dockerfile has to carry it. */
  readWorkspace(): Uint8Array;
}

const ARM_IMAGES = "swebench/sweb.eval.arm64.";

/** The platform that an exported image's name stands for. */
export const platformOfImage = (name: string | null | undefined): Platform =>
  name?.startsWith(ARM_IMAGES) ? "linux/arm64" : USUAL_PLATFORM;

/** SWE-bench's name, which holds the processor of the platform that the instance was verified on. */
export function imageName(instanceId: string, platform: string | undefined): string {
  const prefix = platform?.endsWith("/arm64") ? ARM_IMAGES : "swebench/sweb.eval.x86_64.";
  return `${prefix}${instanceId.toLowerCase().replaceAll("__", "_1776_")}:latest`;
}

export function datasetRow(instance: DatasetInstance): DatasetRow {
  const { content, suite } = instance;
  const required = wholeLists(instance.required, suite);
  const { source } = content;
  return {
    repo: content.repo,
    instance_id: content.instance_id,
    base_commit: content.base_commit,
    patch: instance.goldPatch,
    test_patch: instance.testPatch,
    problem_statement: problemStatement(content),
    hints_text: "",
    created_at: content.fixed_at,
    version: instance.version,
    FAIL_TO_PASS: required.failToPass.map(exportedTestId),
    PASS_TO_PASS: required.passToPass.map(exportedTestId),
    environment_setup_commit: content.base_commit,
    image: imageName(content.instance_id, instance.platform),
    eval_script: evalScript(content, instance.testPatch, instance.goldPatch, suite),
    log_parser: LOG_PARSER,
    eval_type: "pass_and_fail",
    docker_image: imageName(content.instance_id, instance.platform),
    component: content.component,
    language: content.recipe.toolchain.language === "node" ? "javascript" : content.recipe.toolchain.language,
    split: instance.split,
    dockerfile: standaloneDockerfile(content, instance.readWorkspace),
    source_licence: content.licence,
    source_kind: source.kind,
    source: source.kind === "git" ? source.url : `${source.kind}:${source.package}@${source.buggy}`,
  };
}
