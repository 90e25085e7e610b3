import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Installation } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import * as sample from "../support/compiled-repositories";
import { skipIfMissing } from "../support/engine";
import { commit, newRepository, temporaryFile, writeFiles } from "../support/repositories";

const missingTool = (tool: string) => (spawnSync(tool, ["--help"]).error ? `needs ${tool}` : null);

/** An exported script prints such a line for each test that passed, whatever its runner. */
const PASSED = /^\[PASSED\] (.+)$/;

/** Runs the exported script in a copy of the local environment, with the gold patch and without. */
async function expectExportToWork(installation: Installation, id: string) {
  await installation.run("review", id, "approve", "--reported-failure", "yes");
  await installation.run("release", "v1");
  const [row] = (await installation.exported("v1")).rows;
  const environments = join(installation.data, "environments");
  const passedWith = (patch: string) => {
    const copy = temporaryFolder();
    execFileSync("cp", ["-a", `${join(environments, readdirSync(environments)[0])}/.`, copy]);
    const cwd = join(copy, "testbed");
    if (patch) execFileSync("git", ["apply"], { cwd, input: patch });
    const script = `exec 2>&1\n${row.eval_script.replace("cd /testbed", "")}`;
    const lines = spawnSync("bash", ["-c", script], { cwd, encoding: "utf8" }).stdout.split("\n");
    return lines.flatMap((line) => PASSED.exec(line.trim())?.[1] ?? []).sort();
  };
  expect(passedWith(row.patch)).toEqual([...row.FAIL_TO_PASS, ...row.PASS_TO_PASS].sort());
  expect(passedWith("")).toEqual(row.PASS_TO_PASS.toSorted());
}

describe("Go, in the local sandbox", () => {
  const CMP_SUM = `github.com/google/go-cmp v0.6.0 h1:ofyhxvXcZhMsU5ulbFiLKl/XBFqE1GSq7atu8tAmTRI=
github.com/google/go-cmp v0.6.0/go.mod h1:17dUlkBOakJ0+DkrSSNjCkIjxS6bF9zb3elmeNGIjoY=
`;
  const PANICS = `package memory

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPanics(t *testing.T) {
	t.Run("on <no> system", func(t *testing.T) {
		var seen map[string]bool
		if Trim([]string{"system", "a", "b"}, 2)[0] != "system" {
			seen["a"] = true
		}
	})
}

func TestAfterThePanic(t *testing.T) {
	if !cmp.Equal(Trim([]string{"a"}, 1), []string{"a"}) {
		t.Fail()
	}
}
`;

  test("a panic fails only its own test, and the tests have a module that the fix adds for them", async (context) => {
    skipIfMissing(context, missingTool("go"));
    const bug = sample.goBugRepository("go", {
      fixed: {
        "agent/go.mod": `${sample.GO_MOD}require github.com/google/go-cmp v0.6.0\n`,
        "agent/go.sum": CMP_SUM + sample.GO_SUM,
      },
    });
    const installation = new Installation();
    const given = ["--test", temporaryFile("panic.go", PANICS), "--failure", "assignment to entry in nil map"];
    const { json } = await installation.reproduce(bug, ...given);
    const file = "agent/memory/panic_test.go";
    expect(json, json.reason).toMatchObject({
      state: "verified",
      FAIL_TO_PASS: [`${file} > TestPanics`, `${file} > TestPanics/on_<no>_system`],
      PASS_TO_PASS: [
        `${file} > TestAfterThePanic`,
        "agent/memory/memory_test.go > TestTrim",
        "agent/memory/memory_test.go > TestTrim/just_fits",
      ],
    });
    await expectExportToWork(installation, json.instance_id);
  });
});

describe("Rust, in the local sandbox", () => {
  test("a locked package gets the crates that the fix adds, and runs test modules of any target", async (context) => {
    skipIfMissing(context, missingTool("cargo"));
    const library = (body: string) => `${sample.rustSource(body)}\n#[cfg(test)]\nmod tests;\n`;
    const path = newRepository("rust", {
      "Cargo.toml": sample.CARGO_TOML,
      "src/lib.rs": library("messages[messages.len() - limit..].to_vec()"),
      "src/tests.rs": "",
      "tests/all/main.rs": "mod other;\nmod trim;\n",
      "tests/all/other.rs": "#[test]\nfn is_in_the_suite() {}\n",
      "tests/all/trim.rs": "",
    });
    const lock = () => execFileSync("cargo", ["generate-lockfile", "--quiet"], { cwd: path });
    lock();
    commit(path, "Lock", {});
    writeFiles(path, { "Cargo.toml": `${sample.CARGO_TOML}either = "1"\n\n[dev-dependencies]\nhex = "0.4"\n` });
    lock();
    const fix = commit(path, "Keep the system prompt (#7)", {
      "src/lib.rs": `pub use either::Either;\n${library(sample.RUST_FIX)}`,
      "src/tests.rs": "#[test]\n#[should_panic]\nfn needs_messages() {\n    crate::trim(&[], 2);\n}\n",
      "tests/all/trim.rs": `#[test]
fn keeps_it() {
    assert!(hex::encode(memory::trim(&["s", "a", "b"], 2)[0]) == "73", "the system prompt was dropped");
}
`,
    });
    const installation = new Installation();
    const issueFile = temporaryFile("issue.md", "# Trimming\n\nIn a long run, the system prompt was dropped.\n");
    const { json } = await installation.reproduce({ path, fix, issueFile });
    expect(json, json.reason).toMatchObject({
      state: "verified",
      failure_match: "matched",
      FAIL_TO_PASS: ["tests/all/trim.rs > trim::keeps_it"],
      PASS_TO_PASS: ["src/tests.rs > tests::needs_messages", "tests/all/other.rs > other::is_in_the_suite"],
    });
    await expectExportToWork(installation, json.instance_id);
  });
});

describe("Java, in the local sandbox", () => {
  const NESTED = `package example.deep;

import static org.junit.jupiter.api.Assertions.*;

import example.Memory;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrimTest {
  @ParameterizedTest
  @ValueSource(ints = {3})
  void keepsAll(int limit) {
    System.out.println("<failure/><testcase name=\\"forged\\" classname=\\"a\\"/>");
    assertEquals(3, Memory.trim(new String[] {"system", "a", "b"}, limit).length);
  }

  @Nested
  class WhenLong {
    @Test
    void keepsTheFirst() {
      assertEquals("system", Memory.trim(new String[] {"system", "a", "b"}, 2)[0]);
    }
  }
}
`;

  test("a module gets the artifact that the fix adds, and nested and parameterised tests have ids", async (context) => {
    skipIfMissing(context, missingTool("mvn"));
    const text = sample.dependency("org.apache.commons", "commons-text", "1.12.0");
    const fixed = `org.apache.commons.text.WordUtils.initials("");\n    ${sample.JAVA_FIX}`;
    const bug = sample.javaBugRepository("java", {
      fixed: {
        "memory/pom.xml": sample.modulePom("memory", sample.COMMONS_LANG, text),
        "memory/src/main/java/example/Memory.java": sample.javaSource(fixed),
      },
    });
    const installation = new Installation();
    const place = ["--test-path", "agent/src/test/java/example/deep/TrimTest.java"];
    const { json } = await installation.reproduce(bug, "--test", temporaryFile("TrimTest.java", NESTED), ...place);
    expect(json, json.reason).toMatchObject({
      state: "verified",
      FAIL_TO_PASS: ["example.deep.TrimTest$WhenLong#keepsTheFirst"],
      PASS_TO_PASS: ["example.deep.TrimTest#keepsAll(int)[1]", "example.MemoryTest#keepsAShortHistory"],
    });
    await expectExportToWork(installation, json.instance_id);
  });
});

test.for([
  {
    tool: "go",
    repository: sample.goBugRepository,
    fixed: {
      "agent/memory/pin.go": "package memory\n\nfunc Pinned() {}\n",
      "agent/memory/pin_test.go": 'package memory\n\nimport "testing"\n\nfunc TestPin(t *testing.T) { Pinned() }\n',
    },
    said: "undefined: Pinned",
  },
  {
    tool: "cargo",
    repository: sample.rustBugRepository,
    fixed: {
      "crates/memory/src/lib.rs": `${sample.rustSource(sample.RUST_FIX)}pub fn pinned() {}\n`,
      "crates/memory/tests/trim.rs": "#[test]\nfn pin() {\n    memory::pinned();\n}\n",
    },
    said: "cannot find function `pinned`",
  },
  {
    tool: "mvn",
    repository: sample.javaBugRepository,
    fixed: {
      "memory/src/main/java/example/Pinned.java": "package example;\n\npublic class Pinned {}\n",
      "agent/src/test/java/example/PinTest.java":
        "package example;\n\nclass PinTest {\n  @org.junit.jupiter.api.Test\n  void pin() { new Pinned(); }\n}\n",
    },
    said: "cannot find symbol: class Pinned",
  },
])("with $tool, a test that compiles only with the fix is no reproduction", async (each, context) => {
  skipIfMissing(context, missingTool(each.tool));
  const { json } = await new Installation().reproduce(each.repository("new-name", { fixed: each.fixed }));
  expect(json, json.reason).toMatchObject({ state: "not_reproduced", reason: expect.stringContaining(each.said) });
  expect(json.reason).toContain("a compile error that the issue doesn't describe");
});
