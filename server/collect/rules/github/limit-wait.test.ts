import { expect, it } from "vitest";
import { limitOf } from "./limit-wait";

const NOW = Date.parse("2025-01-01T00:00:00Z");
const dateIn = (seconds) => new Date(NOW + seconds * 1000).toUTCString();
const spent = (seconds) => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + seconds) });

function wait(status, headers, message = "", strikes = 0) {
  const limit = limitOf({ status, message, header: (name) => headers[name] ?? null }, NOW, strikes);
  return limit && `${limit.kind} ${limit.waitMs / 1000}`;
}

it.each([
  [403, spent(600), "primary 600"],
  [200, spent(600), "primary 600"],
  [200, spent(-5), null],
  [429, spent(-5), "primary 1"],
  [403, spent(NOW), "primary 3660"],
  [403, { ...spent(600), date: dateIn(500) }, "primary 100"],
  [403, { "retry-after": "8" }, "secondary 8"],
  [429, { "retry-after": dateIn(30) }, "secondary 30"],
  [429, { "retry-after": "soon" }, "secondary 60"],
  [403, { "x-ratelimit-remaining": "10" }, null],
])("reads %i with %j", (status, headers, expected) => {
  expect(wait(status, headers)).toBe(expected);
});

it("waits longer each time that no time is given", () => {
  const waits = [0, 1, 2, 20].map((strikes) => wait(403, {}, "You have exceeded a secondary rate limit", strikes));
  expect(waits).toEqual(["secondary 60", "secondary 120", "secondary 240", "secondary 3660"]);
});
