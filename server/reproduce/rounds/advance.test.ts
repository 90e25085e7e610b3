import { expect, it, onTestFinished } from "vitest";
import { imports } from "../../../db/schema";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { openContext } from "../../main/wiring";
import { BATCH, cancelJob, newestJobIn } from "../../platform";
import { loadConfig } from "../../platform/config";
import { addBug } from "../candidates/add";
import { withRecipe } from "../rules/recipe";
import { suiteStageThen } from "../stages/verify";
import { recordVerification } from "../versions/record";
import { endRound } from "./advance";
import { getTimeline } from "./attempts";
import { firstRound } from "./first-round";
import { getPipeline } from "./pipeline";
import { attemptsAt, draftOf, newestRound } from "./record";

const RECIPE = {
  toolchain: { language: "node", version: "20" },
  as_of: "2024-03-02T00:00:00Z",
  steps: [],
  runner: "node:test",
  test_command: "node --test",
};

/** A data folder in which rounds are begun and ended by hand, so nothing is fetched or run. */
function records() {
  const data = `${scratchGit().folder}/data`;
  const context = openContext(loadConfig({ packageRoot: process.cwd(), data, env: { BUGSMITH_SANDBOX: "local" } }));
  onTestFinished(() => void context.db.$client.close());
  const blob = context.blobs.put("");

  function begin(pull: number, { fix = String(pull).repeat(40), recipe = RECIPE, files = ["test/a.test.js"] } = {}) {
    const { id } = addBug(context, { source: { kind: "git", repo: "/agent", fix }, issue: "# A bug", pull });
    const job = () => newestJobIn(context, BATCH.candidate(id));
    const fields = {
      ...{ instance_id: `local__agent-${pull}`, repo: "local/agent", pull, fixed_at: "2024-03-01T12:00:00Z" },
      ...{ source: { kind: "git", url: null, fix_commit: fix }, base_commit: fix, title: "A bug", statement: "" },
      ...{ gold_patch_blob: blob, test_patch_blob: blob, test_files: files, test_patch_paths: files },
      ...{ test_origin: "fix", licence: null },
    };
    const draft = { content: withRecipe(fields, recipe), workspace_blob: blob, start_patch_blob: null, test: null };
    firstRound(context, job(), { draft, language: "node", fix_has_tests: true });
    /** Gives the next round's version, if one follows. */
    function end(outcome: string) {
      const round = newestRound(context, id);
      endRound(context, job(), attemptsAt(context, id).at(-1), round, { outcome, reason: "" });
      const next = newestRound(context, id);
      return next.id === round.id ? null : draftOf(context, next).content;
    }
    function verify(unusable_files = []) {
      const evidence = { build: { sandbox: "local" }, runs: {}, finding: { state: "verified", tests: [] } };
      const suite = { parts: [], evidence: { unusable_files } };
      return recordVerification(context, { version: job().subject, job_id: job().id, ...evidence, suite });
    }
    return { id, job, end, verify };
  }
  return { context, begin };
}

it("an imported bug that misses is tried once with its Dockerfile's variables", () => {
  const { context, begin } = records();
  const { id, end } = begin(7);
  const files = [{ name: "env.dockerfile", blob: context.blobs.put("FROM a\nRUN make\nENV MODE=strict\n") }];
  const row = { hash: "a", candidate_id: id, format: "live_harness_bench", place: "", claims: {}, files };
  context.db.insert(imports).values(row).run();
  const next = end("fail_fail");
  expect(next?.recipe).toEqual({ ...RECIPE, variables: { MODE: "strict" } });
  expect(next.dockerfile).toContain('ENV MODE="strict"');
  expect(end("fail_fail")).toBeNull();
});

it("a fix whose run crashes is tried once without its tests that may need a service", () => {
  const { begin } = records();
  const files = ["test/a.test.js", "tests_integ/a.test.js"];
  const { end } = begin(7, { files });
  expect(end("smoke_failed")).toMatchObject({ test_files: ["test/a.test.js"], test_patch_paths: files });
  expect(end("smoke_failed")).toBeNull();
  expect(begin(8, { files }).end("pass_pass")).toBeNull();
});

it("a suite is told of the files that a nearby fix with the same environment could not use", () => {
  const { context, begin } = records();
  const unusable = [{ file: "tests_integ/a.test.js", seen: { instance_id: "local__agent-7", text_hash: "a" } }];
  begin(7).verify(unusable);
  const told = (subject: number) => suiteStageThen(() => {}).prepare(context, { subject }).known_unusable;
  expect(told(begin(8).verify())).toEqual(unusable);
  expect(told(begin(9, { recipe: { ...RECIPE, steps: [{ why: "More.", run: "install" }] } }).verify())).toEqual([]);
});

it("a commit counts once in the yield, whichever pull request names it", () => {
  const { context, begin } = records();
  for (const { job } of [begin(7), begin(8, { fix: "7".repeat(40) }), begin(9)]) cancelJob(context, job().id);
  expect(getPipeline(context).overall.reached).toBe(2);
});

it("a bug's rounds are found by either of its ids", () => {
  const { context, begin } = records();
  const { id } = begin(7);
  expect(getTimeline(context, "local__agent-7")).toEqual(getTimeline(context, id));
});
