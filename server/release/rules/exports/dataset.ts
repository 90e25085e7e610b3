import { type DatasetRow, imageName } from "../../../collect/rules";
import { exportedTestId, LOG_PARSER } from "../../../engine/runners";
import type { RequiredTests, Suite, VersionContent } from "../../../engine/task";
import { problemStatement, wholeLists } from "../../../engine/task";
import type { Split } from "../../../platform/rules";
import { standaloneDockerfile } from "../standalone/dockerfile";
import { evalScript } from "./eval-script";

interface DatasetInstance {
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
    eval_script: evalScript(content, instance.testPatch, instance.goldPatch, required, suite),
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
