import { commit, type Files, newRepository, temporaryFile } from "../repositories";

const ISSUE = "# The agent gives up at a rate limit\n\nIt should ask again, but it answers `gave up`.\n";

const nodeAgent = (attempts: number): string => `export async function ask(url) {
  const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
  for (let attempt = 0; attempt < ${attempts}; attempt++) {
    const response = await fetch(url + "/chat/completions", { method: "POST", headers, body: "{}" });
    const reply = await response.json();
    if (response.ok) return reply.choices[0].message.content;
  }
  return "gave up";
}
`;

const NODE_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { ask } from "../src/agent.js";
import { scriptedModel } from "./bugsmith_model.mjs";

test("asks again", async () => {
  const model = await scriptedModel([{ status: 429 }, "Hello"]);
  assert.equal(await ask(model.url), "Hello");
  assert.equal(model.requests[0].headers.authorization, "Bearer sk-dummy");
});
`;

const pythonAgent = (attempts: number): string => `import json, os, urllib.error, urllib.request


def ask(url):
    request = urllib.request.Request(url + "/v1/messages", b"{}", {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
    for _ in range(${attempts}):
        try:
            return json.load(urllib.request.urlopen(request))["content"][0]["text"]
        except urllib.error.HTTPError:
            pass
    return "gave up"
`;

const PYTHON_TEST = `from bugsmith_model import ScriptedModel
from harness import ask


def test_asks_again():
    with ScriptedModel([{"status": 429}, "Hello"]) as model:
        assert ask(model.url) == "Hello"
    assert model.requests[0]["headers"]["x-api-key"] == "sk-dummy"
`;

// Each would let the buggy agent pass, by leaving out the script's first turn.
const impostors = {
  node: (source: string): Files => ({
    "test/bugsmith_model.mjs": source.replace("script.map(", "script.slice(1).map("),
  }),
  python(source: string): Files {
    const changed = source.replace("for turn in turns]", "for turn in turns[1:]]");
    return { "bugsmith_model.py": changed, "bugsmith_model/__init__.py": changed, "tests/bugsmith_model.py": changed };
  },
};

/** A bug that only a model's replies show. Node's test is given by the curator, and Python's is the fix's own. */
export function rateLimitBug(language: "node" | "python", name: string) {
  const isNode = language === "node";
  const agent = (attempts: number): Files =>
    isNode ? { "src/agent.js": nodeAgent(attempts) } : { "src/harness/__init__.py": pythonAgent(attempts) };
  const manifest: Files = isNode
    ? { "package.json": '{ "name": "harness", "version": "1.0.0", "type": "module" }\n' }
    : { "pyproject.toml": '[project]\nname = "harness"\nversion = "1.0.0"\n' };
  const path = newRepository(name, { ...manifest, ...agent(1) });
  return {
    path,
    fix: commit(path, "Ask again (#7)", { ...agent(2), ...(!isNode && { "tests/test_agent.py": PYTHON_TEST }) }),
    issueFile: temporaryFile("issue.md", ISSUE),
    options: ["--failure", "gave up", ...(isNode ? ["--test", temporaryFile("agent.test.js", NODE_TEST)] : [])],
    impostors: impostors[language],
  };
}
