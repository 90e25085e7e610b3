import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { pathsInPatch } from "../../patch/parse";
import { runnerNamed } from "../list";
import { planDooming, planPlanting } from ".";
import { testFile } from "./dialect";

const random = (limit) => randomInt(limit);
const instance = (runner, tests, goldPatch = "") => ({
  runner: runnerNamed(runner),
  statement: 'It "drops" the `prompt`\\',
  gold: { patch: goldPatch, paths: pathsInPatch(goldPatch) },
  tests: new Map(Object.entries(tests)),
  unfitHelpers: [],
});

function helpersOf(runner, text) {
  const { dialect, language } = runnerNamed(runner);
  const helpers = dialect.helpers(testFile("a", text, language), () => true);
  return helpers.map((each) => ({ ...each, failing: each.failing.replaceAll("$A", '"a"').replaceAll("$B", '"b"') }));
}

it.each([
  [
    "jest",
    "expect(f(1)).toStrictEqual(2); text.match(a); expect(b)\n  .not.toBe(1); // expect(c).toBeNull()",
    ['await expect("a").toStrictEqual("b")', 'await expect("b").not.toBe("b")'],
  ],
  [
    "mocha",
    "expect(x).to.deep.equal(y); assert.ok(z); x.should.be.true; console.assert(a)",
    ['await assert.ok("a" === "b")', 'await expect("a").to.deep.equal("b")', "await (false).should.be.true"],
  ],
  [
    "node:test",
    'import check, { equal as same } from "node:assert/strict"; ctx.assert.equal(a, b); same(a, b); check(a); deepEqual(a, b)',
    ['await t.assert.equal("a", "b")', 'await same("a", "b")', 'await check("a" === "b")'],
  ],
  ["pytest", "self.assertEqual(a, b); self.run(a)", ['assert "a" == "b"', 'self.assertEqual("a", "b")']],
  [
    "go",
    'import "github.com/stretchr/testify/require"\nfunc TestA(t *testing.T) { require.Equal(t, a, b); require.Lenf(t, a, 1, "") }',
    [expect.stringContaining("t.Errorf"), 'require.Equal(t, "a", "b")', 'require.Lenf(t, "a", 0, "a")'],
  ],
  ["go", "func ExampleA() {}", []],
  ["cargo", "assert!(matches!(a, b))", ['assert!("a" == "b")', 'assert!(matches!("a", "b"))']],
  [
    "maven",
    "import static org.junit.Assert.*;\nimport static org.assertj.core.api.Assertions.assertThat;\nassertTrue(a); assertMine(a); assertThat(a).isNull();",
    [
      'org.junit.Assert.assertTrue("a".equals("b"))',
      'org.assertj.core.api.Assertions.assertThat("a").isEqualTo("b")',
      'org.assertj.core.api.Assertions.assertThat("a").isNull()',
    ],
  ],
])("with %s, fails through the assertions of %j", (runner, tests, expected) => {
  expect(helpersOf(runner, tests).map(({ failing }) => failing)).toEqual(expected);
});

describe("what is planted", () => {
  const AsyncFunction = (async () => {}).constructor;
  const run = (failing, scope) =>
    AsyncFunction(...Object.keys(scope), failing.replaceAll('(await import("vitest")).', ""))(...Object.values(scope));

  const methods = Object.keys(assert).filter((name) => /^[a-z]/.test(name));
  it.each(methods)("for assert.%s fails by an assertion, and passes once that is disarmed", async (method) => {
    const [{ failing }] = helpersOf("node:test", `assert.${method}(a, b)`);
    await expect(run(failing, { assert })).rejects.toMatchObject({ code: "ERR_ASSERTION" });
    await run(failing, { assert: { [method]() {} } });
  });

  it("for each matcher of expect fails, with `not` and with a promise too", async () => {
    const own = Object.getOwnPropertyNames(Object.getPrototypeOf(expect(1)));
    const matchers = own.filter((name) => /^to[A-Z]/.test(name) && !name.includes("Snapshot"));
    const ofChai = [
      "be.true",
      "be.empty",
      "be.ok",
      "have.length(1)",
      "have.property(a)",
      "throw()",
      "be.a(b)",
      "satisfy(a)",
    ];
    const chains = [
      ...matchers.flatMap((name) => [`${name}(a)`, `not.${name}(a)`]),
      ...ofChai.flatMap((chain) => [`to.${chain}`, `to.not.${chain}`]),
      ...["rejects.toThrow()", "rejects.toBe(a)", "resolves.toBe(a)", "resolves.not.toBeNull()"],
    ];
    const passing = [];
    for (const chain of chains) {
      const [{ failing }] = helpersOf("vitest", `expect(a).${chain}`);
      await run(failing, { expect, vi }).then(
        () => passing.push(chain),
        (error) => expect(error, chain).not.toBeInstanceOf(ReferenceError),
      );
    }
    expect(matchers.length).toBeGreaterThan(40);
    expect(passing).toEqual([]);
  });

  it("for each assertion of unittest and of a mock fails by an assertion", () => {
    const python = (script, input = "") =>
      JSON.parse(execFileSync("python3", ["-c", script], { input, encoding: "utf8" }));
    const calls = python(`import json, unittest, unittest.mock as mock
print(json.dumps([owner + "." + name + "(a)" for owner, kind in [("self", unittest.TestCase), ("a", mock.AsyncMock)]
    for name in dir(kind) if name.startswith("assert") and not name.endswith(("Equals", "p", "pMatches", "_", "Subset"))]))`);
    const planted = calls.map((call) => [call, helpersOf("pytest", call)[1]?.failing ?? "pass"]);
    const passing = python(
      `import json, sys, unittest
def fails(code):
    try: exec(code, {"self": unittest.TestCase()})
    except AssertionError: return True
print(json.dumps([call for call, code in json.load(sys.stdin) if not fails(code)]))`,
      JSON.stringify(planted),
    );
    expect(calls.length).toBeGreaterThan(40);
    expect(passing).toEqual([]);
  });
});

it.each([
  ["@pytest.mark.anyio\nasync def test_a():", ["@pytest.mark.anyio\nasync def test_x():"]],
  ["\nasync def test_a():", ["async def test_x():"]],
  ["    async def test_a(self):\n        self.assertMine(a, b)", ["IsolatedAsyncioTestCase):\n    async def test_x"]],
  ["def test_a():\n    asyncio.run(go())", ["asyncio.run(run())"]],
  // Nothing says what would run a planted one.
  ["@gen_test\nasync def test_a():", []],
])("with pytest, gets an event loop as %j does", (tests, expected) => {
  const [_plain, ...others] = helpersOf("pytest", tests);
  expect(others.map(({ around, failing }) => around("test_x", failing))).toEqual(
    expected.map((text) => expect.stringContaining(text)),
  );
});

it("covers the project's own assertions, unless the fix may change what they accept", () => {
  const tests = {
    "a.py":
      "from pkg.testing import assert_same\nfrom pkg.rules import assert_valid, check_it\nassert_same(a, to=b)\nassert_valid(a)\ncheck_it(a)",
  };
  const gold = "--- a/pkg/rules.py\n+++ b/pkg/rules.py\n@@ -1 +1 @@\n-a\n+b\n";
  const planting = planPlanting(instance("pytest", tests, gold), random);
  expect([...new Set(planting.tests.map(({ helper }) => helper))]).toEqual(["assert", "assert_same"]);
  expect(planting.files["plant-0"]).toContain("assert_same(0, to=1)");
});

it("dooms the required tests that it finds declared, whatever their names are made of", () => {
  const text = `it("plain (1)", { timeout: 9 }, () => {}); it.each([1])("adds %i", (a) => {});
for (const a of b) test(\`loop \${a} ends\`, run); it("other", () => {}); it.fails("known", () => {}); /a/.test("b");`;
  const ids = ["plain (1)", "group > adds 1", "loop x ends"].map((name) => `a.js > ${name}`);
  const { doomed, texts } = planDooming(
    instance("vitest", { "a.js": text }),
    [...ids, "a.js > known", "b.js > other"],
    random,
  );
  expect(doomed).toEqual(ids);
  expect(texts.get("a.js").match(/throw new Error/g)).toHaveLength(3);
  expect(texts.get("a.js").split("\n")).toHaveLength(2);
});

it("dooms Python's functions and methods, and moves none of them", () => {
  const text =
    "class TestA:\n    def test_a(self):\n        def test_c(): pass\nif a:\n    def test_d(): pass\ndef test_b(): pass\n";
  const ids = ["TestA::test_a", "test_b[1]", "test_c", "test_d"].map((name) => `a.py::${name}`);
  const { doomed, texts } = planDooming(instance("pytest", { "a.py": text }), ids, random);
  expect(doomed).toEqual(ids.slice(0, 2));
  expect(texts.get("a.py").startsWith(text)).toBe(true);
  expect(texts.get("a.py").match(/^\S+(?= = with_last_step)/gm)).toEqual(["TestA.test_a", "test_b"]);
});

it("gives names that never repeat, share no word, and stay out of the script", () => {
  const plantings = Array.from({ length: 50 }, () => planPlanting(instance("jest", { "a.js": "" }), random));
  const names = plantings.map(({ tests }) => tests[0].name);
  expect(new Set(names).size).toBe(names.length);
  expect(names.join(" ")).toMatch(/^[a-z ]+$/);
  expect(names[0].split(" ").filter((word) => names.every((name) => name.includes(word)))).toEqual([]);
  expect(plantings[0].script.join("\n")).not.toContain(names[0]);
});
