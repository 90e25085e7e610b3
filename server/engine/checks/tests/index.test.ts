import { createPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { checkTest } from ".";
import { changedSources } from "./changed-code";

function repairOf(path: string, buggy: string, from: string, to: string) {
  const patch = createPatch(path, buggy, buggy.replace(from, to)).replace(/^[\s\S]*?(?=^--- )/m, "");
  return {
    sources: changedSources(patch).map((source) => ({ ...source, buggy })),
    issue: "The agent drops keep_going.",
  };
}

const PYTHON = repairOf(
  "src/harness/agent.py",
  "class Agent:\n    def run(\n        self,\n    ):\n        if self.busy:\n            return 1\n\n    def stop(self):\n        pass\n",
  "            return 1\n",
  "            self.retry_count = 0\n            self.keep_going = True\n            return 2\n",
);
const NODE = repairOf("src/loop.ts", "export async function step(a) {\n  return a;\n}\n", "return a", "return a + 1");

const kinds = (path, text, repair) => checkTest(path, text, repair).map(({ kind }) => kind);

it.each([
  ["assert Agent().run() == 2", []],
  ['with patch("subprocess.run"), patch.object(Agent, "stop"):\n assert Agent().run()', []],
  ['with patch.object(Agent, "run", wraps=real):\n assert go()', []],
  ['from harness.agent import Agent\nassert open("data.json").read()', []],
  ["assert agent.keep_going", []],
  ["from pytest import raises\nwith raises(ValueError):\n go()", []],
  ['with patch.object(\n Agent,\n "run",\n wraps=real,\n):\n assert go()', []],
  ['assert (Path(harness.__file__).parent / "prompts.yaml").read_text()', []],
  ['(tmp_path / "agent.py").write_text("x")\nassert open(copy).read()', []],
  ['expected = 2\n"""It should\nassert it."""\ngo()  # assert no crash\nassert True  # fine', ["asserts_nothing"]],
  ["with pytest.raises(ValueError):\n go()", []],
  ['assert "2" in inspect.getsource(Agent)', ["reads_source"]],
  ['path = ROOT / "harness" / "agent.py"\nassert "2" in path.read_text()', ["reads_source"]],
  ["assert open(agent.__file__).read()", ["reads_source"]],
  ['@patch("harness.agent.Agent.run")\ndef test_it(run):\n assert go()', ["mocks_repair"]],
  ['monkeypatch.setattr(\n Agent,\n "run", fake)\nassert go()', ["mocks_repair"]],
  ["bot = Agent()\nbot.run = MagicMock()\nassert go(bot)", ["mocks_repair"]],
  ['sys.modules["harness.agent"] = Mock()\nassert go()', ["mocks_repair"]],
  ['Agent().run()\n# assert it\nprint("assert")', ["asserts_nothing"]],
  ["Agent().run()\nassert True\nassert 1 == 1\nself.assertEqual(a, a)", ["asserts_nothing"]],
  ["assert agent.retry_count == 0", ["new_name"]],
  ["retry_count = 0\nassert go(retry_count)", []],
])("Python: %j is %j", (text, expected) => {
  expect(kinds("tests/test_a.py", text, PYTHON)).toEqual(expected);
});

it.each([
  ['vi.mock("../src/client.js");\nexpect(await step(1)).toBe(2);', []],
  ['const spy = vi.spyOn(loop, "step");\nexpect(spy).toHaveBeenCalled();', []],
  ['assert.equal(require("../src/loop.ts").step(1), 2);', []],
  ['import { equal } from "node:assert/strict";\nequal(await step(1), 2);', []],
  ['expect(readFileSync(new URL("../src/loop.ts", import.meta.url), "utf8")).toContain("1");', ["reads_source"]],
  ['vi.mock("../src/loop.js");\nexpect(1 + 1).toBe(2);', ["mocks_repair"]],
  ['vi.spyOn(loop, "step").mockResolvedValue(2);\nexpect(go()).toBe(2);', ["mocks_repair"]],
  ['expect(step.toString()).toContain("+ 1");', ["reads_source"]],
  [
    'import assert from "node:assert";\nawait step(1);\nexpect(true).toBe(true);\nassert.ok(true);',
    ["asserts_nothing"],
  ],
])("TypeScript: %j is %j", (text, expected) => {
  expect(kinds("test/a.test.ts", text, NODE)).toEqual(expected);
});

it.each([
  ["a_test.go", 'tt.Fatalf("got %d", n)', true],
  ["a_test.go", "t.Fail()", true],
  ["a_test.go", "log(err.Error()) // should not panic(", false],
  ["tests/a.rs", "trim(&[]).unwrap();", true],
  ["tests/a.rs", "assert_eq!(trim(&[]).len(), 0);", true],
  ["ATest.java", "assertEquals(2, trim().size());", true],
  ["ATest.java", "import static org.junit.Assert.assertEquals;\ntrim();", false],
])("%s: %j asserts something: %s", (path, text, expected) => {
  expect(kinds(path, text, NODE)).toEqual(expected ? [] : ["asserts_nothing"]);
});

it("points only at lines that the test has", () => {
  const pieces = fc.constantFrom(
    "assert ",
    "open(",
    '"agent.py"',
    "patch.object(Agent, ",
    '"run")',
    "\n",
    "retry_count",
    "#",
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      const text = parts.join("");
      for (const { line } of checkTest("test_a.py", text, PYTHON)) {
        for (const word of line.split(" ")) expect(text).toContain(word);
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
