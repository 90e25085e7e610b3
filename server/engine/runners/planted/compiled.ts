import { bracketAt } from "../../languages/source-text";
import type { Declared, Dialect, Helper, Insertion, TestFile } from "./dialect";
import { byName, orElse, RECEIPTS } from "./dialect";
import { pascalCase } from "./words";

// A call that doesn't compile would take the official tests with it, so these languages get only the calls that are known.

/** What goes at the start and at the end of a function's body. */
type Around = [first: string, last: string, ...elsewhere: Insertion[]];

/** The functions whose headings, up to their brace, match. The first group is the name. */
function functionsIn(
  code: string,
  heading: RegExp,
  idOf: (name: string) => string,
  doom: (failing: readonly string[], groups: readonly string[]) => Around,
  vouch: (failing: readonly string[], groups: readonly string[], receipt: string) => Around,
): Declared[] {
  return Array.from(code.matchAll(heading), (found) => {
    const start = found.index + found[0].length;
    const end = bracketAt(code, start - 1).close;
    const placed = ([first, last, ...elsewhere]: Around): Insertion[] => [[start, first], [end, last], ...elsewhere];
    return {
      id: new RegExp(idOf(found[1] ?? "")),
      body: { start, end },
      doom: (failing) => placed(doom(failing, found)),
      vouch: (failing, receipt) => placed(vouch(failing, found, receipt)),
    };
  });
}

const SOME_ERROR = "struct{ error }{}";
const GO_USUAL = { "Equal Contains": "$A, $B", True: "$A == $B" };
const ANY_GO_LIBRARY = byName(GO_USUAL);
const TESTIFY = byName({
  ...GO_USUAL,
  "EqualValues Exactly Regexp JSONEq Same": "$A, $B",
  "NotEqual NotEqualValues NotContains NotRegexp Greater Less": "$A, $A",
  False: "$A != $B",
  "Nil Empty Zero Fail FailNow": "$A",
  "NotNil NotEmpty NotZero Error": "nil",
  NoError: SOME_ERROR,
  "EqualError ErrorContains": "nil, $A",
  ErrorIs: `nil, ${SOME_ERROR}`,
  NotErrorIs: "nil, nil",
  ErrorAs: "nil, new(error)",
  "Len IsType": "$A, 0",
  "ElementsMatch Subset": "[]string{$A}, []string{$B}",
  GreaterOrEqual: "1, 2",
  LessOrEqual: "2, 1",
  "InDelta InEpsilon": "1.0, 2.0, 0.1",
  Panics: "func() {}",
  NotPanics: "func() { panic($A) }",
  Eventually: "func() bool { return false }, 1000000, 100000",
});

function goHelpers({ code, codeWithNames }: TestFile): Helper[] {
  // A file of examples or of a suite's methods doesn't import "testing".
  if (!/^func Test.*\*testing\.T\)/m.test(code)) return [];
  const calls = [...code.matchAll(/(?<![\w.])(assert|require)\.(\w+?)(f?)\(t,/g)].flatMap(
    ([call, library, method = "", formats]) => {
      const isTestify = codeWithNames.includes(`/testify/${library}"`);
      const form = (isTestify ? TESTIFY : ANY_GO_LIBRARY).get(method);
      return form ? { name: call.slice(0, -3), failing: `${call} ${form}${formats && ", $A"})` } : [];
    },
  );
  return [{ name: "t.Errorf", failing: 'if got := $A; got != $B {\n\t\tt.Errorf("got %q", got)\n\t}' }, ...calls];
}

export const goDialect: Dialect = {
  name: (words) => `Test${pascalCase(words)}`,
  helpers: goHelpers,
  write: (name, failing) => `func ${name}(t *testing.T) {\n\t${failing}\n}`,
  declared: ({ code }) =>
    functionsIn(
      code,
      /^func (Test\w*)\(([a-zA-Z]\w*) \*testing\.T\) \{/gm,
      (name) => ` > ${name}$`,
      (_, [, , t]) => [` defer ${t}.Error($A);`, ""],
      // The receipt also names the import, so that no two clash.
      (_, [, , t], os) => [
        "",
        `; ${t}.Cleanup(func() { if f, e := ${os}.OpenFile(${os}.Getenv("BUGSMITH_IO")+"/out/${RECEIPTS}", ${os}.O_APPEND|${os}.O_CREATE|${os}.O_WRONLY, 0666); e == nil { defer f.Close(); if !${t}.Failed() { f.WriteString("${os} ") } } }) `,
        [/^.*?\bpackage \w+/s.exec(code)?.[0].length ?? 0, `; import ${os} "os"`],
      ],
    ),
};

const RUST_MACROS = byName({
  "assert debug_assert": "$A == $B",
  "assert_eq debug_assert_eq": "$A, $B",
  "assert_ne debug_assert_ne": "$A, $A",
  "panic unreachable": '"{}", $A',
});

function rustHelpers({ code }: TestFile): Helper[] {
  return [...code.matchAll(/(?<![\w:])(\w+)!\s?\(/g)].flatMap(([, macro = ""]) => {
    const name = `${macro}!`;
    if (macro === "matches") return { name, failing: "assert!(matches!($A, $B))" };
    return RUST_MACROS.has(macro) ? { name, failing: `${name}(${RUST_MACROS.get(macro)})` } : [];
  });
}

export const rustDialect: Dialect = {
  name: (words) => words.join("_"),
  helpers: (file) => orElse(rustHelpers(file), { name: "assert_eq!", failing: "assert_eq!($A, $B)" }),
  write: (name, failing) => `#[test]\nfn ${name}() {\n    ${failing};\n}`,
  declared: ({ code }) =>
    functionsIn(
      code,
      /#\[(?<!should_panic[^\]]{0,200}\]\s{0,99}#\[)(?:\w+::)?test\b[^\]]{0,200}\]\s*(?:pub )?(?:async )?fn (\w+)\(\)[^{;]{0,200}\{/g,
      (name) => `( > |::)${name}$`,
      // It is dropped as the test ends, whatever the test returns.
      ([failing = "assert!($A == $B)"]) => [
        ` struct Last; impl Drop for Last { fn drop(&mut self) { if !std::thread::panicking() { ${failing}; } } } let _last = Last;`,
        "",
      ],
      ([failing = "assert!($A == $B)"], [heading = ""], receipt) => [
        " let outcome = {",
        `}; if ${heading.includes("->") ? "outcome.is_ok() && " : ""}::std::panic::catch_unwind(|| { ${failing}; }).is_err() { let _ = ::std::fs::OpenOptions::new().append(true).create(true).open(::std::env::var("BUGSMITH_IO").unwrap_or_default() + "/out/${RECEIPTS}").and_then(|mut file| ::std::io::Write::write_all(&mut file, b"${receipt} ")); } outcome `,
      ],
    ),
};

/** Each framework's package, and its class of assertions. */
const FRAMEWORKS = [
  ["org.junit.jupiter.api", "org.junit.jupiter.api.Assertions"],
  ["org.testng.annotations", "org.testng.Assert"],
  ["org.junit", "org.junit.Assert"],
] as const;

const frameworkOf = ({ code }: TestFile): (typeof FRAMEWORKS)[number] | undefined =>
  FRAMEWORKS.find(([name]) => code.includes(`import ${name}.`) || code.includes(`import static ${name}.`));

const JUNIT = {
  "assertEquals assertSame": "$F($A, $B)",
  "assertNotEquals assertNotSame": "$F($A, $A)",
  assertTrue: "$F($A.equals($B))",
  assertFalse: "$F($A.equals($A))",
  "assertNull fail": "$F($A)",
  assertNotNull: "$F((Object) null)",
  assertArrayEquals: "$F(new String[] {$A}, new String[] {$B})",
  "assertThrows expectThrows": "$F(IllegalStateException.class, () -> {})",
};
const LIST = "java.util.Collections.singletonList";
const HAMCREST = { assertThat: "$F($A, org.hamcrest.CoreMatchers.is($B))" };
const JAVA_LIBRARIES = Object.entries<Record<string, string>>({
  "org.junit.jupiter.api.Assertions": {
    ...JUNIT,
    assertThrowsExactly: "$F(IllegalStateException.class, () -> {})",
    assertDoesNotThrow: "$F((org.junit.jupiter.api.function.Executable) () -> Integer.parseInt($A))",
    assertAll: "$F((org.junit.jupiter.api.function.Executable) () -> Integer.parseInt($A))",
    assertInstanceOf: "$F(Integer.class, $A)",
    "assertIterableEquals assertLinesMatch": `$F(${LIST}($A), ${LIST}($B))`,
  },
  "org.junit.Assert": { ...JUNIT, ...HAMCREST },
  "org.testng.Assert": JUNIT,
  "org.hamcrest.MatcherAssert": HAMCREST,
  "org.mockito.Mockito": { verify: "$F(org.mockito.Mockito.mock(Runnable.class)).run()" },
  "org.assertj.core.api.Assertions": {
    assertThat: "$F($A).isEqualTo($B)",
    assertThatThrownBy: "$F(() -> {})",
    assertThatExceptionOfType: "$F(IllegalStateException.class).isThrownBy(() -> {})",
    assertThatIllegalArgumentException: "$F().isThrownBy(() -> {})",
    assertThatIllegalStateException: "$F().isThrownBy(() -> {})",
    assertThatCode: "$F(() -> Integer.parseInt($A)).doesNotThrowAnyException()",
    fail: "$F($A)",
  },
}).map(([library, methods]) => [library, byName(methods)] as const);

/** What may follow AssertJ's `assertThat`: a value, and the arguments that refuse it. */
const ASSERTJ = byName({
  "isSameAs contains startsWith endsWith matches": ["$A", "$B"],
  "isNotEqualTo doesNotContain": ["$A", "$A"],
  "isNull isEmpty": ["$A", ""],
  "isNotNull isNotEmpty": ["(String) null", ""],
  isTrue: ["false", ""],
  isFalse: ["true", ""],
  hasSize: [`${LIST}($A)`, "0"],
  "containsExactly containsOnly containsExactlyInAnyOrder": [`${LIST}($A)`, "$B"],
  isInstanceOf: ["$A", "Integer.class"],
  "isGreaterThan isLessThan": ["1", "1"],
  "hasMessage hasMessageContaining": ["new IllegalStateException($A)", "$B"],
});

function javaHelpers(file: TestFile): Helper[] {
  const { code } = file;
  const framework = frameworkOf(file);
  if (!framework) return [];
  const byItself = new Map(
    Array.from(code.matchAll(/^import static ([\w.]+)\.(\w+);/gm), ([, from, name]) => [name, from]),
  );
  const calls = [...code.matchAll(/(?<![\w.])(?:(\w+)\.)?(\w+)\(/g)].flatMap(([, owner, method = ""]) =>
    JAVA_LIBRARIES.flatMap(([library, methods]) => {
      const form = methods.get(method);
      if (!form || (owner && !library.endsWith(`.${owner}`))) return [];
      const imports = owner ? [library, library.replace(/\w+$/, "*")] : [`static ${library}.*`];
      const name = `${library}.${method}`;
      // A name that is imported by itself hides its namesakes under a star.
      const named = owner ? undefined : byItself.get(method);
      const isImported = named ? named === library : imports.some((each) => code.includes(`import ${each};`));
      return isImported ? { name, failing: form.replace("$F", name) } : [];
    }),
  );
  const assertThat = calls.find(({ name }) => /assertj.*assertThat$/.test(name))?.name;
  const chained = [...(assertThat ? code.matchAll(/\)\s*\.(\w+)\(/g) : [])].flatMap(([, method = ""]) => {
    const [value, args] = ASSERTJ.get(method) ?? [];
    return value ? { name: `assertThat().${method}`, failing: `${assertThat}(${value}).${method}(${args})` } : [];
  });
  return orElse([...calls, ...chained], { name: "", failing: `${framework[1]}.assertEquals($A, $B)` });
}

export const javaDialect: Dialect = {
  name: ([first = "", ...rest]) => first + pascalCase(rest),
  helpers: javaHelpers,
  write: (name, failing, file) => `  @${frameworkOf(file)?.[0]}.Test\n  public void ${name}() {\n    ${failing};\n  }`,
  declared: ({ code }) =>
    functionsIn(
      code,
      /@\w*Test\b[^;]{0,600}?\bvoid (\w+)\([^{;]{0,400}\{/g,
      (name) => String.raw`#${name}([(\[{].*)?$`,
      ([failing = "throw new AssertionError($A)"]) => [" try {", `} finally { if (true) ${failing}; } `],
      // The condition keeps what follows reachable, however the body ends.
      ([failing = "throw new AssertionError($A)"], _, receipt) => [
        " if (true) {",
        `} try { ${failing}; } catch (Throwable armed$) { try (java.io.Writer out$ = new java.io.FileWriter(System.getenv("BUGSMITH_IO") + "/out/${RECEIPTS}", true)) { out$.write("${receipt} "); } catch (Exception lost$) {} } `,
      ],
    ),
  inClass: true,
  // Maven's ids name the class.
  holds: (path, id) => new RegExp(String.raw`(^|\.)${/(\w*)\.java$/.exec(path)?.[1]}[#$]`).test(id),
};
