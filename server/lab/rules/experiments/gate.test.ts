import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { effectOf, holm, oneSidedTest, smallestGain } from "../../../platform/rules/statistics/contrast";
import { builtInDefinitions } from "../agents/definition";
import { bestArm, findingsOf } from "./findings";
import { gate, shareOfAlpha } from "./gate";
import { measure } from "./measure";
import { cellsOf, interleave, nameOfCell } from "./plan";
import { gridFrom } from "./words";

const [BUILT_IN] = builtInDefinitions();

const CURRENT = "hash 0";

function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const more = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((more ^ (more >>> 14)) >>> 0) / 2 ** 32;
  };
}

function planOf(size: number, { arms = 1, cells = [], earlier = [], ...changes } = {}) {
  const plan = {
    ...{ split: "test", repeats: 1, metric: "resolve_rate", alpha: 0.05, limits: { steps: 9, minutes: 9 } },
    instances: Array.from({ length: size }, (_, at) => ({ instance_id: String(at), repo: `Org/repo${at % 4}` })),
    arms: Array.from({ length: (cells.length || arms) + 1 }, (_, at) => ({
      name: cells[at - 1] ? nameOfCell(cells[at - 1]) : `arm ${at}`,
      definition: { ...BUILT_IN, prompt: cells.length ? null : `edit ${at}` },
      ...{ hash: `hash ${at}`, learned_from: [], cell: cells[at - 1] ?? null },
    })),
    ...changes,
  };
  return { ...plan, gate: shareOfAlpha(plan, earlier) };
}

const run = (plan, resolves: (arm: number, instance: number, repeat: number) => boolean) =>
  interleave(plan).map(({ arm, instance_id, repeat }) => ({
    arm,
    instance_id,
    repeat,
    outcome: resolves(arm, Number(instance_id), repeat) ? "resolved" : "tests_failed",
    definition_hash: plan.arms[arm].hash,
    first_prompt: plan.arms[arm].name,
    all_prompts: plan.arms[arm].name,
    answered_by: ["model"],
  }));

/** The arm alone resolves the first `won`, and the baseline alone the next `lost`. */
const ending = (plan, won: number, lost: number) =>
  run(plan, (arm, at) => (arm ? at < won : at >= won && at < won + lost));
const verdictOn = (won: number, lost: number, plan = planOf(100)) => gate(plan, ending(plan, won, lost), 1, CURRENT);

describe("the gate", () => {
  test("bug 1, the p-value read the wrong way round: noise is not promoted", () => {
    const verdicts = [verdictOn(10, 10), verdictOn(11, 10), verdictOn(0, 20), verdictOn(5, 0), verdictOn(6, 0)];
    expect(verdicts.map(({ verdict }) => verdict).join()).toBe("rejected,inconclusive,rejected,inconclusive,promoted");
    expect(verdictOn(6, 0).test).toEqual({
      instances: 100,
      won: 6,
      lost: 0,
      p: expect.closeTo(1 / 64, 10),
      alpha: 0.025,
    });
  });

  test("of 2,000 loops whose edits do nothing, each with five tries on one held-out set, at most 5% promote", () => {
    const random = seeded(8);
    const screen = planOf(12, { arms: 3, split: "train" });
    const tries = [];
    while (tries.length < 5) tries.push(planOf(60, { earlier: tries }));
    const noise = (plan) => run(plan, (_arm, at) => random() < [0.5, 0.5, 0.2, 0.8][at % 4]);
    let promoted = 0;
    for (let loop = 0; loop < 2000; loop++) {
      const promotes = (plan) => {
        while (bestArm(measure(screen, noise(screen))) === null);
        return gate(plan, noise(plan), 1, CURRENT).verdict === "promoted";
      };
      if (tries.some(promotes)) promoted++;
    }
    expect(promoted).toBeGreaterThan(0);
    expect(promoted).toBeLessThanOrEqual(100);
  });

  test("an edit that wins 30% of 100 instances and loses 10% is promoted on four first tries in five", () => {
    const [random, plan] = [seeded(9), planOf(100)];
    const promoted = Array.from({ length: 1000 }, () => {
      const lots = plan.instances.map(random);
      return gate(
        plan,
        run(plan, (arm, at) => (arm ? lots[at] < 0.3 : lots[at] > 0.9)),
        1,
        CURRENT,
      );
    }).filter(({ verdict }) => verdict === "promoted");
    expect(promoted.length).toBeGreaterThanOrEqual(800);
  });

  test("going from 15 to 17 of 89 is not promoted, however the instances overlap", () => {
    for (let lost = 0; lost <= 15; lost++) expect(verdictOn(lost + 2, lost, planOf(89)).verdict).toBe("inconclusive");
  });

  test("the tries that hold any one instance share one alpha", () => {
    const planned = fc.record({
      ids: fc.uniqueArray(fc.nat(5), { minLength: 1 }),
      arms: fc.integer({ min: 1, max: 4 }),
    });
    fc.assert(
      fc.property(fc.array(planned, { maxLength: 30, size: "max" }), (all) => {
        const earlier = [];
        for (const { ids, arms } of all) {
          earlier.push(
            planOf(0, { arms, alpha: 0.2, earlier, instances: ids.map((id) => ({ instance_id: String(id) })) }),
          );
        }
        const holding = earlier.filter(({ instances }) => instances.some(({ instance_id }) => instance_id === "0"));
        return holding.reduce((sum, plan) => sum + plan.gate.alpha * (plan.arms.length - 1), 0) <= 0.05;
      }),
      { seed: 8 },
    );
    expect(verdictOn(6, 0, planOf(100, { earlier: [planOf(1)] })).verdict).toBe("inconclusive");
    expect(planOf(100, { earlier: [planOf(100, { split: "train" })] }).gate.try).toBe(1);
  });

  test("only repositories that it did not learn from count", () => {
    const plan = planOf(100);
    plan.arms[1].learned_from = ["org/repo0"];
    const trials = run(plan, (arm, at) => arm === 1 && at % 4 === 0);
    expect(gate(plan, trials, 1, CURRENT)).toMatchObject({ verdict: "rejected", test: { instances: 75, won: 0 } });
    expect(verdictOn(50, 0, planOf(100, { split: "train" }))).toMatchObject({ verdict: "inconclusive", test: null });
  });

  test.for([0, 1])("with a run of arm %i that could not run, nothing is scored", (arm) => {
    const plan = planOf(100);
    const trials = ending(plan, 50, 0);
    trials.findLast((trial) => trial.arm === arm).outcome = null;
    expect(gate(plan, trials, 1, CURRENT)).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining("1 run has no result")],
    });
    expect(findingsOf(plan, measure(plan, trials))).toEqual([]);
  });

  test.for([
    { change: { definition_hash: "other" }, reason: "another configuration" },
    { change: { answered_by: ["other"] }, reason: "answered by model, other" },
    { change: { first_prompt: "arm 0" }, reason: "did not reach the model" },
  ])("one run with $change keeps an arm from it", ({ change, reason }) => {
    const plan = planOf(100);
    const trials = ending(plan, 50, 0);
    Object.assign(trials[1], change);
    expect(gate(plan, trials, 1, CURRENT)).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining(reason)],
    });
  });

  test("bug 9, the wrong thing measured: the plan's metric decides, though another would say otherwise", () => {
    const verdicts = ["pass_at_k", "resolve_rate", "pass_every_time"].map((metric) => {
      const plan = planOf(40, { repeats: 2, metric });
      const trials = run(plan, (arm, at, repeat) => (arm ? repeat === 0 : at < 20));
      return gate(plan, trials, 1, CURRENT).test;
    });
    expect(verdicts).toMatchObject([
      { won: 20, lost: 0 },
      { won: 20, lost: 20 },
      { won: 0, lost: 20 },
    ]);
  });
});

describe("findings", () => {
  test("the one-sided test is the count of sign flips that do as well", () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -3, max: 3 }), { maxLength: 9 }), (differences) => {
        const sums = differences.reduce((all, size) => all.flatMap((sum) => [sum + size, sum - size]), [0]);
        const expected = sums.filter((sum) => sum >= sums[0]).length / sums.length;
        expect(oneSidedTest({ differences, scale: 3 })).toBeCloseTo(expected, 10);
      }),
      { seed: 8 },
    );
  });

  test("the interval is Bonett and Price's, and the correction Holm's", () => {
    const differences = [...Array(30).fill(1), ...Array(10).fill(-1), ...Array(60).fill(0)];
    const margin = 1.96 * Math.sqrt((42 / 102 - (20 / 102) ** 2) / 102);
    expect(effectOf({ differences, scale: 1 })).toMatchObject({
      difference: 0.2,
      ci_low: expect.closeTo(20 / 102 - margin, 4),
      ci_high: expect.closeTo(20 / 102 + margin, 4),
    });
    expect(holm([0.04, 0.01, 0.03, 0.5])).toEqual([0.09, 0.04, 0.09, 0.5]);
  });

  test("the gain that is forecast is found about four times in five", () => {
    const [random, plan, gain] = [seeded(10), planOf(80), smallestGain(80, 0.025)];
    const found = Array.from({ length: 1000 }, () => {
      const lots = plan.instances.map(random);
      return gate(
        plan,
        run(plan, (arm, at) => (arm ? lots[at] < 0.05 + gain : lots[at] > 0.95)),
        1,
        CURRENT,
      );
    }).filter(({ verdict }) => verdict === "promoted");
    expect(Math.abs(found.length - 800)).toBeLessThan(40);
    expect(smallestGain(5, 0.025)).toBeNull();
  });

  test("a grid tells which flag helps, and whether stacking does", () => {
    const cells = cellsOf(gridFrom(["a=true", "b = 1, 2"]));
    const plan = planOf(100, { cells });
    const trials = run(plan, (arm, at) => {
      const { a, b } = plan.arms[arm].cell ?? {};
      return (a && at < 20) || (b === 2 && at >= 80);
    });
    const findings = findingsOf(plan, measure(plan, trials));
    expect(findings.filter(({ kind }) => kind !== "arm").map((f) => [f.kind, f.name, f.difference, f.reading])).toEqual(
      [
        ["flag", "a=true", 0.2, "better"],
        ["flag", "b=1", 0, "unclear"],
        ["flag", "b=2", 0.2, "better"],
        ["stack", "a=true, b=1", 0, "unclear"],
        ["stack", "a=true, b=2", 0.2, "better"],
      ],
    );
    const best = findings.find(({ kind, name }) => kind === "arm" && name === "a=true, b=2");
    expect(best.p_corrected / best.p).toBeCloseTo(10);
  });

  test("arms take turns on each instance, and in going first", () => {
    expect(
      interleave(planOf(2, { repeats: 2 }))
        .map(({ arm, instance_id }) => `${instance_id}${arm}`)
        .join(" "),
    ).toBe("00 01 11 10 01 00 10 11");
  });
});
