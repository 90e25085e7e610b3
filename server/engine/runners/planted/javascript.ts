import { bracketAt, escapeRegExp, importsIn } from "../../languages/source-text";
import type { Declared, Dialect, Helper, Insertion, IsSettled, TestFile } from "./dialect";
import { byName, contradictions, isAssertion, orElse, RECEIPTS } from "./dialect";

const THROWS = "() => { throw new Error($A); }";

/** The arguments with which each method of Node's or Chai's `assert` fails. */
const ASSERT_METHODS = byName({
  "equal strictEqual deepEqual deepStrictEqual partialDeepStrictEqual include deepInclude": "$A, $B",
  "notEqual notStrictEqual notDeepEqual notDeepStrictEqual notInclude": "$A, $A",
  "assert ok isOk isTrue": "$A === $B",
  "fail ifError isFalse isNotOk isNull isUndefined isEmpty notExists isArray isFunction isObject": "$A",
  match: "$A, new RegExp($B)",
  "doesNotMatch notMatch": "$A, new RegExp($A)",
  "throws throw": "() => $A",
  doesNotThrow: THROWS,
  rejects: "async () => $A",
  doesNotReject: `async ${THROWS}`,
  lengthOf: "[$A], 0",
});

/** For each matcher of Jest, Vitest and Chai: its arguments, a value that it refuses, and one that it accepts. */
const MATCHERS = byName<[args: string, refused: string, accepted: string]>({
  "toBe toEqual toStrictEqual toContain toMatch equal equals eq eql include includes contain contains": [
    "$B",
    "$A",
    "$B",
  ],
  toMatchObject: ["{ id: $B }", "{ id: $A }", "{ id: $B }"],
  "toHaveProperty property key keys": ['"id"', "{ other: $A }", "{ id: $A }"],
  toContainEqual: ["$B", "[$A]", "[$B]"],
  members: ["[$B]", "[$A]", "[$B]"],
  "toBeOneOf oneOf": ["[$B]", "$A", "$B"],
  "toHaveLength length lengthOf": ["0", "[$A]", "[]"],
  "toBeInstanceOf instanceOf instanceof": ["Array", "{}", "[]"],
  "toBeTypeOf a an": ['"number"', "$A", "1"],
  match: ["new RegExp($B)", "$A", "$B"],
  "toBeGreaterThan toBeGreaterThanOrEqual above greaterThan gt gte least": ["1", "0", "2"],
  "toBeLessThan toBeLessThanOrEqual below lessThan lt lte most": ["1", "2", "0"],
  toBeCloseTo: ["1", "2", "1"],
  "toBeUndefined toBeFalsy undefined": ["", "$A", "undefined"],
  "toBeDefined toBeTruthy ok exist": ["", "undefined", "$A"],
  "toBeNull null": ["", "$A", "null"],
  "toBeNaN NaN": ["", "1", "NaN"],
  true: ["", "false", "true"],
  false: ["", "true", "false"],
  empty: ["", "[$A]", "[]"],
  "toThrow toThrowError throw throws": ["", "() => $A", THROWS],
  "toHaveBeenCalled toBeCalled toHaveBeenCalledOnce toHaveReturned": ["", "$MOCK", "$CALLED"],
  "toHaveBeenCalledTimes toBeCalledTimes toHaveReturnedTimes": ["1", "$MOCK", "$CALLED"],
  "toHaveBeenCalledWith toBeCalledWith toHaveBeenLastCalledWith lastCalledWith toHaveReturnedWith": [
    "$A",
    "$MOCK",
    "$CALLED",
  ],
  "toHaveBeenNthCalledWith nthCalledWith": ["1, $A", "$MOCK", "$CALLED"],
  "toMatchSnapshot toMatchInlineSnapshot": ["$B", "$A", "$A"],
});

/** For each of `expect`'s own matchers, which stand in for a value: the arguments with which it refuses `$A`. */
const STAND_INS = byName({
  any: "Number",
  "stringContaining stringMatching": "$B",
  objectContaining: "{ id: $B }",
  arrayContaining: "[$B]",
});

const ASSERT_MODULE = /^(node:)?assert(\/strict)?$/;
const CALL = /(?<![\w$.])([\w$]+)((?:\.[\w$]+){0,3})\(/g;
const CHAIN = /^((?:\s*\.\w+){1,8})(\(?)/;

const inTurn = (calls: readonly string[]): string => calls.map((call) => `await ${call}`).join("; ");

const unknownCall = (callee: string, count: number): string =>
  inTurn(contradictions(count, "null").map((values) => `${callee}(${values.join(", ")})`));

function calledHelpers({ code, codeWithNames }: TestFile, isSettled: IsSettled): Helper[] {
  const imports = new Map(importsIn(codeWithNames, "node").map((each) => [each.name, each]));
  return [...code.matchAll(CALL)].flatMap(({ 0: call, 1: root = "", 2: rest = "", index }) => {
    const imported = imports.get(root);
    const path = [imported?.member || root, ...rest.split(".").slice(1)];
    const method = path.at(-1) as string;
    const isOfNode = ASSERT_MODULE.test(imported?.module ?? "");
    const count = (): number => bracketAt(code, index + call.length - 1).parts.length;
    if (root === "expect" && STAND_INS.has(method)) {
      return { name: root + rest, failing: `expect($A).toEqual(${call}${STAND_INS.get(method)}))` };
    }
    if (isOfNode ? /^[A-Z]/.test(method) : !path.includes("assert") || root === "console") {
      const isOwn = imported && isAssertion(method, imported.module) && isSettled({ ...imported, member: method });
      return isOwn ? { name: root + rest, failing: unknownCall(root + rest, count()) } : [];
    }
    // A planted test calls its context `t`.
    const callee = !imported && path[1] === "assert" && !/^(chai|sinon|sandbox)$/.test(root) ? `t${rest}` : root + rest;
    const isBare = method === "strict" || method === "default" || (rest === "" && !imported?.member);
    const form = ASSERT_METHODS.get(isBare ? "assert" : method);
    return { name: callee, failing: form ? `await ${callee}(${form})` : unknownCall(callee, count()) };
  });
}

function matcherHelper(start: (value: string) => string, written: string, isCalled: boolean, mock: string): Helper {
  const chain = written.replace(/\s/g, "");
  const links = chain.split(".");
  const matcher = links.at(-1) as string;
  function check(value: string, args: string): string {
    const error = /throw/i.test(matcher) ? "new Error($A)" : value;
    const promised = links.includes("rejects") ? `Promise.reject(${error})` : `Promise.resolve(${value})`;
    const isPromised = links.some((link) => /^(rejects|resolves|eventually)$/.test(link));
    // A promise that is rejected satisfies a bare `toThrow`.
    const given = error !== value && links.includes("rejects") && !links.includes("not") ? "$B" : args;
    return `${start(isPromised ? promised : value)}${chain}${isCalled ? `(${given})` : ""}`;
  }
  const [args, refused = "", accepted = ""] = MATCHERS.get(matcher) ?? [];
  const checks =
    args === undefined
      ? contradictions(2, "null").map(([value = "", other = ""]) => check(value, other))
      : [check(links.includes("not") ? accepted : refused, args)];
  const failing = inTurn(checks)
    .replace("$CALLED", "((mock) => (mock($A), mock))($MOCK)")
    .replace("$MOCK", `${mock}.fn((value) => value)`);
  return { name: start("") + chain, failing };
}

function matcherHelpers({ code }: TestFile, mock: string): Helper[] {
  return [...code.matchAll(/(?<![\w$.])((?:chai\.)?expect(?:\.soft)?)\(|\.should(?=\.)/g)].flatMap((found) => {
    const [{ length }, callee] = found;
    const after = callee ? bracketAt(code, found.index + length - 1).close + 1 : found.index + length;
    const [, chain, bracket] = CHAIN.exec(code.slice(after, after + 400)) ?? [];
    const start = (value: string): string => (callee ? `${callee}(${value})` : `(${value}).should`);
    return chain ? matcherHelper(start, chain, bracket === "(", mock) : [];
  });
}

const DECLARATION = /(?<![\w$])(?:it|test|specify)((?:\.(?:only|concurrent|sequential|each|for|skipIf|runIf))*)\(/g;

/** A name may be a template, and a runner numbers one that repeats. */
function idPattern(written: string): RegExp {
  const literal = /^(["'`])(.*)\1$/s.exec(written.trim())?.[2] ?? "$name";
  const fixed = literal.split(/\$\{[^}]*\}|\$[\w.]+|%[a-z#]|\\./).map(escapeRegExp);
  return new RegExp(` > ${fixed.slice(0, 4).join(".*")}${fixed.length > 4 ? "" : String.raw`( \(\d+\))?$`}`, "s");
}

const leave = (receipt: string): string =>
  `try { const { env, getBuiltinModule } = globalThis.process; (getBuiltinModule || require)("fs").appendFileSync(env.BUGSMITH_IO + "/out/${RECEIPTS}", "${receipt} "); } catch {}`;

function declared({ code, text }: TestFile, parameter: string): Declared[] {
  return [...code.matchAll(DECLARATION)].flatMap(({ 0: { length }, 1: chain = "", index }): Declared[] => {
    const first = bracketAt(code, index + length - 1);
    const isCurried = /each|for|If/.test(chain);
    if (isCurried && code[first.close + 1] !== "(") return [];
    const [name, ...rest] = (isCurried ? bracketAt(code, first.close + 1) : first).parts;
    const body = rest.find(({ start, end }) => !/^\s*[{\d]/.test(code.slice(start, end)));
    if (!name || !body) return [];
    const wrapped = (wrapper: string): Insertion[] => [
      [body.start, ` ((run) => ${wrapper})(`],
      [body.end, ")"],
    ];
    function endingWith(failing: readonly string[], last: string): string {
      const tries = failing.map((each) => `try { ${each}; return; } catch {} `).join("");
      return `await run.apply(this, all); const [t] = all; ${tries}${last}`;
    }
    const doom: Declared["doom"] = (failing) =>
      wrapped(`async function (...all) { ${endingWith(failing, "throw new Error($A);")} }`);
    // A runner treats a generator, or a test that takes `done` or fixtures, in a way that a wrapper would hide.
    const mostParameters = chain.includes("each") ? 99 : Number(parameter !== "" || chain.includes("for"));
    const isPlain = `/^(Async)?Function$/.test(run && run.constructor.name) && run.length <= ${mostParameters}`;
    const refuseDone = 'if (run.length > all.length) throw new Error("It takes a callback.");';
    const vouch: Declared["vouch"] = (failing, receipt) =>
      wrapped(`${isPlain} ? async function (...all) { ${refuseDone} ${endingWith(failing, leave(receipt))} } : run`);
    return [{ id: idPattern(text.slice(name.start, name.end)), body, doom, vouch }];
  });
}

const NODE_ASSERT = '(await import("node:assert")).default.deepEqual($A, $B)';
const TYPESCRIPT = /\.[cm]?tsx?$/;

/** `usual` is the assertion for a file that has none, `mock` makes mock functions, and `parameter` is what a test is given. */
export function javascriptDialect({ parameter = "", mock = "jest", usual = NODE_ASSERT } = {}): Dialect {
  return {
    name: (words) => words.join(" "),
    helpers: (file, isSettled) =>
      orElse([...calledHelpers(file, isSettled), ...matcherHelpers(file, mock)], { name: "", failing: usual }),
    write: (name, failing, { path }) =>
      `${TYPESCRIPT.test(path) ? "// @ts-ignore\n" : ""};(typeof it === "function" ? it : test)("${name}", async (${parameter}) => { ${failing}; });`,
    declared: (file) => declared(file, parameter),
    // A runner that checks types would refuse the file. Jest reads its settings from the first comment.
    excuse: (path, text) =>
      TYPESCRIPT.test(path) ? text.replace(/^(\s*\/\*[\s\S]*?\*\/\n)?/, "$&// @ts-nocheck\n") : text,
  };
}
