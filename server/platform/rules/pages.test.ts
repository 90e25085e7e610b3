import fc from "fast-check";
import { expect, test } from "vitest";
import { mayOpen, returnPath } from "./pages";

test("signing in returns to the page that was asked for", () => {
  expect(returnPath("/review/a?tab=runs#L3")).toBe("/review/a?tab=runs#L3");
  expect(returnPath(null)).toBe("/");
});

test("signing in never leads to another site", () => {
  const piece = fc.constantFrom("/", "\\", "\t", "\n", ".", "..", "@", ":", "%2f", "https:", "other.test");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const path = returnPath(`/${pieces.join("")}other.test`);
      expect(new URL(path, "https://own.test/sign-in").origin).toBe("https://own.test");
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a page with no rule is for admins only", () => {
  expect([mayOpen("curator", "/new"), mayOpen("admin", "/new")]).toEqual([false, true]);
});
