import { temporaryFolder } from "./cli";
import { writeFiles } from "./repositories";

export const patchTo = (path: string, line = "  const input = parse(call.arguments);") =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-  const input = JSON.parse(call.arguments);\n+${line}\n`;

export interface IssueOptions {
  number: number;
  title?: string;
  body?: string;
  repo?: string;
  pull?: number;
  base?: string;
  patch?: string;
}

/** An issue as AgentBug-Smith writes it, with its judge's "yes". */
export function smithIssue({
  number,
  title = `Tool call ${number} crashes the loop`,
  body = "It throws.",
  repo = "acme/agent",
  ...fix
}: IssueOptions) {
  const { pull = number + 1000, base = "a".repeat(40), patch = patchTo("src/tools.js") } = fix;
  return {
    number,
    title,
    body,
    url: `https://github.com/${repo}/issues/${number}`,
    labels: ["bug"],
    linked_prs: [{ number: pull, merged: true, base_sha: base, head_sha: "b".repeat(40), patch }],
    ai_judgment: { is_agent_issue: true, response: "Yes" },
  };
}

/** A folder of such issues, which are imported in the order given. */
export function issueFolder(...issues: IssueOptions[]): string {
  const folder = temporaryFolder();
  const files = issues.map((issue, index) => [`issue_${1000 + index}.json`, JSON.stringify(smithIssue(issue))]);
  writeFiles(folder, Object.fromEntries(files));
  return folder;
}

export const numbered = (count: number): IssueOptions[] =>
  Array.from({ length: count }, (_, index) => ({ number: index + 1 }));
