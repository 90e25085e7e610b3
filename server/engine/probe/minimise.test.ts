import fc from "fast-check";
import { expect, it } from "vitest";
import type { Change } from "./changes";
import { minimise, minimiseAndComplete } from "./minimise";

const changesOf = (count: number): Change[] =>
  Array.from({ length: count }, (_, at) => ({
    path: at % 40 < 10 ? "a.js.map" : "a.js",
    file: Math.floor(at / 10),
    hunk: Math.floor(at / 3),
  }));

it("finds just the changes that are needed, in few trials", async () => {
  const all = changesOf(600);
  await fc.assert(
    fc.asyncProperty(fc.subarray(all, { minLength: 1, maxLength: 4 }), async (needed) => {
      let trials = 0;
      const result = await minimise(
        all,
        async (some) => ++trials > 0 && needed.every((each) => some.includes(each)),
        () => true,
      );
      expect(result).toEqual({ kept: needed, complete: true });
      expect(trials).toBeLessThan(25 * needed.length + 5);
    }),
    { seed: 9 },
  );
});

it("ends with a set that passes and has nothing to spare, when changes depend on each other", async () => {
  const all = changesOf(30);
  const change = fc.constantFrom(...all);
  await fc.assert(
    fc.asyncProperty(change, fc.array(fc.tuple(change, change), { maxLength: 25 }), async (fix, uses) => {
      const passes = (some: readonly Change[]) =>
        some.includes(fix) && uses.every(([user, used]) => !some.includes(user) || some.includes(used));
      const { kept } = await minimise(
        all,
        async (some) => passes(some),
        () => true,
      );
      expect(passes(kept)).toBe(true);
      expect(kept.filter((spare) => passes(kept.filter((each) => each !== spare)))).toEqual([]);
    }),
    { seed: 9 },
  );
});

it("stops at its limit with a set that has passed, and says so", async () => {
  const all = changesOf(600);
  let trials = 0;
  const { kept, complete } = await minimise(
    all,
    async (some) => ++trials > 0 && some.includes(all[15]),
    () => trials < 3,
  );
  expect([trials, complete, kept.includes(all[15]), kept.length > 1]).toEqual([3, false, true, true]);
});

it("keeps a complete set that has passed, also where completing a set makes the tests need more", async () => {
  const all = changesOf(60).slice(10, 40);
  const [branch, guard, helper, helpersGuard] = [all[0], all[7], all[15], all[28]];
  const suffices = async (some) => some.includes(branch) && (!some.includes(guard) || some.includes(helper));
  const completed = (kept) =>
    all.filter((each) => kept.includes(each) || each === guard || (each === helpersGuard && kept.includes(helper)));
  const withTrials = async (left) => minimiseAndComplete(all, suffices, () => left-- > 0, completed);

  expect(await withTrials(200)).toEqual({ kept: [branch, guard, helper, helpersGuard], complete: true });
  for (let trials = 0; trials < 30; trials++) {
    const { kept } = await withTrials(trials);
    expect([await suffices(kept), completed(kept)]).toEqual([true, kept]);
  }
});
