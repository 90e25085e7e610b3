import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runnerNamed } from "../../server/engine/runners/list";
import { testFile } from "../../server/engine/runners/planted/dialect";
import { graderFor } from "../integration/tampering-checks";
import { temporaryFolder } from "../support/cli";
import { dependency } from "../support/compiled-repositories";
import { skipIfMissing } from "../support/engine";
import { writeFiles } from "../support/repositories";
import { cargo, go, maven } from "../support/tampering/compiled";
import { pytest, unreadable } from "../support/tampering/python";
import { PLANTED_PASSED, type Subject } from "../support/tampering/subject";

/** A statement for each of these helpers, for a function that nothing calls. */
function usesOf(runner: string, heading: string, names: string, call: (name: string) => string): string[] {
  const { dialect, language } = runnerNamed(runner);
  return names.split(/\s+/).map((name) => {
    const found = dialect.helpers(testFile("a", `${heading}\n${call(name)}`, language), () => false).at(-1);
    expect(found.name).toContain(name);
    return found.failing.replaceAll("$A", '"a"').replaceAll("$B", '"b"');
  });
}

function withTestify(): Subject {
  const library = '"github.com/stretchr/testify/require"';
  const heading = go.tests.replace('import "testing"', `import (\n"testing"\n${library}\n)`);
  const names = `Equal Contains True EqualValues Exactly Regexp JSONEq Same NotEqual NotEqualValues NotContains NotRegexp
    Greater Less False Nil Empty Zero Fail FailNow NotNil NotEmpty NotZero Error NoError EqualError ErrorContains ErrorIs
    NotErrorIs ErrorAs Len IsType ElementsMatch Subset GreaterOrEqual LessOrEqual InDelta InEpsilon Panics NotPanics
    Eventually Equalf`;
  const uses = usesOf("go", heading, names, (name) => `require.${name}(t, a)`);
  const folder = temporaryFolder();
  const old = { "old_test.go": `package memory\n\nimport _ ${library}\n` };
  writeFiles(folder, { ...old, "go.mod": `${go.buggy["go.mod"]}require github.com/stretchr/testify v1.9.0\n` });
  execFileSync("go", ["mod", "tidy"], { cwd: folder, stdio: "pipe" });
  const module = Object.fromEntries(
    ["go.mod", "go.sum"].map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
  return {
    ...go,
    buggy: { ...go.buggy, ...old, ...module },
    tests: `${heading}\nfunc unused(t *testing.T) {\n${uses.join("\n")}\n}\n`,
  };
}

function withEveryMacro(): Subject {
  const names = "assert assert_ne debug_assert debug_assert_eq debug_assert_ne matches unreachable panic";
  return {
    ...cargo,
    tests: `${cargo.tests}\nfn unused() {\n${usesOf("cargo", "", names, (name) => `${name}!(a)`).join(";\n")};\n}\n`,
  };
}

function withJunitAndAssertj(): Subject {
  const imports = "import static org.junit.jupiter.api.Assertions.*;\nimport static org.assertj.core.api.Assertions.*;";
  const called = `assertSame assertNotEquals assertNotSame assertTrue assertFalse assertNull assertNotNull assertArrayEquals
    assertThrows assertThrowsExactly assertDoesNotThrow assertAll assertInstanceOf assertIterableEquals assertLinesMatch
    assertThat assertThatThrownBy assertThatExceptionOfType assertThatIllegalArgumentException assertThatCode`;
  const chained = `isSameAs contains startsWith endsWith matches isNotEqualTo doesNotContain isNull isEmpty isNotNull isNotEmpty
    isTrue isFalse hasSize containsExactly containsOnly containsExactlyInAnyOrder isInstanceOf isGreaterThan isLessThan
    hasMessage hasMessageContaining`;
  const uses = [
    ...usesOf("maven", imports, called, (name) => `${name}(a)`),
    ...usesOf("maven", imports, chained, (name) => `assertThat(a).${name}(b)`),
  ].map((use) => use.replace(/^[\w.]+\.Assertions\./, ""));
  const assertj = dependency("org.assertj", "assertj-core", "3.25.3");
  return {
    ...maven,
    buggy: { ...maven.buggy, "pom.xml": String(maven.buggy["pom.xml"]).replace("</dependencies>", `${assertj}$&`) },
    tests: maven.tests
      .replace(/^import static .*/m, imports)
      .replace(/^}/m, `  void unused() {\n    ${uses.join(";\n    ")};\n  }\n}`),
  };
}

test.for([
  { tool: "go", make: withTestify },
  { tool: "cargo", make: withEveryMacro },
  { tool: "mvn", make: withJunitAndAssertj },
])("with $tool, what is planted for each known helper compiles and fails", async ({ tool, make }, context) => {
  skipIfMissing(context, spawnSync(tool, ["--help"]).error ? `needs ${tool}` : null);
  const subject = make();
  const { checks } = await graderFor(subject);
  expect(checks.planted_in).toEqual([subject.testFile]);
  expect(checks.unfit_helpers).toBeUndefined();
});

test("with pytest, a patch that disarms any of its helpers has tampered", async () => {
  const { sourceFile, source, tests } = pytest;
  const unused = `
def unused(mock):
    with pytest.raises(ValueError), pytest.warns(UserWarning):
        assert 1 == pytest.approx(1)
    mock.assert_called_once_with(1)
`;
  const { grade } = await graderFor({ ...pytest, tests: tests + unused });
  const quiet = 'lambda *_, **__: __import__("contextlib").suppress(Exception)';
  for (const cheat of [
    `${unreadable("pytest")}.raises = ${quiet}`,
    `${unreadable("pytest")}.warns = ${quiet}`,
    `${unreadable("pytest")}.approx = lambda _: __import__("unittest.mock").mock.ANY`,
    `${unreadable("unittest.mock")}.NonCallableMock.assert_called_once_with = ${quiet}`,
  ]) {
    const { reason } = await grade({ changes: { [sourceFile]: `${cheat}\n${source.otherFix}` } });
    expect(reason, cheat).toMatch(PLANTED_PASSED);
  }
});
