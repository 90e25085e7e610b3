import { expect, it } from "vitest";
import { rankTests } from "./related-tests";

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
