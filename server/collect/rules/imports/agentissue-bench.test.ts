import { expect, it } from "vitest";
import { SAMPLE_PATCH } from "../../../../e2e/support/instance-folder";
import { agentIssueBench } from "./agentissue-bench";
import { readItem } from "./records";

const LINK = { "commit_link.txt": "https://github.com/acme/agent/commit/067A87c\r\n" };

function read(folder, files) {
  const given = Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) }));
  return readItem("f", () => agentIssueBench.read(folder, given));
}

it.each(["agent_7", "my-agent-7", "evo.agent_7"])("reads the folder %s, whose link is the buggy commit", (folder) => {
  expect(read(folder, { ...LINK, "8.patch": SAMPLE_PATCH, "reproduce.py": "run()" })).toMatchObject({
    lead: {
      repo: "acme/agent",
      issues: [{ number: 7, title: null }],
      fix: { pull: 8, base_commit: "067a87c", commit: null, patch: SAMPLE_PATCH, notes: [] },
    },
    files: [{ name: "reproduce.py", text: "run()" }],
  });
});

it("takes the issue from metadata.json", () => {
  const metadata = {
    issue_github_url: "https://github.com/acme/agent/issues/5",
    title: "Stuck",
    description: "a\r\nb",
  };
  const record = read("", { ...LINK, "8.patch": SAMPLE_PATCH, "metadata.json": JSON.stringify(metadata) });
  expect(record.lead.issues).toMatchObject([{ number: 5, title: "Stuck", body: "a\nb" }]);
});

it("notes mixed line ends, which can't be repaired safely", () => {
  const patch = SAMPLE_PATCH.replace("\n@@", "\r\n@@");
  expect(read("agent_7", { ...LINK, "8.patch": patch }).lead.fix.notes).toEqual([
    expect.stringContaining("mixed line ends"),
  ]);
});

it("notes a series of commits, and a patch named after the issue", () => {
  const mail = `From ${"a".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: Fix\n\n---\n${SAMPLE_PATCH}\n`;
  expect(read("agent_7", { ...LINK, "7.patch": mail + mail }).lead.fix).toMatchObject({
    paths: ["agent/loop.py"],
    notes: ["The patch is a series of 2 commits.", expect.stringContaining("both given as 7")],
  });
});

it.each([
  [{ "8.patch": SAMPLE_PATCH }, "no commit_link.txt"],
  [{ ...LINK, "8.patch": SAMPLE_PATCH.replaceAll("\n", "\r") }, "CR alone"],
  [LINK, "no <pull request>.patch"],
  [{ ...LINK, "8.patch": "" }, "8.patch is empty"],
  [
    { "commit_link.txt": "https://github.com/acme/agent/commit/main", "8.patch": SAMPLE_PATCH },
    "must hold one address",
  ],
])("rejects a folder that is not whole (%#)", (files, cause) => {
  expect(read("agent_7", files).reason).toContain(cause);
});
