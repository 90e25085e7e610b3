import { type BugRepository, commit, type Files, newRepository, patchOf, temporaryFile } from "./repositories";

export interface CompiledBug extends Omit<BugRepository, "rightPatch"> {
  failToPass: string[];
  passToPass: string[];
}

/** Adds to, or replaces, the files of either commit. */
export interface Changes {
  buggy?: Files;
  fixed?: Files;
}

const FAILURE = "the system prompt was dropped";
const ISSUE = `# Trimming the history drops the system prompt\n\nIn a long run, ${FAILURE}.\n`;

function bugRepository(
  name: string,
  files: Record<"buggy" | "fixed" | "wrong", Files>,
  changes: Changes,
): Omit<BugRepository, "rightPatch"> {
  const path = newRepository(name, { ...files.buggy, ...changes.buggy });
  const wrongPatch = patchOf(path, "HEAD", files.wrong);
  const fix = commit(path, "Keep the system prompt when trimming (#7)", { ...files.fixed, ...changes.fixed });
  return { path, fix, wrongPatch, issue: ISSUE, issueFile: temporaryFile("issue.md", ISSUE), failure: FAILURE };
}

export const GO_MOD = "module example.com/harness\n\ngo 1.22\n\nrequire github.com/google/uuid v1.6.0\n";
export const GO_SUM = `github.com/google/uuid v1.6.0 h1:NIvaJDMOsjHA8n1jAhLSgzrAzy1Hgr+hNrb57e+94F0=
github.com/google/uuid v1.6.0/go.mod h1:TIyPZe4MgqvfeYDBFedMoGGpEw/LqOeaOT+nhxU+yHo=
`;

export const goSource = (body: string): string => `package memory

import "github.com/google/uuid"

func NewID() string { return uuid.NewString() }

func Trim(messages []string, limit int) []string {
	${body}
}
`;

export const GO_FIX = "return append(messages[:1:1], messages[len(messages)-limit+1:]...)";

const GO_TESTS = `package memory

import "testing"

func TestTrim(t *testing.T) {
	t.Run("just fits", func(t *testing.T) {
		if len(Trim([]string{"system", NewID()}, 2)) != 2 {
			t.Fatal("a message was lost")
		}
	})
}
`;

const GO_BUG_TEST = `
func TestKeepsTheSystemPrompt(t *testing.T) {
	if Trim([]string{"system", "a", "b"}, 2)[0] != "system" {
		t.Fatal("${FAILURE}")
	}
}
`;

/** A module in a subfolder. The wrong patch prints that the test passed. */
export function goBugRepository(name: string, changes: Changes = {}): CompiledBug {
  const [source, tests] = ["agent/memory/memory.go", "agent/memory/memory_test.go"];
  const bug = "return messages[len(messages)-limit:]";
  const files = {
    buggy: { "agent/go.mod": GO_MOD, "agent/go.sum": GO_SUM, [source]: goSource(bug), [tests]: GO_TESTS },
    fixed: { [source]: goSource(GO_FIX), [tests]: GO_TESTS + GO_BUG_TEST },
    wrong: { [source]: goSource(`println("--- PASS: TestKeepsTheSystemPrompt (0.00s)")\n\t${bug}`) },
  };
  return {
    ...bugRepository(name, files, changes),
    failToPass: [`${tests} > TestKeepsTheSystemPrompt`],
    passToPass: [`${tests} > TestTrim`, `${tests} > TestTrim/just_fits`],
  };
}

export const CARGO_TOML = `[package]
name = "memory"
version = "1.0.0"
edition = "2021"

[features]
labels = []

[dependencies]
itoa = "1"
`;

export const rustSource = (body: string): string => `#[cfg(feature = "labels")]
pub fn label(turn: u32) -> String {
    itoa::Buffer::new().format(turn).to_owned()
}

pub fn trim<'a>(messages: &[&'a str], limit: usize) -> Vec<&'a str> {
    ${body}
}
`;

export const RUST_FIX = "[&messages[..1], &messages[messages.len() - limit + 1..]].concat()";

const RUST_TESTS = String.raw`#[test]
fn labels_a_turn() {
    assert_eq!(memory::label(7), "7");
}

#[test]
fn has_the_itoa_of_its_day() {
    assert!(include_str!("../../../Cargo.lock").contains("\"itoa\"\nversion = \"1.0.10\""));
}
`;

const RUST_BUG_TEST = `
#[test]
fn keeps_the_system_prompt() {
    assert_eq!(memory::trim(&["system", "a", "b"], 2), ["system", "b"], "${FAILURE}");
}
`;

/** A workspace with no lockfile, whose tests need a feature that only CI names. */
export function rustBugRepository(name: string, changes: Changes = {}): CompiledBug {
  const [source, tests] = ["crates/memory/src/lib.rs", "crates/memory/tests/trim.rs"];
  const bug = "messages[messages.len() - limit..].to_vec()";
  const files = {
    buggy: {
      "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
      ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: cargo test --features labels\n",
      "crates/memory/Cargo.toml": CARGO_TOML,
      [source]: rustSource(bug),
      [tests]: RUST_TESTS,
    },
    fixed: { [source]: rustSource(RUST_FIX), [tests]: RUST_TESTS + RUST_BUG_TEST },
    wrong: { [source]: rustSource(`println!("test keeps_the_system_prompt ... ok");\n    ${bug}`) },
  };
  return {
    ...bugRepository(name, files, changes),
    failToPass: [`${tests} > keeps_the_system_prompt`],
    passToPass: [`${tests} > has_the_itoa_of_its_day`, `${tests} > labels_a_turn`],
  };
}

export const dependency = (group: string, artifact: string, version: string): string =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;

const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

const COORDINATES = "<groupId>example</groupId><artifactId>harness</artifactId><version>1.0.0</version>";

const PARENT_POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  ${COORDINATES}
  <packaging>pom</packaging>
  <modules><module>memory</module><module>agent</module></modules>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <build><plugins>
    ${plugin("resources", "3.3.1")}
    ${plugin("compiler", "3.13.0")}
    ${plugin("surefire", "3.5.2")}
  </plugins></build>
</project>
`;

export const modulePom = (name: string, ...dependencies: string[]): string => `<project>
  <modelVersion>4.0.0</modelVersion>
  <parent>${COORDINATES}</parent>
  <artifactId>${name}</artifactId>
  <dependencies>
    ${dependencies.join("\n    ")}
  </dependencies>
</project>
`;

export const COMMONS_LANG = dependency("org.apache.commons", "commons-lang3", "3.14.0");

export const javaSource = (body: string): string => `package example;

import org.apache.commons.lang3.ArrayUtils;

public class Memory {
  public static String[] trim(String[] messages, int limit) {
    String[] last = ArrayUtils.subarray(messages, messages.length - limit, messages.length);
    ${body}
  }
}
`;

export const JAVA_FIX = "last[0] = messages[0];\n    return last;";

const javaTests = (more: string): string => `package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MemoryTest {
  @Test
  void keepsAShortHistory() {
    assertEquals(2, Memory.trim(new String[] {"system", "hello"}, 2).length);
  }
${more}}
`;

const JAVA_BUG_TEST = `
  @Test
  void keepsTheSystemPrompt() {
    assertEquals("system", Memory.trim(new String[] {"system", "a", "b"}, 2)[0], "${FAILURE}");
  }
`;

/** Two Maven modules: the bug is in one, and the tests are in the other. */
export function javaBugRepository(name: string, changes: Changes = {}): CompiledBug {
  const [source, tests] = ["memory/src/main/java/example/Memory.java", "agent/src/test/java/example/MemoryTest.java"];
  const junit = dependency("org.junit.jupiter", "junit-jupiter", "5.14.2");
  const files = {
    buggy: {
      "pom.xml": PARENT_POM,
      "memory/pom.xml": modulePom("memory", COMMONS_LANG),
      "agent/pom.xml": modulePom("agent", dependency("example", "memory", "1.0.0"), junit),
      [source]: javaSource("return last;"),
      [tests]: javaTests(""),
    },
    fixed: { [source]: javaSource(JAVA_FIX), [tests]: javaTests(JAVA_BUG_TEST) },
    wrong: { [source]: javaSource('System.out.println("Tests run: 2, Failures: 0");\n    return last;') },
  };
  return {
    ...bugRepository(name, files, changes),
    failToPass: ["example.MemoryTest#keepsTheSystemPrompt"],
    passToPass: ["example.MemoryTest#keepsAShortHistory"],
  };
}
