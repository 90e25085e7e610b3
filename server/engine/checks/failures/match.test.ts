import { describe, expect, it } from "vitest";
import { matchFailure } from "./match";

const match = (message, issue, { expectedFailure = null, output = "", whileLoading = false } = {}) =>
  matchFailure({ message, output, whileLoading }, { issue, expectedFailure });
const VAGUE = "Tool results are lost";
const NO_YAML = "ModuleNotFoundError: No module named 'yaml'";

describe("a test that could not run as written", () => {
  it.each([
    [NO_YAML, "an import error"],
    ["ImportError: cannot import name 'retry' from 'agent'", "an import error"],
    ["AttributeError: module 'agent' has no attribute 'retry'", "an import error"],
    ["Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /testbed/a.mjs", "an import error"],
    ["SyntaxError: The requested module './a.js' does not provide an export named 'retry'", "an import error"],
    [`RuntimeError: the plugin did not load\n${NO_YAML}`, "an import error"],
    ["SyntaxError: invalid syntax", "a syntax error"],
    ["IndentationError: unexpected indent", "a syntax error"],
  ])("is no reproduction: %j", (message, kind) => {
    expect(match(message, VAGUE)).toMatchObject({
      verdict: "mismatch",
      reason: expect.stringContaining(`${kind} that the issue doesn't describe`),
    });
  });

  it("is no reproduction when the runner isn't installed", () => {
    expect(match("/env/bin/python: No module named pytest", VAGUE, { whileLoading: true }).verdict).toBe("mismatch");
  });

  it.each([
    ["another missing module", NO_YAML, "ModuleNotFoundError: No module named 'toml'"],
    ["the module only in sample code", NO_YAML, "import yaml\nImportError: cannot import name 'retry' from 'agent'"],
    ["the name only inside a word", "ModuleNotFoundError: No module named 'ai'", "It fails with an ImportError"],
    ["the module but no import error", NO_YAML, "yaml files are misread"],
    [
      "a SyntaxError from JSON.parse",
      "SyntaxError: missing ) after argument list",
      "SyntaxError on bad arguments\nSyntaxError: Unexpected end of JSON input",
    ],
  ])("is no reproduction when the issue has %s", (_, message, issue) => {
    expect(match(message, issue).verdict).toBe("mismatch");
  });

  it.each([
    [NO_YAML, `Starting fails:\n${NO_YAML}`],
    [NO_YAML, "There is an import error unless yaml is installed"],
    ["Error: Cannot find module '/testbed/lib/retry.js'", "Error: Cannot find module '/app/lib/retry.js'"],
    ["SyntaxError: invalid syntax", "loop.py has a syntax error on Python 3.11"],
    ["KeyError: 'HOME'", "Importing agent raises KeyError"],
  ])("reproduces %j when the issue says %j", (message, issue) => {
    expect(match(message, issue, { whileLoading: true }).verdict).toBe("matched");
  });

  it("isn't rescued by the expected text", () => {
    expect(match(NO_YAML, VAGUE, { expectedFailure: "yaml" }).verdict).toBe("mismatch");
  });
});

describe("ordinary misbehaviour", () => {
  it.each([
    "SyntaxError: Unexpected end of JSON input",
    "SyntaxError: Unexpected token 'a', \"a\" is not valid JSON",
    "SyntaxError: Invalid regular expression: /(/: Unterminated group",
    "AssertionError: expected no 'Cannot find module' in the reply",
  ])("is left to the curator when the issue is silent: %j", (message) => {
    expect(match(message, VAGUE).verdict).toBe("unclear");
  });

  it("matches a message that the issue quotes, however it is wrapped", () => {
    expect(match("Error: tool call has no result", "I get: tool call\n  has no result")).toMatchObject({
      verdict: "matched",
      excerpt: "tool call has no result",
    });
  });

  it("doesn't take a short message for a quote", () => {
    expect(match("Error: failed", "The run failed").verdict).toBe("unclear");
  });

  it.each([
    ["KeyError: 'id'", "unclear"],
    ["TypeError: bad operand", "mismatch"],
    ["AssertionError: assert 1 == 2", "unclear"],
  ])("takes %j for %s when the issue reports a KeyError", (message, verdict) => {
    expect(match(message, "It raises KeyError").verdict).toBe(verdict);
  });
});

describe("an error of the type that the issue quotes", () => {
  const issue = `It ends with \`TypeError: Cannot read properties of null (reading 'length')\`, or with
KeyError: 'id'
ToolError: Tool weather has an output schema but gave no structured content`;

  it.each([
    ["KeyError: 'id'", "matched"],
    ["KeyError: 'name'", "unclear"],
    ["ToolError: Tool stocks has an output schema but gave no structured content", "unclear"],
    ["ToolError: Tool weather timed out", "mismatch"],
    ["TypeError: Cannot read properties of undefined (reading 'max')", "mismatch"],
  ])("takes %j for %s", (message, verdict) => {
    expect(match(message, issue).verdict).toBe(verdict);
  });
});

describe("the expected failure", () => {
  const expectedFailure = "called 0 times";

  it("is found in the message or the output", () => {
    expect(match("AssertionError: called 0 times", VAGUE, { expectedFailure }).verdict).toBe("matched");
    expect(match("AssertionError: no", VAGUE, { expectedFailure, output: "called\n 0 times" }).verdict).toBe("matched");
  });

  it("overrules the issue, both ways", () => {
    expect(match("KeyError: 'id'", "KeyError", { expectedFailure }).verdict).toBe("mismatch");
    expect(match("TypeError: called 0 times", "KeyError", { expectedFailure }).verdict).toBe("matched");
  });
});

describe("a test that calls something which isn't there yet", () => {
  const goldPatch =
    "--- a/memory.py\n+++ b/memory.py\n@@ -1,2 +1,3 @@\n class Memory:\n-    size = limit\n+    size = limit + 1\n+    def compact(self):\n--- /dev/null\n+++ b/docs/NOTES.txt\n@@ -0,0 +1 @@\n+Notes\n";
  const verdictOn = (message, issue = VAGUE, expectedFailure = null) =>
    matchFailure({ message, output: "", whileLoading: false }, { issue, expectedFailure, goldPatch }).verdict;
  const NO_METHOD = "AttributeError: 'Memory' object has no attribute 'compact'";

  it.each([
    NO_METHOD,
    "TypeError: trim() got an unexpected keyword argument 'compact'",
    "NameError: name 'compact' is not defined",
    "TypeError: memory.compact is not a function",
    "Error: ENOENT: no such file or directory, open '/testbed/docs/NOTES.txt'",
    "FileNotFoundError: [Errno 2] No such file or directory: 'NOTES.txt'",
  ])("is no reproduction when only the fix has the name: %j", (message) => {
    expect(verdictOn(message)).toBe("mismatch");
  });

  it("may be one when the issue mentions the name, the curator expects it, or the buggy code has it", () => {
    expect(verdictOn(NO_METHOD, "Calling compact() crashes")).toBe("unclear");
    expect(verdictOn(NO_METHOD, VAGUE, "no attribute 'compact'")).toBe("matched");
    expect(verdictOn("AttributeError: 'NoneType' object has no attribute 'limit'")).toBe("unclear");
  });
});
