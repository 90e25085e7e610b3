import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { BugRequest, Component } from "../../engine/task";

interface StarterBug {
  slug: string;
  package: string;
  buggy: string;
  fixed: string;
  with: string[];
  repo: string;
  issue: number | null;
  pull: number;
  fixCommit: string;
  component: Component;
  /** Text that the failing test's error holds before the fix. */
  failure: string;
  /** The fix among all that differs between the releases, as headers of `diff -U1`. */
  hunks: Record<string, string[]>;
}

/**
 * Ordered quickest first by measured cold install time (about 3 s to 18 s with an empty npm cache).
 * Each slug is also a folder beside this file, with the bug's `issue.md` and `<slug>.test.mjs`.
 */
export const STARTER_BUGS: readonly StarterBug[] = [
  {
    slug: "ai-prune-messages",
    package: "ai",
    buggy: "5.0.101",
    fixed: "5.0.102",
    with: ["zod@4.1.13"],
    repo: "vercel/ai",
    issue: 10445,
    pull: 10604,
    fixCommit: "83b2c4b15d16444bc4031b43c4336e580b05ab88",
    component: "memory",
    failure: "tool calls left after pruning: paris, rome, lima",
    hunks: { "dist/index.mjs": ["@@ -8097,3 +8097,3 @@"] },
  },
  {
    slug: "ai-abort-during-tool",
    package: "ai",
    buggy: "5.0.20",
    fixed: "5.0.21",
    with: ["zod@4.0.17"],
    repo: "vercel/ai",
    issue: 8107,
    pull: 8197,
    fixCommit: "581abeaff218d533461175339987cdcefd0e728f",
    component: "orchestration",
    failure: "onAbort was called 0 times",
    hunks: { "dist/index.mjs": ["@@ -3983,26 +3983,2 @@", "@@ -4645,19 +4621,36 @@"] },
  },
  {
    slug: "langgraph-command-defaults",
    package: "@langchain/langgraph",
    buggy: "1.3.3",
    fixed: "1.3.4",
    with: ["@langchain/core@1.1.48", "zod@4.4.3"],
    repo: "langchain-ai/langgraphjs",
    issue: 2031,
    pull: 2035,
    fixCommit: "7c3a98b23af29fee0d9f064942abb71044ed0e51",
    component: "orchestration",
    failure: "total is 0 after resuming",
    hunks: { "dist/graph/state.js": ["@@ -542,3 +542,7 @@"] },
  },
  {
    slug: "mcp-error-output-schema",
    package: "@modelcontextprotocol/sdk",
    buggy: "1.13.1",
    fixed: "1.13.2",
    with: ["zod@3.25.67"],
    repo: "modelcontextprotocol/typescript-sdk",
    issue: 654,
    pull: 655,
    fixCommit: "c40193933a43b61d40e616b7ab513e87b3d978de",
    component: "tools",
    failure: "Tool get_stock has an output schema but no structured content was provided",
    hunks: { "dist/esm/server/mcp.js": ["@@ -115,3 +115,3 @@"] },
  },
  {
    slug: "oai-invalid-json-args",
    package: "@openai/agents-core",
    buggy: "0.4.0",
    fixed: "0.4.1",
    with: ["zod@4.3.5"],
    repo: "openai/openai-agents-js",
    issue: 723,
    pull: 887,
    fixCommit: "6cc01beef8c20f57732c0e23e7c4cfecc5a67db2",
    component: "tools",
    failure: "Failed to run function tools: SyntaxError: Unterminated string in JSON",
    hunks: {
      "dist/runner/toolExecution.mjs": ["@@ -50,4 +50,8 @@", "@@ -64,12 +68,18 @@", "@@ -81,2 +91,11 @@"],
    },
  },
  {
    slug: "oai-stream-args-prefix",
    package: "@openai/agents-openai",
    buggy: "0.3.3",
    fixed: "0.3.4",
    with: ["zod@3.25.76"],
    repo: "openai/openai-agents-js",
    issue: null,
    pull: 712,
    fixCommit: "d552b503a6a21ecbcfab5f9691d2f8069b536915",
    component: "providers",
    failure: "SyntaxError: Unexpected non-whitespace character after JSON at position 2",
    hunks: { "dist/openaiChatCompletionsStreaming.mjs": ["@@ -109,2 +109,8 @@"] },
  },
  {
    slug: "oai-tool-end-on-throw",
    package: "@openai/agents-core",
    buggy: "0.3.4",
    fixed: "0.3.5",
    with: ["zod@3.25.76"],
    repo: "openai/openai-agents-js",
    issue: 753,
    pull: 754,
    fixCommit: "dccc9b3cb441347452878c541d71856a32c3e595",
    component: "observability",
    failure: "agent_tool_end fired 0 times",
    hunks: { "dist/runImplementation.mjs": ["@@ -906,2 +906,10 @@"] },
  },
  {
    slug: "oai-session-duplicate-call",
    package: "@openai/agents-core",
    buggy: "0.3.4",
    fixed: "0.3.5",
    with: ["zod@3.25.76"],
    repo: "openai/openai-agents-js",
    issue: 701,
    pull: 702,
    fixCommit: "378d421ce8b75f25801c811ff5c2986789a7fd01",
    component: "memory",
    failure: "user, function_call, function_call, function_call_result, assistant",
    hunks: {
      "dist/run.mjs": [
        "@@ -357,2 +357,3 @@",
        "@@ -372,11 +373,19 @@",
        "@@ -384,4 +393,10 @@",
        "@@ -395,3 +410,4 @@",
        "@@ -528,2 +544,3 @@",
        "@@ -545,11 +562,19 @@",
        "@@ -557,4 +582,10 @@",
        "@@ -569,3 +600,4 @@",
      ],
    },
  },
];

/** A starter bug goes through the same pipeline as any other. Only its issue and test are bundled. */
export function starterRequest(bug: StarterBug, packageRoot: string): BugRequest {
  const read = (name: string): string =>
    readFileSync(join(packageRoot, "server", "reproduce", "starter", bug.slug, name), "utf8");
  const testName = `${bug.slug}.test.mjs`;
  return {
    source: { kind: "npm", package: bug.package, buggy: bug.buggy, fixed: bug.fixed, with: bug.with },
    issue: read("issue.md"),
    test: { name: testName, content: read(testName) },
    hardened: true,
    failure: bug.failure,
    only: [],
    hunks: bug.hunks,
    pull: bug.pull,
    fix_commit: bug.fixCommit,
    issue_url: `https://github.com/${bug.repo}/${bug.issue ? `issues/${bug.issue}` : `pull/${bug.pull}`}`,
    component: bug.component,
  };
}

export function findStarter(candidateId: string): StarterBug | undefined {
  return STARTER_BUGS.find((bug) => bug.slug === candidateId);
}
