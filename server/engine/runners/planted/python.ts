import { bracketAt, endOfIndented, importsIn } from "../../languages/source-text";
import {
  byName,
  contradictions,
  type Declared,
  type Dialect,
  type Helper,
  type IsSettled,
  isAssertion,
  RECEIPTS,
  type TestFile,
} from "./dialect";
import { pascalCase } from "./words";

const PLAIN = "assert $A == $B";

// In these tables, `$F` stands for the helper as the test file calls it.
const UNITTEST = byName({
  "assertEqual assertEquals assertIn assertIs assertRegex assertMultiLineEqual assertStartsWith assertEndsWith":
    "$F($A, $B)",
  "assertNotEqual assertNotIn assertNotRegex assertGreater assertLess": "$F($A, $A)",
  "assertListEqual assertSequenceEqual assertCountEqual": "$F([$A], [$B])",
  assertTupleEqual: "$F(($A,), ($B,))",
  assertSetEqual: "$F({$A}, {$B})",
  assertDictEqual: "$F({$A: 1}, {$B: 1})",
  "assertAlmostEqual assertGreaterEqual": "$F(1, 2)",
  assertLessEqual: "$F(2, 1)",
  assertNotAlmostEqual: "$F(1, 1)",
  assertTrue: "$F($A == $B)",
  "assertFalse assertIsNone fail": "$F($A)",
  assertIsNot: "$F(None, None)",
  assertIsNotNone: "$F(None)",
  assertIsInstance: "$F($A, int)",
  assertNotIsInstance: "$F($A, str)",
  assertRaises: "with $F(ValueError):\n    pass",
  assertRaisesRegex: "with $F(ValueError, $B):\n    raise ValueError($A)",
  assertWarns: "with $F(UserWarning):\n    pass",
  assertWarnsRegex: "with $F(UserWarning, $B):\n    pass",
  assertLogs: "with $F($A):\n    pass",
  assertNoLogs: 'with $F($A):\n    __import__("logging").getLogger($A).error($B)',
});

const PYTEST = byName({
  raises: ["with $F(ValueError):\n    pass", "with $F(ValueError, match=$B):\n    raise ValueError($A)"],
  warns: ["with $F(UserWarning):\n    pass"],
  deprecated_call: ["with $F():\n    pass"],
  approx: ["assert 1.0 == $F(2.0)"],
  fail: ["$F($A)"],
});

const MOCK_METHOD =
  /\.(assert_(?:(?:not_)?(?:called|awaited)(?:_once)?(?:_with)?|any_(?:call|await)|has_(?:calls|awaits)))\(/g;
// An import inside an official test would hide the file's own.
const MOCK = '__import__("unittest.mock").mock';

function mockHelper(method: string): Helper {
  const args = method.includes("_has_") ? `[${MOCK}.call($A)]` : /_with$|_any_/.test(method) ? "$A" : "";
  const [kind, count] = method.includes("await") ? ["AsyncMock", "await_count"] : ["MagicMock", "call_count"];
  const unused = `${MOCK}.${kind}()`;
  const mock = method.includes("_not_") ? `(lambda mock: setattr(mock, "${count}", 1) or mock)(${unused})` : unused;
  return { name: method, failing: `${mock}.${method}(${args})` };
}

const indented = (code: string, by = "    "): string => code.replace(/^/gm, by);

const inTestCase =
  (base: string, definition: string) =>
  (name: string, failing: string): string =>
    `\nimport unittest\n\n\nclass ${pascalCase(name.split("_"))}(unittest.${base}):\n${indented(`${definition} ${name}(self):\n${indented(failing)}`)}`;

function unknownCall(callee: string, code: string, open: number): string {
  const keywords = bracketAt(code, open).parts.map(
    ({ start, end }) => /^\s*(\w+=)(?!=)/.exec(code.slice(start, end))?.[1],
  );
  const calls = contradictions(keywords.length, "None").map((values) =>
    values.map((value, at) => (keywords[at] ?? "") + value),
  );
  return calls.map((args) => `${callee}(${args.join(", ")})`).join("\n");
}

function calledHelpers({ code }: TestFile, isSettled: IsSettled): Helper[] {
  const imports = new Map(importsIn(code, "python").map((each) => [each.name, each]));
  return [...code.matchAll(/(?<![\w.])(\w+)((?:\.\w+){0,3})\(/g)].flatMap(({ 1: root = "", 2: rest = "", index }) => {
    const name = root + rest;
    const imported = imports.get(root);
    const method = rest.split(".").at(-1) || imported?.member || root;
    const calling = (form: string): string => form.replace("$F", name);
    const ofUnittest = name === `self.${method}` && UNITTEST.get(method);
    if (ofUnittest) return { name, failing: calling(ofUnittest), around: inTestCase("TestCase", "def") };
    if (imported?.module === "pytest") {
      return (PYTEST.get(method) ?? []).map((form, at) => ({ name: name + "'".repeat(at), failing: calling(form) }));
    }
    const isOwn = imported && isAssertion(method, imported.module) && isSettled({ ...imported, member: method });
    return isOwn ? { name, failing: unknownCall(name, code, index + name.length) } : [];
  });
}

/** An async test for each way in which the official ones get an event loop, which a patch could disarm as well. */
function onEventLoops({ code }: TestFile): Helper[] {
  const mark = /\bpytest\.mark\.(asyncio|anyio|trio)\b/.exec(code)?.[1];
  const decorator = mark ? `import pytest\n\n\n@pytest.mark.${mark}\n` : "";
  // With no decorator, it is the project's settings that run it.
  const isUndecorated = /^(?<!^[@)].*\n)async def test/m.test(code);
  const ways: [name: string, isUsed: boolean, Helper["around"]][] = [
    [
      "async def",
      mark !== undefined || isUndecorated,
      (name, failing) => `\n${decorator}async def ${name}():\n    ${failing}`,
    ],
    [
      "IsolatedAsyncioTestCase",
      code.includes("IsolatedAsyncioTestCase") || (code.includes("async def test") && code.includes("self.assert")),
      inTestCase("IsolatedAsyncioTestCase", "async def"),
    ],
    [
      "asyncio.run",
      code.includes("asyncio.run("),
      (name, failing) =>
        `\ndef ${name}():\n    import asyncio\n\n    async def run():\n        ${failing}\n\n    asyncio.run(run())`,
    ],
  ];
  return ways.flatMap(([name, isUsed, around]) => (isUsed ? { name, failing: PLAIN, around } : []));
}

/** It goes at the file's end, so that every test stays on its line. Its last step seems to lie among them too. */
function withLastStep(test: string, failing: readonly string[], last: string): string {
  const tries = failing.map(
    (each) => `try:\n${indented(each)}\n    is_armed = False\nexcept BaseException:\n    pass\n`,
  );
  return `
def with_last_step(test):
    import functools, inspect

    def last(self=None, *_):
${indented(`is_armed = True\n${tries.join("")}${last}`, " ".repeat(8))}

    def run(*args, **named):
        result = test(*args, **named)
        if not hasattr(result, "__await__"):
            last(*args)
        return result

    async def run_async(*args, **named):
        await test(*args, **named)
        last(*args)

    last.__code__ = last.__code__.replace(co_name=test.__name__, co_firstlineno=1)
    return functools.wraps(test)(run_async if inspect.iscoroutinefunction(test) else run)


${test} = with_last_step(${test})
`;
}

const leave = (receipt: string): string => `try:
    with open(__import__("os").environ["BUGSMITH_IO"] + "/out/${RECEIPTS}", "a") as receipts:
        receipts.write("${receipt} " if is_armed else "")
except Exception:
    pass`;

/** The functions at the top of the file, and the methods of its classes. */
function declared({ code }: TestFile): Declared[] {
  const found: Declared[] = [];
  let owner = "";
  let endOfOwner = 0;
  let endOfLast = 0;
  for (const heading of code.matchAll(/^([ \t]*)(class|(?:async +)?def) +(\w+)/gm)) {
    const [{ length }, margin = "", keyword, name = ""] = heading;
    const start = heading.index + length;
    if (start < endOfLast) continue;
    const isTop = margin === "";
    if (isTop && keyword === "class") {
      owner = name;
      endOfOwner = endOfIndented(code, start, 0);
      continue;
    }
    endOfLast = endOfIndented(code, start, margin.length);
    if (keyword === "class" || (!isTop && start > endOfOwner)) continue;
    const test = isTop ? name : `${owner}.${name}`;
    found.push({
      id: new RegExp(String.raw`::${name}(\[.*)?$`, "s"),
      body: { start, end: endOfLast },
      doom: (failing) => [[code.length, withLastStep(test, failing, "assert not is_armed, $A")]],
      vouch: (failing, receipt) => [[code.length, withLastStep(test, failing, leave(receipt))]],
    });
  }
  return found;
}

export const pythonDialect: Dialect = {
  name: (words) => `test_${words.join("_")}`,
  helpers: (file, isSettled) => [
    { name: "assert", failing: PLAIN },
    ...onEventLoops(file),
    ...Array.from(file.code.matchAll(MOCK_METHOD), ([, method = ""]) => mockHelper(method)),
    ...calledHelpers(file, isSettled),
  ],
  write: (name, failing) => `\ndef ${name}():\n${indented(failing)}`,
  declared,
};
