import fc from "fast-check";
import { expect, it } from "vitest";
import { isWithin, median, periodsOver } from "./quality";

it("puts each moment in exactly one period", () => {
  const now = new Date("2026-03-01T00:00:00Z");
  const moments = fc
    .constantFrom(20, 200, 900)
    .chain((days) => fc.array(fc.date({ min: new Date(+now - days * 86_400_000), max: now, noInvalidDate: true })));
  fc.assert(
    fc.property(moments, (dates) => {
      const all = dates.map((date) => date.toISOString());
      const { periods } = periodsOver(all, now.toISOString());
      expect(periods.length).toBeLessThan(48);
      for (const at of all) expect(periods.filter((period) => isWithin(at, period))).toHaveLength(1);
    }),
    { seed: 5 },
  );
});

it("finds the median", () => {
  expect([[], [9], [100, 9, 20], [100, 9, 20, 30]].map(median)).toEqual([null, 9, 20, 25]);
});
