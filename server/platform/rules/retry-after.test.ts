import fc from "fast-check";
import { expect, it } from "vitest";
import { LONGEST_PAUSE_MS, retryAfterMs } from "./retry-after";

const NOW = Date.parse("2025-01-01T00:00:00Z");
const dateIn = (seconds: number) => new Date(NOW + seconds * 1000).toUTCString();
const waitFor = (headers: Record<string, string>) => retryAfterMs((name) => headers[name] ?? null, NOW);

it.each([
  [{}, null],
  [{ "retry-after": "soon" }, null],
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "-5" }, 0],
  [{ "retry-after": dateIn(30) }, 30_000],
  [{ "retry-after": dateIn(3630), date: dateIn(3600) }, 30_000],
  [{ "retry-after": "31536000" }, LONGEST_PAUSE_MS],
  [{ "retry-after": dateIn(31_536_000) }, LONGEST_PAUSE_MS],
])("reads %j", (headers, expected) => {
  expect(waitFor(headers)).toBe(expected);
});

it("never gives a wait below nothing or above the ceiling", () => {
  const header = fc.oneof(fc.string(), fc.double().map(String), fc.bigInt().map(String), fc.integer().map(dateIn));
  const isWithin = (asked: string, date: string) => {
    const wait = waitFor({ "retry-after": asked, date }) ?? 0;
    return wait >= 0 && wait <= LONGEST_PAUSE_MS;
  };
  fc.assert(fc.property(header, header, isWithin), { seed: 1 });
});
