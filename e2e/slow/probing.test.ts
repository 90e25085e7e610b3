import { expect, test } from "vitest";
import { getFairness } from "../../server/review/fairness/read";
import { Installation } from "../integration/installation";
import { goBugRepository, javaBugRepository, rustBugRepository } from "../support/compiled-repositories";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { commit, git, pythonBugRepository, temporaryFile } from "../support/repositories";

// Each fix brings a function that a test calls, and whose bound no test tries.
const CASES = [
  {
    language: "go",
    repository: goBugRepository,
    source: ["agent/memory/memory.go", "func IsLong(n int) bool { return n > 9 }\n"],
    tests: ["agent/memory/memory_test.go", "func TestLong(t *testing.T) { if !IsLong(50) { t.Fatal() } }\n"],
    name: "IsLong",
    error: "undefined: IsLong",
  },
  {
    language: "rust",
    repository: rustBugRepository,
    source: ["crates/memory/src/lib.rs", "pub fn is_long(n: usize) -> bool { n > 9 }\n"],
    tests: ["crates/memory/tests/trim.rs", "#[test]\nfn long() { assert!(memory::is_long(50)); }\n"],
    name: "is_long",
    error: "cannot find function `is_long` in crate `memory`",
  },
  {
    language: "java",
    repository: javaBugRepository,
    source: ["memory/src/main/java/example/Memory.java", "  public static boolean isLong(int n) { return n > 9; }\n"],
    tests: [
      "agent/src/test/java/example/MemoryTest.java",
      "  @Test void tellsLong() { assertEquals(true, Memory.isLong(50)); }\n",
    ],
    name: "isLong",
    error: "cannot find symbol: method isLong(int)",
  },
  {
    language: "python",
    repository: pythonBugRepository,
    source: ["src/harness/memory.py", "def is_long(n):\n    return n > 9\n"],
    tests: [
      "tests/test_memory.py",
      "def test_long():\n    from harness import memory\n    assert memory.is_long(50)\n",
    ],
    name: "is_long",
    error: "AttributeError: module 'harness.memory' has no attribute 'is_long'",
  },
] as const;

test.for(CASES)(
  "in $language, an untried bound is weak, and a test needs the new name that the statement gives",
  async (each, context) => {
    skipIfMissing(context, missingEngine(each.language));
    const bug = each.repository(each.language);
    const withMore = ([path, more]: readonly [string, string]) => {
      const text = `${git(bug.path, "show", `HEAD:${path}`).trimEnd()}\n`;
      return [path, each.language === "java" ? text.replace(/\}\n$/, `${more}}\n`) : text + more];
    };
    const fix = commit(
      bug.path,
      "Tell a long history (#8)",
      Object.fromEntries([each.source, each.tests].map(withMore)),
    );
    const app = new Installation(WITH_ENGINE);
    const issueFile = temporaryFile(
      "issue.md",
      `# No way to tell a long history\n\nThe function \`${each.name}\` is missing:\n\n    ${each.error}\n`,
    );
    const { json: verified } = await app.reproduce({ ...bug, fix, issueFile });
    expect(verified.state, verified.reason).toBe("verified");

    const { json } = await app.run("probe", verified.instance_id);
    expect(json.strict).toEqual([]);
    expect(json.weak.map(({ change }) => change)).toEqual(["In `n > 9`, `>` becomes `>=`.", "`9` becomes `10`."]);
    const probe = getFairness(app.open().context, verified.instance_id).probe;
    expect(probe.needs).toMatchObject([{ kind: "function", parts: [each.name] }]);
  },
);
