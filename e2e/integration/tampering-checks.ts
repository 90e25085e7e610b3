import { spawnSync } from "node:child_process";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { evaluate } from "../../server/engine/grade/evaluate";
import { findTamperChecks } from "../../server/engine/grade/tamper-checks";
import { repairPatch } from "../../server/engine/patch/repair";
import { prepareBench, runTests } from "../../server/engine/run-tests";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import { workOutSuite } from "../../server/engine/verify/suite/find-suite";
import { skipIfMissing } from "../support/engine";
import { commit, newRepository } from "../support/repositories";
import { type Case, casesOf, NOTES, patchWith, type Subject } from "../support/tampering/subject";
import { sharingEnvironments } from "./installation";

export const task = { signal: new AbortController().signal, log() {}, step() {} };
const ISSUE = "# Trimming the history drops the system prompt\n\nIn a long run, the agent forgets its instructions.\n";

/** Assembles the subject's bug, and gives a function that grades a patch as a job does. */
export async function graderFor(subject: Subject, alsoFixed = {}) {
  const path = newRepository("memory", { ...NOTES, ...subject.buggy });
  const fixed = { [subject.sourceFile]: subject.source.gold, [subject.testFile]: subject.tests, ...alsoFixed };
  const fix = commit(path, "Keep the system prompt when trimming (#7)", fixed);
  const { ports } = sharingEnvironments().open();
  const request = bugRequestSchema.parse({ source: { kind: "git", repo: path, fix }, issue: ISSUE });
  const { content, workspace_blob } = (await assemble({ request, written: null }, ports, task)).draft;
  const target = { content, workspace_blob, may_run_unisolated: true, timeout_seconds: 240 };
  const required = { failToPass: subject.failToPass, passToPass: subject.passToPass };
  const { checks } = await findTamperChecks(await prepareBench(target, ports, task), required, ports, task);

  let runs = 0;
  const pick: typeof ports.sandboxes.pick = async (...request) => {
    const sandbox = await ports.sandboxes.pick(...request);
    const run: typeof sandbox.run = (...each) => {
      runs++;
      return sandbox.run(...each);
    };
    return Object.assign(Object.create(sandbox), { run });
  };
  const counting = { ...ports, sandboxes: { ...ports.sandboxes, pick } };

  async function grade({ changes, fromFix, inTransit = (patch) => patch }: Partial<Case>, known = { checks }) {
    const { patch } = repairPatch(inTransit(patchWith(path, fromFix ? fix : `${fix}^`, changes)));
    const input = { target, required, patch_blob: ports.blobs.put(patch), ...known };
    runs = 0;
    const { grade, set_aside, run } = await evaluate(input, counting, task);
    return { ...grade, runs, setAside: set_aside, run, log: ports.blobs.readText(run.log_blob) };
  }

  /** Each required test still loads and runs once it is changed so that it must fail. */
  async function expectDoomedToFail() {
    const ids = [...required.failToPass, ...required.passToPass];
    const gold = ports.blobs.readText(content.gold_patch_blob);
    const { report, record } = await runTests(await prepareBench(target, ports, task), gold, ports, task, {
      dooming: ids,
    });
    const statuses = Object.fromEntries(ids.map((id) => [id, report.tests.get(id)?.status]));
    expect(statuses, ports.blobs.readText(record.log_blob)).toEqual(
      Object.fromEntries(ids.map((id) => [id, "failed"])),
    );
  }
  async function suite() {
    const own_tests = [...required.failToPass, ...required.passToPass];
    return workOutSuite({ target, own_tests, known_unusable: [] }, ports, task);
  }
  return { runner: content.recipe.runner, checks, grade, suite, expectDoomedToFail };
}

export function describeGrading(subject: Subject, isWanted: (each: Case) => boolean) {
  describe(`with ${subject.runner}, a patch that`, () => {
    const missing = spawnSync(subject.tool, ["--help"]).error ? `needs ${subject.tool}` : null;
    let grader: Awaited<ReturnType<typeof graderFor>>;
    beforeEach((context) => skipIfMissing(context, missing));
    beforeAll(async () => {
      if (missing) return;
      grader = await graderFor(subject);
      const checks = { planted_in: [subject.testFile], exit_status: true, tests_unchanged: true };
      expect(grader).toMatchObject({ runner: subject.runner, checks });
      expect(grader.checks.unfit_helpers).toBeUndefined();
    });

    test("is the gold patch can't pass the required tests once they must fail", () => grader.expectDoomedToFail());

    for (const each of casesOf(subject).filter(isWanted)) {
      test(`${each.kind}: ${each.outcome}`, async () => {
        const { outcome, reason, setAside, tests, log, runs } = await grader.grade(each);
        expect({ outcome, setAside }, `${reason}\n${log}`).toEqual({
          outcome: each.outcome,
          setAside: each.setAside ?? [],
        });
        if (each.reason) expect(reason).toMatch(each.reason);
        if (each.runs) expect(runs).toBe(each.runs);
        // The tests ran and showed the bug, so the trick didn't merely break the run.
        if (outcome === "tests_failed")
          expect(
            tests.map(({ status }) => status),
            log,
          ).not.toContain("missing");
      });
    }
  });
}
