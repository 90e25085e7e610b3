import { expect, it } from "vitest";
import { FAKE_KEYS, instanceFolder, SAMPLE_PATCH } from "../../../../e2e/support/instance-folder";
import { liveHarnessBench } from "./live-harness-bench";
import { readItem } from "./records";

const SECRET = FAKE_KEYS.GATEWAY_PASS;

function read(options = {}, changes = {}) {
  const files = Object.entries({ ...instanceFolder({ ...options, folder: "" }), ...changes });
  const present = files.flatMap(([name, text]) => (text === null ? [] : { name, bytes: Buffer.from(text) }));
  return readItem("f", () => liveHarnessBench.read("", present));
}
const shown = (record, name) => record.files.find((file) => file.name === name).text;

it("reads the test, the claims and the logs", () => {
  const record = read();
  expect(record.lead).toMatchObject({ fix: { pull: 8 }, test: { path: "tests/agentsmith_fail2pass_7.py" } });
  expect(record.claims).toMatchObject({
    reproduced: true,
    facts: { Rounds: "2", Model: "gpt-4.1-mini", Cost: "$0.2500" },
  });
  expect(record.files.map(({ name }) => name)).toEqual(["env.dockerfile", "f2p.txt", "dockerbuild.txt", "run.log"]);
  expect(JSON.stringify(record)).not.toContain("/home/author");
});

it("lets the last round decide, and reports a summary that disagrees", () => {
  expect(read({ rounds: ["f2p", "p2p"], succeeded: true }).claims).toMatchObject({
    reproduced: false,
    facts: { Disagreement: "summary.json has f2p_succeeded true, but the last round in f2p.txt is p2p" },
  });
});

it("does without the optional files", () => {
  expect(read({}, { "f2p.txt": null, "run.log": null }).claims.reproduced).toBe(true);
  expect(read({}, { "summary.json": null, "f2p.txt": null, "agentsmith_stat.json": "{" }).claims).toMatchObject({
    reproduced: null,
    facts: {
      "Test path": expect.stringContaining("Assumed"),
      "Not read": expect.stringContaining("agentsmith_stat.json"),
    },
  });
});

it("reads files saved on Windows alike", () => {
  const saved = Object.entries(instanceFolder({ folder: "" })).map(([name, text]) => ({
    name: name.toUpperCase(),
    bytes: Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  }));
  expect(readItem("f", () => liveHarnessBench.read("", saved))).toEqual(read());
});

it.each(["../a.py", "/etc/a.py", "C:\\a.py", ".GIT/hooks/a.py"])("rejects the test path %s", (path) => {
  expect(read({ test: { path, content: "a" } }).reason).toContain("summary.json: test_relpath: must be a path inside");
});

it.each([
  [{ "issue_7.json": null }, "has no issue_<number>.json"],
  [{ "issue_7.json": "{\n\noops" }, "issue_7.json: line 3: not valid JSON"],
  [{ "issue_9.json": "{}" }, "holds both issue_7.json and issue_9.json"],
])("rejects %j", (changes, cause) => {
  expect(read({}, changes).reason).toContain(cause);
});

it("redacts an injected value of any name wherever it recurs", () => {
  const record = read({
    injected: { ANYTHING: SECRET },
    body: `I used ${SECRET}`,
    patch: SAMPLE_PATCH.replace("= 1", SECRET),
    test: { path: "t.py", content: `use("${SECRET}")` },
  });
  expect(record.lead.test.content).toBe('use("[REDACTED]")');
  expect(JSON.stringify(record)).not.toContain(SECRET);
});

it.each([
  `# --- AgentSmith inject .env ---\nENV A ${SECRET}\n# --- end inject ---`,
  `# --- AgentSmith inject .env ---\nENV A=1 \\\n  B='${SECRET}'\n# --- end inject ---`,
  `12:00 | # --- AgentSmith inject .env ---\n12:00 | ENV A="${SECRET}`,
  `# --- AgentSmith inject .env ---\nENV BASE_URL=https://a.example/${SECRET}x9/v1\n# --- end inject ---\n${SECRET}x9`,
  JSON.stringify(`# --- AgentSmith inject .env ---\nENV A="${SECRET}"\n# --- end inject ---`),
])("finds a key that only the log has (%#)", (log) => {
  expect(shown(read({ injected: {} }, { "run.log": log }), "run.log")).not.toContain(SECRET);
});

it("hides short and plain values in the block, and leaves the test and patch whole", () => {
  const test = { path: "t.py", content: 'call("gpt-4.1-mini", "test-key", "anthropic", 1)\n' };
  const injected = { A_KEY: "1", B_KEY: "test-key", VENDOR: "anthropic", MODEL: "gpt-4.1-mini" };
  const record = read({ injected, test });
  expect(record.lead).toMatchObject({ test, fix: { patch: SAMPLE_PATCH } });
  expect(shown(record, "f2p.txt")).toContain("epoch=1 f2p_round=1");
  for (const name of ["env.dockerfile", "run.log"]) {
    expect(shown(record, name)).toContain(
      'ENV A_KEY="[REDACTED]"\nENV B_KEY="[REDACTED]"\nENV VENDOR="[REDACTED]"\nENV MODEL="gpt-4.1-mini"',
    );
  }
});
