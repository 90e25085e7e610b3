import { expect, test } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { CouldNotRun } from "../../server/engine/base/errors";
import { evaluate } from "../../server/engine/grade/evaluate";
import type { Execution } from "../../server/engine/ports/sandbox";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import { checkHealth } from "../../server/release/stages/check-health";
import { nodeBugRepository } from "../support/repositories";
import { Installation } from "./installation";
import { task } from "./tampering-checks";

const { path, fix, issue } = nodeBugRepository("harness");
const { ports } = new Installation().open();
const request = bugRequestSchema.parse({ source: { kind: "git", repo: path, fix }, issue });
const { content, workspace_blob } = (await assemble({ request, written: null }, ports, task)).draft;
const input = {
  target: { content, workspace_blob, may_run_unisolated: true, timeout_seconds: 60 },
  required: { failToPass: ["a test"], passToPass: [] },
};

/** Ports whose every run ends so. */
function endingIn(execution: Partial<Execution>) {
  const sandbox = {
    kind: "local" as const,
    build: async () => ({ name: "stub", builtOn: "stub", reused: false, log: "" }),
    run: async () => ({ ending: "finished" as const, log: "", outputs: { "exit-code": "1" }, ...execution }),
    discard: async () => {},
  };
  return { ...ports, sandboxes: { ...ports.sandboxes, pick: async () => sandbox } };
}

test("a patch that meets a full disk could not run, which is no score", async () => {
  const gradeWith = (complaint: string) =>
    evaluate(
      { ...input, patch_blob: content.gold_patch_blob },
      endingIn({ outputs: { "apply-error": complaint } }),
      task,
    );
  await expect(gradeWith("error: failed to write to 'a.js': No space left on device\n")).rejects.toThrow(CouldNotRun);
  const named = await gradeWith("error: No space left on device: No such file or directory\n");
  expect(named.grade.outcome).toBe("did_not_apply");
});

test("a test that fails on a disk with no room left is no score, whatever it says", async () => {
  const failed = { id: "a test", file: "a.js", status: "failed", message: "AssertionError: 1 !== 2" };
  const gradeWith = (kilobytes: number) => {
    const room = `Filesystem 1024-blocks Used Available Capacity Mounted on\nmy disk 9000000 1 ${kilobytes} 99% /\n`;
    const outputs = { "exit-code": "1", "report.jsonl": `${JSON.stringify(failed)}\n`, room };
    return evaluate({ ...input, patch_blob: content.gold_patch_blob }, endingIn({ outputs }), task);
  };
  await expect(gradeWith(4)).rejects.toThrow("the disk is full");
  expect((await gradeWith(4_000_000)).grade.outcome).toBe("tests_failed");
});

test("a verification that showed no bug can't be resolved", async () => {
  const required = { failToPass: [], passToPass: [] };
  const { grade } = await evaluate({ ...input, required, patch_blob: content.gold_patch_blob }, endingIn({}), task);
  expect(grade).toMatchObject({ outcome: "tests_failed", reason: "The instance has no test that shows the bug." });
});

test("a gold patch that fails for want of disk, memory or time is no rot", async () => {
  const check = (execution: Partial<Execution>) =>
    checkHealth({ ...input, was_verified_locally: true, is_suspect: false }, endingIn(execution), task);
  await expect(check({ log: "Error: ENOSPC: no space left on device, write" })).rejects.toThrow("the disk is full");
  await expect(check({ ending: "out_of_disk" })).rejects.toThrow("the disk is full");
  await expect(check({ ending: "out_of_memory" })).rejects.toThrow("ran out of memory");
  await expect(check({ ending: "timed_out" })).rejects.toThrow("ran out of time");
  expect(await check({ log: "AssertionError" })).toContainEqual(expect.objectContaining({ kind: "gold", ok: false }));
});
