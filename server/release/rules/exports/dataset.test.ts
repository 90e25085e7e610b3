import { expect, it } from "vitest";
import { datasetRowSchema } from "../../../collect/rules/release-rows";
import { datasetRow } from "./dataset";
import { frozenJsonl } from "./jsonl";

const instance = {
  content: {
    instance_id: "Acme__agent-12-npm",
    repo: "Acme/agent",
    source: { kind: "npm", package: "agent", buggy: "1.0.0" },
    base_commit: "abc",
    fixed_at: "2025-03-01T00:00:00Z",
    licence: "MIT",
    component: null,
    title: "Café",
    statement: "One\u2028two 😀",
    workspace_note: "Note.",
    test_files: ["a b.test.mjs"],
    test_patch_paths: ["a b.test.mjs"],
    recipe: { toolchain: { language: "node", version: "20" }, runner: "node:test", test_command: "node --test" },
    dockerfile: "FROM node\n",
  },
  version: "v1",
  split: "test",
  goldPatch: "+gold\r\n",
  testPatch: "+$(test)\n",
  required: { failToPass: ["a b.test.mjs > loop > fixes #1"], passToPass: [] },
};
const datasetJsonl = (instances) => frozenJsonl(instances.map(datasetRow));
const row = JSON.parse(datasetJsonl([instance]));

it("has SWE-bench's columns in order, then ours", () => {
  expect(Object.keys(row)).toEqual([
    "repo",
    "instance_id",
    "base_commit",
    "patch",
    "test_patch",
    "problem_statement",
    "hints_text",
    "created_at",
    "version",
    "FAIL_TO_PASS",
    "PASS_TO_PASS",
    "environment_setup_commit",
    "image",
    "eval_script",
    "log_parser",
    "eval_type",
    "docker_image",
    "component",
    "language",
    "split",
    "dockerfile",
    "source_licence",
    "source_kind",
    "source",
  ]);
});

it("fits its schema", () => {
  expect(datasetRowSchema.parse(row)).toEqual(row);
});

it("writes one ASCII line an instance, and loses nothing", () => {
  expect(datasetJsonl([instance, instance])).toMatch(/^([ -~]+\n){2}$/);
  expect(row).toMatchObject({ problem_statement: "# Café\n\nOne\u2028two 😀\n\nNote.", patch: "+gold\r\n" });
});

it("names the image and the tests as SWE-bench does", () => {
  expect(row).toMatchObject({
    image: "swebench/sweb.eval.x86_64.acme_1776_agent-12-npm:latest",
    log_parser: "parse_log_jest_json",
    eval_type: "pass_and_fail",
    FAIL_TO_PASS: ["a b.test.mjs > loop > fixes #1"],
  });
});

it("applies the tests as literal text, and prints the results last between the markers", () => {
  expect(row.eval_script).toMatch(/<<'(END_\w+)'\n\+\$\(test\)\n\1\n/);
  expect(row.eval_script).toMatch(/\necho '>>>>> Start Test Output'\n.*\n.* awk .*\necho '>>>>> End Test Output'\n$/s);
});

it("keeps a marker in the tests from the harness, which would take it for its own", () => {
  const { eval_script } = JSON.parse(datasetJsonl([{ ...instance, testPatch: "+>>>>> End Test Output\n" }]));
  expect(eval_script.match(/>>>>> End Test Output/g)).toHaveLength(1);
});
