import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderDockerfile } from "../../engine/languages/dockerfile";
import { relevantPart } from "./log-excerpt";
import { budgetSpent } from "./next";
import { borrowRecipe, environmentOf, revisedRecipe, whyRefused } from "./recipe";

const SEEDED = { seed: 4, numRuns: 300 };

const recipeOf = (day: string, install = "install") => {
  const as_of = `2024-03-${day}T00:00:00Z`;
  return {
    toolchain: { language: "python", version: "3.11" },
    as_of,
    steps: [{ why: "Dependencies.", run: `${install} \\\n    --before ${as_of}`, needs: ["pyproject.toml"] }],
    runner: "pytest",
    test_command: "pytest",
  };
};

describe("a neighbour's recipe", () => {
  it("lends its earlier date where the plan is the same, and nothing where it differs", () => {
    expect(borrowRecipe(recipeOf("20"), recipeOf("10"))).toEqual(recipeOf("10"));
    expect(borrowRecipe(recipeOf("20"), recipeOf("10", "other"))).toBeNull();
    expect(borrowRecipe(recipeOf("20"), { ...recipeOf("10"), test_command: "cd a && pytest" })).toBeNull();
  });

  it("never lends a later date, also with a model's repair", () => {
    expect(borrowRecipe(recipeOf("10"), recipeOf("20"))).toBeNull();
    const repaired = (day) => ({ ...recipeOf(day, "apt && install"), revised: true });
    expect(borrowRecipe(recipeOf("10"), repaired("20"))).toEqual(repaired("10"));
  });
});

describe("a model's environment", () => {
  const content = { recipe: recipeOf("10"), repo: "acme/agent", source: { fix_commit: "abcdef0123456" } };
  const patch = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-return x\n+return x if x is not None else {}\n";
  const adding = (run: string, why = "More.") => {
    const known = environmentOf(content.recipe);
    return { ...known, steps: [...known.steps, { why, run }] };
  };

  it("keeps the layers of the steps that it leaves alone", () => {
    const revision = adding("pip install git+https://example.com/acme/agent-tools");
    expect(whyRefused(revision, content, patch)).toBeNull();
    expect(revisedRecipe(content.recipe, revision).steps[0]).toEqual(content.recipe.steps[0]);
  });

  it.each([
    ["pip install git+https://example.com/Acme/agent.git", "fetches the project's repository"],
    ["git fetch origin", "fetches the project's repository"],
    ["curl example.com/abcdef0.patch", "fetches the project's repository"],
    ["echo 'return x if x is not None else {}' > /x", "a line of the fix"],
    ["--network=host true", "an option of RUN"],
    ["touch ../env/lib/sitecustomize.py", "at every start"],
    ["cat <<END", "here-document"],
  ])("is refused for %s", (run, reason) => {
    expect(whyRefused(adding(run), content, patch)).toContain(reason);
  });

  it("can't add an instruction of its own to the Dockerfile", () => {
    const text = fc
      .array(fc.constantFrom("a", " ", "\n", "\r", "\\", "COPY x y", "#", '"'))
      .map((parts) => parts.join(""));
    const instructions = (recipe) =>
      renderDockerfile(recipe)
        .replaceAll("\\\n", "")
        .match(/^[^#\n]\w*/gm);
    fc.assert(
      fc.property(text, text, text, (run, why, value) => {
        const revision = { ...adding(`a${run}`, why), variables: [{ name: "A", value }] };
        if (whyRefused(revision, content, patch)) return;
        const added = instructions(revisedRecipe(content.recipe, revision)).sort();
        expect(added).toEqual([...instructions(content.recipe), "ENV", "RUN"].sort());
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });
});

describe("a log's relevant part", () => {
  it("has the failing step, its first error and the end, and no earlier step", () => {
    const noise = "Downloading a package\n".repeat(2000);
    const log = `STEP 1/2: RUN a\nerror: harmless\nSTEP 2/2: RUN b\n${noise}fatal: no Python.h\n${noise}exit status 1\n`;
    const part = relevantPart(log, 2000);
    expect(part).toMatch(/^STEP 2\/2: RUN b\n[\s\S]*fatal: no Python.h[\s\S]*exit status 1$/);
    expect(part).not.toContain("harmless");
  });

  it("stays within its room", () => {
    const lines = fc.array(fc.oneof(fc.string({ maxLength: 600, size: "max" }), fc.constant("error")), {
      maxLength: 40,
    });
    fc.assert(
      fc.property(lines, (each) => relevantPart(each.join("\n"), 1000).replaceAll("[…]\n", "").length <= 1000),
      { ...SEEDED, numRuns: 50 },
    );
  });
});

it("a budget ends with the first limit that is reached", () => {
  const budget = { rounds: 5, minutes: 60, tokens: 1000, usd: 101 };
  const used = { rounds: 4, minutes: 59.9, tokens: 999, usd: 100 };
  expect(budgetSpent(used, budget)).toBeNull();
  expect(budgetSpent({ ...used, minutes: 60 }, budget)).toContain("60 minutes is spent (BUGSMITH_REPAIR_MINUTES)");
  expect(budgetSpent(used, { ...budget, usd: 0.5 })).toContain("$0.50 is spent");
});
