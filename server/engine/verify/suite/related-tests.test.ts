import { expect, it } from "vitest";
import { changesInlineTests } from "../../languages/rust/inline-tests";
import { rankTests, suiteFiles } from "./related-tests";

it("ranks a package's tests by name and import, and leaves out those that need services", async () => {
  const files = {
    "core/pyproject.toml": "",
    "core/tests/test_other.py": "import json  # memory",
    "core/tests/test_agent.py": "from harness.memory import trim",
    "core/tests/test_memory.py": "from harness import memory",
    "core/tests/integration/test_memory.py": "from harness import memory",
    "core/tests/memory.test.js": "",
    "plugin/pyproject.toml": "",
    "plugin/tests/test_memory.py": "from harness import memory",
  };
  const project = { paths: Object.keys(files), read: async (path) => files[path] };
  expect(await rankTests(project, "core/tests/test_new.py", ["core/harness/memory/__init__.py"])).toEqual([
    { path: "core/tests/test_memory.py", score: 3 },
    { path: "core/tests/test_agent.py", score: 1 },
    { path: "core/tests/test_other.py", score: 0 },
  ]);
});

it("takes no file of the gold patch for a test, whatever its name", async () => {
  const project = { paths: ["pkg/models/test.py", "tests/test_a.py"], read: async () => "" };
  const ranked = await rankTests(project, "pkg/models/test.py", ["pkg/models/test.py"]);
  expect(ranked.map(({ path }) => path)).toEqual(["tests/test_a.py"]);
});

function suiteOf(language, files, own, changed, recipe = {}) {
  const project = { paths: Object.keys(files), read: async (path) => files[path] };
  const content = { recipe: { toolchain: { language }, ...recipe }, test_files: [own], test_patch_paths: [own] };
  return suiteFiles(project, content, changed);
}

it("takes every other test of the changed packages for the suite, the nearest first and services last", async () => {
  const files = {
    "core/pyproject.toml": "",
    "core/tests/integration/test_memory.py": "from harness import memory",
    "core/tests/test_agent.py": "",
    "core/tests/test_fix.py": "",
    "core/tests/test_memory.py": "from harness import memory",
    "core/tests/helpers.py": "",
    "core/vendor/other/test_other.py": "",
    "plugin/pyproject.toml": "",
    "plugin/tests/test_plugin.py": "",
    "untouched/pyproject.toml": "",
    "untouched/tests/test_untouched.py": "",
  };
  const changed = ["core/harness/memory.py", "plugin/hooks.py"];
  expect(await suiteOf("python", files, "core/tests/test_fix.py", changed)).toEqual([
    "core/tests/test_memory.py",
    "core/tests/test_agent.py",
    "plugin/tests/test_plugin.py",
    "core/tests/integration/test_memory.py",
  ]);
});

it("takes Rust's unit tests, which lie in source files, for the suite", async () => {
  const files = { "Cargo.toml": "", "src/lib.rs": "mod a;", "src/a.rs": "  #[test]\n  fn a() {}", "tests/b.rs": "" };
  expect(await suiteOf("rust", files, "tests/fix.rs", ["src/a.rs"])).toEqual(["src/a.rs", "tests/b.rs"]);
});

it("tells a change to a Rust file's code from one to its tests", () => {
  const source = "fn one() -> u8 { 1 }\n\n#[test]\nfn is_one() { assert_eq!(one(), 1) }\n";
  const changing = (line) => ({ body: `@@ -${line} +${line} @@\n-old\n+new\n` });
  expect([1, 4].map((line) => changesInlineTests(changing(line), source))).toEqual([false, true]);
});
