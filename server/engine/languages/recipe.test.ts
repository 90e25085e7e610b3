import { expect, it } from "vitest";
import { dependencyCutoff } from "./recipe";

it.each([
  ["2024-12-31T00:00:00Z", "2025-01-01T00:00:00Z"],
  ["2025-03-01T23:30:00-08:00", "2025-03-03T00:00:00Z"],
])("pins a fix of %s to the end of its day in UTC", (fixedAt, cutoff) => {
  expect(dependencyCutoff(fixedAt)).toBe(cutoff);
});
