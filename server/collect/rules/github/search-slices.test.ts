import fc from "fast-check";
import { expect, it } from "vitest";
import { NEW_SEARCH, queryAt, stepSearch } from "./search-slices";
import { secondsOf } from "./time";

const NOW = secondsOf("2025-06-01");

function walkAll(find) {
  const ids = [];
  let steps = 0;
  for (let walk = NEW_SEARCH; walk; steps++) {
    const found = find(walk.slices?.[0] ?? [0, Infinity]);
    const end = walk.page * 100;
    const page = { total: found.length, hasNext: end < found.length, items: found.slice(end - 100, end) };
    const { take, next } = stepSearch("bot", walk, page, NOW);
    ids.push(...take);
    walk = next;
  }
  return { ids, steps };
}

it("gives every result once, however they bunch in time", () => {
  const bunch = fc.record({
    start: fc.integer({ min: secondsOf("2008-01-01"), max: NOW }),
    size: fc.nat(1500),
    gap: fc.integer({ min: 1, max: 999 }),
  });
  fc.assert(
    fc.property(fc.array(bunch, { maxLength: 4 }), (bunches) => {
      const times = bunches.flatMap(({ start, size, gap }) =>
        Array.from({ length: size }, (_, index) => start + index * gap),
      );
      const all = times.map((createdAt, id) => ({ id, createdAt }));
      const { ids } = walkAll(([from, to]) => all.filter(({ createdAt }) => createdAt >= from && createdAt <= to));
      expect(ids.sort((a, b) => a - b)).toEqual(all.map(({ id }) => id));
    }),
    { seed: 1, numRuns: 40 },
  );
});

it.each([
  [secondsOf("2010-01-01"), 11],
  [null, 2000],
])("ends where a server ignores the slices and dates results %s", (createdAt, mostSteps) => {
  const all = Array.from({ length: 1500 }, (_, id) => ({ id, createdAt }));
  const { ids, steps } = walkAll(() => all);
  expect(new Set(ids).size).toBe(1000);
  expect(steps).toBeLessThanOrEqual(mostSteps);
});

const afterFirstPage = (query) => stepSearch(query, NEW_SEARCH, { total: 5000, hasNext: true, items: [] }, NOW);

it.each([
  ["2020-01-01..2020-01-31", "2020-01-01T00:00:00Z", "2020-01-31T23:59:59Z"],
  ["2020-01-01", "2020-01-01T00:00:00Z", "2020-01-01T23:59:59Z"],
  [">2020-01-01", "2020-01-02T00:00:00Z", "2026-01-01T00:00:00Z"],
  ["<2020-01-01T02:00:00+02:00", "2007-10-01T00:00:00Z", "2019-12-31T23:59:59Z"],
  ["*..2020-01-01", "2007-10-01T00:00:00Z", "2020-01-01T23:59:59Z"],
])("slices within the query's own created:%s", (range, from, to) => {
  const query = `created:${range} "is created:x"`;
  const { next } = afterFirstPage(query);
  expect([next.slices[1][0], next.slices[0][1]]).toEqual([from, to].map(secondsOf));
  expect(queryAt(query, next)).toMatch(new RegExp(`^"is created:x" created:\\S+\\.\\.${to}$`));
});

it.each(["created:>2020", "created:2020-01-01 created:2021-01-01"])("leaves %s as it is", (query) => {
  expect(afterFirstPage(query)).toMatchObject({ isCutShort: true, next: { page: 2, slices: null } });
});
