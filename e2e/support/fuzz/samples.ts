// Small, but shaped like what real tools write.
const json = (value: unknown): string => JSON.stringify(value, null, 1);
const jsonLines = (...values: unknown[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const COMMIT = "0123456789abcdef0123456789abcdef01234567";

export const PATCH = `diff --git a/src/loop.py b/src/loop.py
index 83db48f..bf269f4 100644
--- a/src/loop.py
+++ b/src/loop.py
@@ -1,3 +1,4 @@ class Loop:
 def may_continue(turn, limit):
-    return turn <= limit
+    api_key = "sk-abcdefghijklmnopqrstuvwx"
+    return turn < limit
 # end
\\ No newline at end of file
diff --git "a/caf\\303\\251.js" "b/new name.js"
similarity index 90%
rename from "caf\\303\\251.js"
rename to new name.js
diff --git a/tests/test_loop.py b/tests/test_loop.py
new file mode 100644
--- /dev/null
+++ b/tests/test_loop.py
@@ -0,0 +1 @@
+assert not may_continue(3, 3)
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
`;

export const PATCHES = [
  PATCH,
  `Here is the fix:\r\n\`\`\`diff\r\n${PATCH.replaceAll("\n", "\r\n")}\`\`\`\r\n`,
  `From ${COMMIT} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Stop (#7)\n\n---\n${PATCH}-- \n2.39.0\n`,
  "--- loop.js\t2024-01-01\n+++ loop.js\t2024-01-02\n@@ -1 +1 @@\n-function run(a) { return a; }\n+const run = (a) => a.b;\n",
];

export const ISSUE = `# The loop takes one turn too many

<!-- Describe the bug -->
With \`limit=3\`, see https://github.com/acme/loop/issues/7 and [the fix](https://github.com/acme/loop/pull/8). Fixes #7, closes acme/loop#9.

\`\`\`python
Traceback (most recent call last):
  File "src/loop.py", line 2, in may_continue
AttributeError: 'Loop' object has no attribute 'turn'
Authorization: Bearer abcdefghijklmnopqrstuvwxyz012345 at https://user:password@example.test/
\`\`\`
`;

const issueRecord = {
  number: 7,
  title: "One turn too many",
  url: "https://github.com/acme/loop/issues/7",
  body: "It overruns.",
  labels: ["bug", { name: "agent" }],
  closed_at: "2024-05-20T12:00:00Z",
  ai_judgment: { is_agent_issue: true, response: "Yes" },
  linked_prs: [{ number: 8, merged: true, merged_at: "2024-05-20 12:00", base_sha: COMMIT, patch: PATCHES[3] }],
};
const row = {
  repo: "acme/loop",
  instance_id: "acme__loop-8",
  base_commit: COMMIT,
  patch: PATCHES[3],
  problem_statement: "One turn too many\nIt overruns.",
  created_at: 1716206400000,
  FAIL_TO_PASS: '["tests/test_loop.py::test_limit"]',
  PASS_TO_PASS: "['a', \"b\"]",
  issue_numbers: ["7"],
  test_cmds: ["pytest -rA"],
};
export const ISSUE_RECORD = json(issueRecord);
export const IMPORTS = [
  ISSUE_RECORD,
  jsonLines(row, row),
  json([row]),
  json({ repo: "acme/loop", issues: [issueRecord] }),
];

export const INSTANCE_FOLDER = {
  "issue_7.json": ISSUE_RECORD,
  "summary.json": json({ f2p_succeeded: true, test_relpath: "tests\\test_loop.py" }),
  "agentsmith_stat.json": json({
    session_start: "2024-05-20T12:00:00+02:00",
    usage_delta: { model: "m", cost: "0.5" },
  }),
  "agentsmith_fail2pass_7.py": "def test_limit():\n    assert False\n",
  "env.dockerfile":
    'FROM python:3.12\n# --- AgentSmith inject ---\nENV FORGE_API_KEY="abcdefghijklmnop" \\\n  MODEL=m\n# --- end inject ---\nRUN pip install .\n',
  "f2p.txt": "f2p_round=1 outcome=f2f\nf2p_round=2 outcome=f2p\n",
};

const prediction = { instance_id: "acme__loop-8", model_name_or_path: "mine", model_patch: PATCHES[3] };
const messages = [
  { role: "user", content: [{ type: "text", text: "Fix it" }] },
  { role: "assistant", content: "Done", tool_calls: [{ function: { name: "bash", arguments: '{"command": "ls"}' } }] },
];
export const TRAJECTORY = json({
  instance_id: "acme__loop-8",
  info: {
    model_stats: { instance_cost: 0.5, api_calls: 2 },
    config: { model: { model_name: "m" } },
    mini_version: "1.0",
  },
  messages,
});
export const PREDICTIONS = [
  jsonLines(prediction, {
    instance_id: "a__b-1",
    test_result: { git_patch: "" },
    metrics: { accumulated_cost: 1 },
    history: messages,
  }),
  json([prediction]),
  json({ "acme__loop-8": prediction }),
];

export const RESULTS = [
  'system,instance_id,resolved,cost,tokens\nAlpha,a__b-1,true,0.25,"1,200"\nAlpha,a__b-2,false,$1.50,900\nTotal,,1 of 2,1.75,\n',
  "instance_id;Alpha;Beta\na__b-1;✓;0\na__b-2;no;1\n",
  json({ total_instances: 2, resolved_ids: ["a__b-1"], unresolved_ids: ["a__b-2"], error_ids: [] }),
  jsonLines({ instance_id: "a__b-1", resolved: true, cost: 1 }, { instance_id: "a__b-2", resolved: false }),
];

export const LABEL_SHEETS = [
  'instance_id,reviewer,decision,note,date\na__b-1,ann,approve,"Fine, ""mostly""",2024-05-20\na__b-2,bo,no,,20/05/2024 12:00\n',
  "Repository\tIssue\tAnn (yes/no)\tBo (yes/no)\nacme/loop\t7.0\tyes\t✓\nhttps://github.com/acme/loop\t#8\t0\tNo.\n",
];

export const DOCKERFILE = `# syntax=docker/dockerfile:1
ARG BASE_IMAGE=docker.io/library/python:3.12-bookworm
FROM --platform=linux/amd64 \${BASE_IMAGE} AS build
ENV A="one two" B=three
COPY ["a b", "/testbed"]
COPY . /testbed
RUN --mount=type=cache,target=/root/.cache pip install \\
  # a comment
  -e .
RUN ["sh", "-c", "make"]
RUN <<-"EOF" bash
\techo done
EOF
`;

export const LOG = `\u001b[1mcollecting\u001b[0m 10%\r100%\r
\u001b]8;;https://example.test\u0007link\u001b]8;;\u0007
npm error code ENOTFOUND
E   ModuleNotFoundError: No module named 'loop'
    at run (/testbed/src/loop.js:2:11)
ERROR: Could not find a version that satisfies the requirement loop==1.0
TypeError: Cannot read properties of undefined (reading 'turn')
`;

export const TEST_FILE = `import { run } from "../src/loop.js";
from unittest.mock import patch
vi.mock("../src/loop.js", () => ({ may_continue: vi.fn() }));
@patch("src.loop.may_continue")
def test_limit(self):
    assert String(loop.run).includes('limit') and open("src/loop.py").read()
test("stops", () => expect(run(3)).toBe(false)); /* done */
`;

const part = (kind: string, file: string, text: string): string =>
  `@${kind} 1 ${file}\n${text.replace(/^(?=.)/gm, "|")}`;
export const REPORTS = {
  pytest: jsonLines(
    { id: "tests/a.py::test_a", file: "tests/a.py", status: "failed", message: "AssertionError: no", output: LOG },
    { id: null, file: "tests/b.py", status: "failed", output: LOG },
  ),
  go: part(
    "events",
    "a_test.go",
    `${jsonLines(
      { Action: "run", Test: "TestA/sub" },
      {
        Action: "output",
        Test: "TestA/sub",
        Output: "    a_test.go:9: \n \tError Trace:\ta\n \tError: \tno\npanic: x [recovered]\n",
      },
      { Action: "fail", Test: "TestA/sub" },
    )}./a.go:3:1: undefined: b\nFAIL\tloop\t0.01s\n`,
  ),
  cargo: part(
    "events",
    "tests/a.rs",
    `     Running tests/a.rs\n{ "type": "test", "event": "started", "name": "a" }
{ "type": "test", "name": "a", "event": "failed", "stdout": "thread 'a' panicked at 'no', tests/a.rs:3:5\\nnote: run with\\n" }
error[E0425]: cannot find b\n  --> src/lib.rs:1:1\n`,
  ),
  maven:
    part(
      "xml",
      "ATest.java",
      `<testsuite>\n<testcase name="a" classname="x.ATest"><error type="java.lang.Error" message="no"><![CDATA[Caused by: a.b.C: d]]></error></testcase>\n</testsuite>\n`,
    ) + part("errors", "BTest.java", "[ERROR] /testbed/B.java:[3,5] cannot find symbol\n  symbol:   class C\n"),
};

export const COMPLETION = '<think>Hm</think>```json\n{"ok": true, "why": "a \\"}\\""}\n``` See {this}.';

export const PROVIDER_ERROR = json({ error: { code: 429, message: "Slow down", details: [{ retryDelay: "3s" }] } });

export const AGENT_REQUEST = json({
  instructions: "Fix it.",
  input: [
    { role: "user", content: [{ type: "input_text", text: "A bug" }] },
    { type: "function_call", call_id: "1", name: "run", arguments: "{}" },
    { type: "function_call_output", call_id: "1", output: "Done" },
  ],
  tools: [{ type: "namespace", name: "shell", tools: [{ type: "custom", name: "run" }] }],
});

export const EVENT = JSON.stringify({
  type: "IssuesEvent",
  repo: { name: "acme/loop" },
  payload: { action: "closed", issue: { title: "An agent", body: "overruns" } },
});

export const SKILL = "---\nname: mine\ndescription: Read first\n---\n## One\nRead.\n```\n## Not one\n```\n";

const workflow = (setUp: string, command: string): Record<string, string> => ({
  ".github/workflows/ci.yml": `jobs:
  test:
    strategy:
      matrix:
        version: ["1.22", "20"]
    env: { CI: "true" }
    steps:
      - uses: actions/setup-${setUp}@v5
        with:
          ${setUp}-version: \${{ matrix.version }}
      - run: |
          cd . && ${command}
`,
});

/** Repositories, each with the test file last. */
export const PROJECTS = {
  python: {
    ...workflow("python", 'pip install -e ".[test]" && make test'),
    "pyproject.toml": `[project]
name = "loop"
requires-python = ">=3.9,<4"
dependencies = ["httpx[http2]>=0.27; python_version < '3.13'"]
[project.optional-dependencies]
test = ["pytest"]
[dependency-groups]
dev = ["ruff", { include-group = "dev" }]
[tool.poetry.dependencies]
python = "^3.9"
rich = { version = "~13.1", extras = ["a"] }
[tool.pytest.ini_options]
addopts = "--cov=loop -n auto"
`,
    "setup.py":
      'setup(name="loop", install_requires=["a>=1"], extras_require={"test": ["pytest"]}, python_requires=">=3.8")\n',
    "setup.cfg": "[options]\ninstall_requires =\n  a>=1\n[tool:pytest]\naddopts = -q\n",
    "requirements-dev.txt": "-r requirements-dev.txt\n-e .[test]\npytest==8.0 \\\n  --hash=sha256:00 # pinned\n",
    "tox.ini": "[testenv]\ndeps = pytest\nextras = test\ncommands = pytest {posargs}\n",
    Makefile:
      "PY ?= python\ntest: install\n\t$(PY) -m pytest tests\ninstall:\n\t@pip install -r requirements-dev.txt\n",
    "tests/test_loop.py":
      "import pytest, os.path as p\nfrom loop import (run)\n@pytest.mark.asyncio\nasync def test_a(): pass\n",
  },
  node: {
    ...workflow("node", "pnpm install && pnpm test"),
    "package.json": json({
      name: "loop",
      packageManager: "pnpm@9.1.0",
      engines: { node: ">=18" },
      workspaces: ["packages/*"],
      exports: { ".": { import: "./dist/index.js" }, "./*": "./dist/*.js" },
      scripts: { build: "tsc", test: "NODE_ENV=test vitest run --config vitest.config.ts" },
      devDependencies: { vitest: "^2.0.0" },
      jest: { setupFiles: ["./setup.ts"] },
    }),
    "pnpm-workspace.yaml": "packages:\n  - 'packages/**'\n  - '!**/test'\n",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
    ".nvmrc": "v20.11\n",
    "tsconfig.json": '{ // Paths\n"compilerOptions": { "outDir": "dist", "paths": { "loop": ["./src"] } } }',
    "vitest.config.ts": 'export default { test: { setupFiles: ["./setup.ts"], alias: { loop: "./src" } } };\n',
    "test/loop.test.ts":
      'import { test } from "vitest";\nimport { run } from "loop";\nconst a = require("../dist/a.js");\n',
  },
  go: {
    ...workflow("go", "go test -tags=unit,fast ./..."),
    "go.mod":
      "module a.test/loop\ngo 1.21\ntoolchain go1.23.4\nrequire (\n\ta.test/b v1.0.0 // indirect\n)\nreplace a.test/b => ../b\n",
    "loop/a_test.go": "//go:build unit && !windows\n\npackage loop\n",
  },
  rust: {
    ...workflow("rust", "cargo test --features a,b"),
    "Cargo.toml":
      '[package]\nname = "loop"\nedition = "2021"\nrust-version = "1.75"\n[features]\na = []\n[dev-dependencies]\nb = { version = "1" }\n[[test]]\nname = "a"\nrequired-features = ["a"]\n[workspace]\nmembers = ["crates/*"]\n',
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.80.0"\n',
    "tests/a.rs": '#![cfg(feature = "a")]\n#[test]\nfn a() {}\n',
  },
  java: {
    ...workflow("java", "mvn -B test"),
    "pom.xml": `<project>\n<artifactId>loop</artifactId>\n<properties><java.version>17</java.version><maven.compiler.release>\${java.version}</maven.compiler.release></properties>
<modules><module>core</module></modules>
<dependencies><dependency><groupId>a</groupId><artifactId>b</artifactId><scope>test</scope></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId></plugin></plugins></build>\n</project>\n`,
    "src/test/java/ATest.java": "package a;\nclass ATest {}\n",
  },
};
