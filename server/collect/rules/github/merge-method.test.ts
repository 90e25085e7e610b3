import fc from "fast-check";
import { expect, it } from "vitest";
import { landingOf, rebaseLanding } from "./merge-method";

const commit = (sha, parents, message = sha, authoredAt = 1, committedAt = authoredAt) => ({
  sha,
  parents,
  message,
  authoredAt,
  committedAt,
});
const own = [commit("a", ["fork"]), commit("b", ["a"])];

it("takes a merge commit's first parent", () => {
  expect(landingOf(commit("m", ["main", "b"]), own)).toEqual({ method: "merge", base: "main" });
});

it("doesn't take a squash that has a commit's message for a rebase", () => {
  expect(landingOf(commit("s", ["main"], "b", 900), own)).toEqual({ method: "squash", base: "main" });
});

it("finds where the main line stood before a fast-forward", () => {
  const updated = commit("u", ["b", "main"]);
  expect([landingOf(own[1], own).base, landingOf(updated, [...own, updated]).base]).toEqual(["fork", "main"]);
});

it("stops at a commit that was picked onto the main line earlier, and gives up where history is missing", () => {
  const history = [commit("b2", ["picked"], "b", 1, 9000), commit("picked", ["main"], "a", 1, 500)];
  expect(rebaseLanding(history[0], own, history).base).toBe("picked");
  expect(rebaseLanding(history[0], own, []).base).toBeNull();
});

it("goes back over just the commits that a rebase kept", () => {
  const step = fc.record({
    fate: fc.constantFrom("kept", "empty", "merge"),
    message: fc.constantFrom("wip", "fix"),
    at: fc.nat(3),
  });
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 20 }), (steps) => {
      const originals = steps.map(({ fate, message, at }, index) =>
        commit(`o${index}`, fate === "merge" ? ["x", "y"] : ["x"], message, at),
      );
      const history = [commit("main", ["older"], "wip", 99, 9000)];
      for (const { fate, message, at } of steps)
        if (fate === "kept") history.unshift(commit(`c${history.length}`, [history[0].sha], message, at, 9000));
      fc.pre(history.length > 1);
      const landing = landingOf(history[0], originals) ?? rebaseLanding(history[0], originals, history);
      expect(landing).toEqual({ method: "rebase", base: "main" });
    }),
    { seed: 1 },
  );
});
