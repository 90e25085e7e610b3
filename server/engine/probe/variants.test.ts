import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { createLocaliser } from "../parser/localiser";
import { PLAIN_FILE, textDiff } from "../patch";
import { planDamaged } from "./damaged";
import { findIntroduced, renamedFix } from "./renaming";
import { findWordings, leastWindow, partsIn, rewordedFix } from "./rewording";
import { surveyFix } from "./surveyed-fix";

const localiser = createLocaliser(join(import.meta.dirname, "../../.."));
const task = { signal: new AbortController().signal, log() {} };

/** Each file is its text before and after. */
async function fixOf(files: Record<string, [string | null, string]>) {
  const folder = mkdtempSync(join(tmpdir(), "variants-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, [before]] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (before !== null) writeFileSync(join(folder, path), before);
  }
  const workspace = new Blob([execFileSync("tar", ["-cz", "-C", folder, "."])]);
  const gold = Object.entries(files).map(([path, texts]) => textDiff(path, ...texts, PLAIN_FILE));
  const blobs = { readText: () => gold.join(""), open: async () => workspace };
  const fix = await surveyFix({ content: {} }, { blobs, localiser }, task);
  function after(patch: string, path: string) {
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, input: patch });
    const text = readFileSync(join(folder, path), "utf8");
    execFileSync("git", ["apply", "--whitespace=nowarn", "-R"], { cwd: folder, input: patch });
    return text;
  }
  const names = async (tests: string) =>
    (await findIntroduced(fix, tests, workspace)).map(({ kind, name }) => `${kind} ${name}`);
  return { fix, after, names };
}

const inBody = (open: string, close: string) => (lines: string) => `${open}\n${lines}${close}\n`;
const GUARD = "  if (a.n > 3 && ok) {\n    a.reset();\n  }\n";
const BODIES = {
  "a.py": [inBody("def f(a, ok):", "  return a"), "  if a.n > 3 and ok:\n    a.reset()\n"],
  "a.ts": [inBody("function f(a: A, ok: boolean) {", "}"), GUARD],
  "A.java": [inBody("class A { void f(A a, boolean ok) {", "} }"), GUARD],
  "a.go": [inBody("package a\nfunc f(a A, ok bool) {", "}"), "  if a.n > 3 && ok {\n    a.reset()\n  }\n"],
  "a.rs": [inBody("fn f(a: A, ok: bool) {", "}"), "  if a.n > 3 && ok {\n    a.reset();\n  }\n"],
};

it.each(Object.entries(BODIES))(
  "spoils the condition, bound, value and statement in %s",
  async (path, [file, guard]) => {
    const { fix, after } = await fixOf({ [path]: [file(""), file(guard)] });
    const planned = planDamaged(fix);
    expect(planned.map(({ change }) => change.replaceAll(" and ", " && ").replace(";", "")).sort()).toEqual([
      "In `a.n > 3`, `>` becomes `>=`.",
      "The condition `a.n > 3 && ok` is always false.",
      "The condition `a.n > 3 && ok` is always true.",
      "`3` becomes `4`.",
      "`a.n > 3 && ok` is only `a.n > 3`.",
      "`a.n > 3 && ok` is only `ok`.",
      "`a.reset()` is left out.",
    ]);
    const texts = planned.map(({ patch }) => after(patch(), path));
    expect(texts).toContain(file(guard.replace(">", ">=")));
    expect(new Set([...texts, file(guard)]).size).toBe(planned.length + 1);
  },
);

it.each([
  [
    "a.py",
    "def f(a):\n  return a\n",
    'import typing\ndef f(a: int | None) -> int:\n  """Doc."""\n  # Why.\n  logger.debug("at %s", 1)\n  return a\n',
  ],
  ["a.py", "def f():\n  raise E('it is bad')\n", 'def f():\n  raise E(\n    "that is not good",\n  )\n'],
  [
    "a.ts",
    "export function f(a) {\n  return g(a)\n}\n",
    "export interface A { n: 1 }\nexport type B = 2;\n/** Doc. */\nexport function f<T>(a?: A): B {\n  return g(a!) as B;\n}\n",
  ],
  ["a.go", "package a\nfunc f() {}\n", 'package a\nimport "fmt"\n// Doc.\nfunc f() {}\n'],
  ["a.rs", "fn f() {}\n", "use a::b;\n/// Doc.\nfn f() {}\n"],
  ["A.java", "class A {}\n", "import a.B;\n/** Doc. */\nclass A {}\n"],
  ["a.d.ts", "", "declare const a = 1;\n"],
  ["examples/a.py", "a = 1\n", "a = 2\n"],
  ["package.json", '{"version": "1"}\n', '{"version": "2"}\n'],
])("leaves out what can't matter in %s", async (path, before, after) => {
  const { fix } = await fixOf({ [path]: [before, after], "real.py": ["a = b\n", "a = c\n"] });
  expect(fix.changes.map((change) => change.path)).toEqual(["real.py"]);
  expect(planDamaged(fix)).toEqual([]);
});

it("leaves each change out, one that only indents and one in a prompt among them", async () => {
  const file = (indent: string) => `def f(a):\n  for b in a:\n    g(b)\n${indent}h()\n`;
  const { fix } = await fixOf({ "a.py": [file("  "), file("    ")], "prompts/system.md": ["Be.\n", "Be brief.\n"] });
  expect(planDamaged(fix).filter(({ isWhole }) => isWhole)).toMatchObject([
    { path: "a.py", lines: [4] },
    { path: "prompts/system.md", lines: [1] },
  ]);
});

it("keeps CRLF, a missing last line end and text that is not ASCII", async () => {
  const file = (limit: string) => `// é 😀\r\nfunction f(a) {\r\n  return a.é < ${limit};\r\n}`;
  const { fix, after } = await fixOf({ "a.js": [file("b"), file("7")] });
  expect(planDamaged(fix).map(({ patch }) => after(patch(), "a.js"))).toContain(file("8"));
});

it("finds the names that a fix chose and that the tests hold", async () => {
  const before = "class Loop:\n  def run(self, steps):\n    pass\n";
  const after = `MOST_STEPS = 3
class Loop:
  def run(self, steps, strict=False):
    local_count = 1
    self.was_cut = True
    return {"stop_cause": wait(strict=strict), "known_key": self.run(1, strict=strict)}
  @override
  def close_all(self): pass
  def __eq__(self, o): pass
def cut_short(): pass
def unused_helper(): pass
`;
  const { fix, names, ...rest } = await fixOf({
    "a.py": [before, after],
    "b.py": ["known_key = 1\n", "known_key = 1\n"],
  });
  const tests = "MOST_STEPS Loop steps strict local_count was_cut stop_cause known_key close_all __eq__ cut_short wait";
  expect(await names(tests)).toEqual([
    "value MOST_STEPS",
    "parameter strict",
    "attribute was_cut",
    "key stop_cause",
    "function cut_short",
  ]);
  const renamed = rest.after(renamedFix(fix, "strict"), "a.py");
  expect(renamed).toContain("steps, strict_alt=False");
  expect(renamed).toContain('wait(strict=strict_alt), "known_key": self.run(1, strict_alt=strict_alt)');
});

it.each([
  ["a.ts", "export const cutShort = () => 1;\n", "function cutShort"],
  ["a.go", "package a\nfunc CutShort() {}\n", "function CutShort"],
  ["a.rs", "pub struct A { pub was_cut: bool }\n", "attribute was_cut"],
  ["A.java", "class A { static int cutShort() { return 1; } }\n", "function cutShort"],
])("finds a new name in %s", async (path, text, found) => {
  const { names } = await fixOf({ [path]: ["\n", text] });
  expect(await names(found)).toEqual([found]);
});

it("renames a new file together with its imports", async () => {
  const { fix, after, names } = await fixOf({
    "src/loop.js": ["run();\n", 'import { wait } from "./back-off.js";\nrun();\n'],
    "src/back-off.js": [null, "export const wait = 1;\n"],
  });
  expect(await names('import "../src/back-off.js";')).toEqual(["file back-off"]);
  const patch = renamedFix(fix, "back-off");
  expect(after(patch, "src/loop.js")).toContain('"./back-off_alt.js"');
  expect(after(patch, "src/back-off_alt.js")).toBe("export const wait = 1;\n");
});

it("rewords what is told, and not what is looked for, put in or sent", async () => {
  const body = String.raw`def f(a):
  if "too long" in a or a.startswith("too long"):
    run("git status")
    raise E(f"Tool {a.name} is too long: %s,\nsee max_turns")
`;
  const { fix, after } = await fixOf({ "a.py": ["", body] });
  expect(findWordings(fix, "nothing shared")).toEqual([]);
  const [wording, ...others] = findWordings(fix, "too long git status");
  expect(others).toEqual([]);
  expect(after(rewordedFix(fix, wording, [2, 4]), "a.py")).toBe(
    body.replace("Tool {a.name} is", "Gbby {a.name} vf").replace("see", "frr"),
  );
  expect(partsIn(wording, [0, 5])).toEqual(["Tool", "is too long", "see"]);
});

it("finds the fewest words that a test needs", async () => {
  const places = fc
    .integer({ min: 1, max: 40 })
    .chain((count) => fc.tuple(fc.constant(count), fc.nat(count - 1), fc.nat(count - 1)));
  await fc.assert(
    fc.asyncProperty(places, async ([count, a, b]) => {
      const needed = [Math.min(a, b), Math.max(a, b) + 1];
      expect(await leastWindow(count, async ([first, end]) => first <= needed[0] && end >= needed[1])).toEqual(needed);
    }),
    { seed: 18 },
  );
});

it("spoils the code inside a message, and rewords a constant and a script with no spaces", async () => {
  const { fix, after } = await fixOf({
    "a.py": [
      'def f(n):\n  return f"Shows {n} items"\n',
      'EMPTY = "Nothing given"\ndef f(n):\n  return f"Shows {min(n, 5)} items"\n',
    ],
  });
  expect(planDamaged(fix).map(({ change }) => change)).toEqual(
    expect.arrayContaining(["`5` becomes `6`.", "`min` becomes `max`."]),
  );
  const [constant, ...others] = findWordings(fix, "Nothing");
  expect([partsIn(constant, [0, 2]), others]).toEqual([["Nothing given"], []]);
  const { fix: chinese } = await fixOf({ "a.py": ["", 'def f():\n  raise E("列表为空")\n'] });
  const [wording] = findWordings(chinese, "为空");
  expect(partsIn(wording, [2, 4])).toEqual(["为空"]);
  expect(rewordedFix(chinese, wording)).not.toMatch(/[列表为空]/);
  expect(after(rewordedFix(fix, constant), "a.py")).toContain('"Abguvat tvira"');
});

it("keeps the name of a method that another class has, and one that the platform gives", async () => {
  const { names } = await fixOf({
    "a.js": [
      "class A extends B {\n}\n",
      "class A extends B {\n  close() { f({ signal }); }\n  toJSON() {}\n  drain() {}\n}\n",
    ],
    "b.js": Array(2).fill("class B {\n  close() {\n  }\n}\n"),
  });
  expect(await names("close signal toJSON drain")).toEqual(["function drain"]);
});
