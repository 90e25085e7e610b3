import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { create as createTar } from "tar";
import { expect, test } from "vitest";
import { LIMITS } from "../../server/engine/base/limits";
import { createLocaliser } from "../../server/engine/parser/localiser";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { writeFiles } from "../support/repositories";

const localiser = createLocaliser(PACKAGE_ROOT);
const task = { signal: new AbortController().signal, log() {} };

const diffOf = (path: string, before: string, after: string) =>
  createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after);

async function touchedBy(files: Record<string, string>, patch: string) {
  const cwd = join(temporaryFolder(), "workspace");
  writeFiles(cwd, files);
  const archive = new Blob([await createTar({ cwd, gzip: true }, ["."]).concat()]);
  return (await localiser.touchedBy(archive, [patch], task))[0];
}

/** Each OLD in the text becomes NEW. */
const renewing = async (path: string, text: string) =>
  (await touchedBy({ [path]: text }, diffOf(path, text, text.replaceAll("OLD", "NEW"))))[0];

const PYTHON = `import os

class Agent:
    @retry(OLD)
    async def run(self):
        return 1

    def stop(self):
        text = """
def decoy():
    OLD
"""

def outer():
    def inner():
        return OLD
    return inner

def untouched():
    pass
`;

test.for([
  { path: "agent.py", text: PYTHON, functions: ["Agent.run", "Agent.stop", "outer.inner"] },
  {
    path: "crlf é.py",
    text: `\ufeff# 語😀\n${PYTHON}`.replaceAll("\n", "\r\n"),
    functions: ["Agent.run", "Agent.stop", "outer.inner"],
  },
  {
    path: "dist/index.mjs",
    text: `var Agent = class {\n  #step = () => {\n    OLD;\n  };\n  get name() { return OLD; }\n};\nexport const run = async () => {\n  const one = () => OLD;\n  list.map((each) => {\n    OLD;\n  });\n};\nfunction untouched() {}\nexports.tool = {\n  call: function () {\n    OLD;\n  },\n};\nexport default function () {\n  OLD;\n}\n`,
    functions: ["Agent.#step", "Agent.name", "run", "exports.tool.call", "default"],
  },
  {
    path: "a.ts",
    text: `namespace Tools {\n  export abstract class Base<T> {\n    private run = (x: T): T => <T>OLD;\n    stop(): void {}\n    constructor() {\n      OLD;\n    }\n  }\n}\n`,
    functions: ["Tools.Base.run", "Tools.Base.constructor"],
  },
  {
    path: "a.tsx",
    text: `export function Chat({ a }: Props) {\n  return <p>it's {OLD}</p>;\n}\nconst B = () => <b />;\n`,
    functions: ["Chat"],
  },
  {
    path: "Agent.java",
    text: `class Agent {\n  Agent() { OLD(); }\n  void run(int a) {}\n  @OLD\n  void run(List<String> a, int b) {}\n  enum Kind {\n    A;\n    int f() { return OLD; }\n  }\n}\n`,
    functions: ["Agent.Agent()", "Agent.run(List, int)", "Agent.Kind.f()"],
  },
  {
    path: "lib.rs",
    text: `mod tools {\n  impl<T> Agent<T> {\n    fn run(&self) { OLD }\n    fn stop(&self) {}\n  }\n  impl Display for Agent {\n    fn fmt(&self) { OLD }\n  }\n}\n`,
    functions: ["tools.Agent.run", "tools.<Agent as Display>.fmt"],
  },
  {
    path: "agent.go",
    text: `package agent\n\nfunc (a *Agent[T]) Run() {\n\tgo func() {\n\t\tOLD()\n\t}()\n}\n\nfunc Run() {}\n\nfunc Stop() { OLD() }\n`,
    functions: ["Agent.Run", "Stop"],
  },
])("names the functions that a patch changes in $path", async ({ path, text, functions }) => {
  expect(await renewing(path, text)).toEqual({
    path,
    is_new: false,
    functions,
    added_functions: [],
    outside_functions: false,
    unparsed: null,
  });
});

test.for([
  { that: "ends a function", from: "    return inner\n", add: "    log()\n", functions: ["outer"] },
  {
    that: "is a new function",
    from: "    return inner\n",
    add: "\ndef fresh():\n    pass\n",
    added_functions: ["fresh"],
  },
  {
    that: "is a new inner function",
    from: "def outer():\n",
    add: "    def fresh():\n        pass\n",
    functions: ["outer"],
  },
  { that: "is an import", from: "import os\n", add: "import re\n", outside_functions: true },
  { that: "is blank", from: "def outer():\n", add: "\n" },
])("places an added line that $that", async ({ that, from, add, ...expected }) => {
  const [touched] = await touchedBy({ "a.py": PYTHON }, diffOf("a.py", PYTHON, PYTHON.replace(from, from + add)));
  expect(touched).toMatchObject({
    functions: [],
    added_functions: [],
    outside_functions: false,
    unparsed: null,
    ...expected,
  });
});

test("parses a large bundle, and says why it doesn't parse the rest", async () => {
  const functions = (count: number) =>
    Array.from({ length: count }, (_, n) => `function f${n}(a) {\n  return a + ${n};\n}\n`).join("");
  const start = "function first() {\n  OLD;\n}\n";
  const files = {
    "large.js": start + functions(10_000),
    "huge.js": start + " ".repeat(LIMITS.parsedFileBytes),
    "min.js": `${functions(1000).replaceAll("\n", "")}OLD\n`,
    "other.js": "function first() {}\n",
    "notes.md": start,
  };
  const change = (path: string, text = start) => diffOf(path, text, text.replace("OLD", "NEW"));
  const patch = [
    ...["large.js", "huge.js", "other.js", "notes.md", "absent.js"].map((path) => change(path)),
    change("min.js", files["min.js"]),
    "--- /dev/null\n+++ b/new.js\n@@ -0,0 +1 @@\n+x\n",
  ].join("");
  expect(await touchedBy(files, patch)).toMatchObject([
    { path: "large.js", functions: ["first"] },
    { path: "huge.js", unparsed: "too_large" },
    { path: "other.js", unparsed: "does_not_fit" },
    { path: "notes.md", unparsed: "other_language" },
    { path: "absent.js", unparsed: "does_not_fit" },
    { path: "min.js", unparsed: "minified" },
    { path: "new.js", is_new: true },
  ]);
});
