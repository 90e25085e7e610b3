import fc from "fast-check";
import { expect, test } from "vitest";
import { STAGES } from "../../../main/stages";
import {
  environmentIn,
  hashesIn,
  hasRevisedRecipe,
  kindsForServer,
  kindsForWorker,
  MOST_PASSES,
  place,
} from "./placement";

const SEEDED = { seed: 9, numRuns: 300 };
const PODMAN = { kind: "podman", ready: true, chosen_by_setting: false, detail: "" } as const;
const names = fc.constantFrom("a", "b", "c");
const kinds = ["evaluate", "judge"] as const;
const offers = fc.array(
  fc.record({
    kind: fc.constantFrom(...kinds),
    holders: fc.array(names).map((each) => new Set(each)),
    passed: fc.nat(MOST_PASSES),
    needsContainer: fc.constant(false),
    triedOn: fc.constant(null),
  }),
);
const workers = fc.array(
  fc.record({ name: names, kinds: fc.subarray([...kinds]), free: fc.nat(3), hasContainers: fc.boolean() }),
);

test("a job is placed whenever one can be, and only on a free worker that can run it", () => {
  const property = fc.property(offers, workers, (jobs, free) => {
    const fits = (job, worker) => worker.free > 0 && worker.kinds.includes(job.kind);
    const placed = place(jobs, free);
    expect(placed !== null).toBe(jobs.some((job) => free.some((worker) => fits(job, worker))));
    if (!placed) return;
    expect(fits(placed.offer, placed.worker)).toBe(true);
    for (const skipped of jobs.slice(0, jobs.indexOf(placed.offer))) {
      if (!free.some((worker) => fits(skipped, worker))) continue;
      expect(skipped.passed).toBeLessThan(MOST_PASSES);
      expect(free.some((worker) => fits(skipped, worker) && skipped.holders.has(worker.name))).toBe(false);
    }
  });
  fc.assert(property, SEEDED);
});

test("the image counts before room and before order", () => {
  const job = (...holders: string[]) =>
    ({ kind: "evaluate", holders: new Set(holders), passed: 0, needsContainer: false, triedOn: null }) as const;
  const [roomy, holder] = [
    { name: "a", kinds, free: 3 },
    { name: "b", kinds, free: 1 },
  ];
  expect(place([job()], [holder, roomy])?.worker).toBe(roomy);
  expect(place([job("c"), job("b")], [roomy, holder])).toMatchObject({ offer: job("b"), worker: holder });
});

test("a job waits for a busy worker sooner than go where it would fail, unless there is no other", () => {
  const job = { kind: "evaluate", holders: new Set(["a"]), passed: 0, needsContainer: false, triedOn: null } as const;
  const doubtful = { name: "a", kinds, free: 1, hasContainers: false };
  const sound = { name: "b", kinds, free: 1, hasContainers: true };
  for (const offer of [
    { ...job, triedOn: "a" },
    { ...job, needsContainer: true },
  ]) {
    expect(place([offer], [doubtful, sound])?.worker).toBe(sound);
    expect(place([offer], [doubtful, { ...sound, free: 0 }])).toBeNull();
    expect(place([offer], [doubtful])?.worker).toBe(doubtful);
  }
  expect(hasRevisedRecipe({ target: { content: { recipe: { revised: "by_hand" } } } })).toBe(true);
  const { needsContainer } = STAGES.find(({ kind }) => kind === "check_health");
  expect([true, false].map((was_verified_locally) => needsContainer({ was_verified_locally }))).toEqual([false, true]);
});

test("each stage has one taker, and the server runs no tests for its workers", () => {
  const worker = { sandbox: PODMAN, model: "m" };
  const shares = [...kindsForWorker(STAGES, worker, "m"), ...kindsForServer(STAGES, [worker], "m")];
  expect(shares.sort()).toEqual([...new Set(STAGES.map(({ kind }) => kind))].sort());
  expect(kindsForServer(STAGES, [], "m")).toContain("judge");
  expect(kindsForServer(STAGES, [], "m")).not.toContain("evaluate");
  expect(kindsForWorker(STAGES, { ...worker, model: "other" }, "m")).toEqual([
    "narrow",
    "suite",
    "probe",
    "check_health",
    "evaluate",
    "measure",
  ]);
  expect(kindsForWorker(STAGES, { sandbox: { ...PODMAN, kind: "local" }, model: null }, "m")).toEqual(["measure"]);
});

test("a stage's input names its blobs and its image at any depth", () => {
  const [patch, workspace, log] = ["a", "b", "c"].map((letter) => letter.repeat(64));
  const target = { workspace_blob: workspace, content: { dockerfile: "FROM x", base_commit: "1", gold: patch } };
  expect(hashesIn({ target, logs: [{ blob: log }, { blob: log }], none: null })).toEqual([patch, log]);
  expect(environmentIn({ evaluation: { target } })).toBe(environmentIn({ content: { ...target.content, gold: log } }));
  expect(environmentIn({ dockerfile: "FROM y", base_commit: "1" })).not.toBe(environmentIn(target));
  expect(environmentIn({ prompt: "" })).toBeNull();
});
