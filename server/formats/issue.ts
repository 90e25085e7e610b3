import { z } from "zod";
import { parseInput, Refusal } from "../domain/errors";
import { clip, squeezeSpaces } from "../domain/text";
import { parseJson } from "./json";

export interface Issue {
  title: string;
  body: string;
  url: string | null;
  /** The merged pull request that the issue links to, where it says so. */
  pull: number | null;
}

const webUrl = z
  .url({ protocol: /^https?$/ })
  .optional()
  .catch(undefined);

const issueJsonSchema = z.object({
  title: z.string({ error: "the issue's JSON has no title" }),
  body: z.string().nullish(),
  html_url: webUrl,
  url: webUrl,
  linked_prs: z.array(z.object({ number: z.int().positive(), merged: z.boolean().optional() })).catch([]),
});

function fromJson(text: string): Issue {
  const issue = parseInput(issueJsonSchema, parseJson(text));
  const merged = issue.linked_prs.filter((pull) => pull.merged !== false);
  return {
    title: issue.title,
    body: issue.body ?? "",
    url: issue.html_url ?? issue.url ?? null,
    pull: merged[0]?.number ?? null,
  };
}

function fromMarkdown(text: string): Issue {
  const lines = text.replace(/^---\n[\s\S]*?\n---\n/, "").split("\n");
  let inCode = false;
  for (const [index, line] of lines.entries()) {
    if (/^\s*(```|~~~)/.test(line)) inCode = !inCode;
    if (inCode || line.trim() === "") continue;
    const hashed = /^ {0,3}#{1,6}(?:[ \t]|(?=\p{L}))(.*)$/u.exec(line)?.[1];
    const underlined = /^(=+|-{3,})\s*$/.test(lines[index + 1] ?? "");
    if (hashed === undefined && !underlined) continue;
    const body = [...lines.slice(0, index), ...lines.slice(index + (hashed === undefined ? 2 : 1))].join("\n");
    return { title: hashed?.trimEnd().replace(/ #+$/, "") ?? line, body, url: null, pull: null };
  }
  throw new Refusal("bad_input", 'it has no title. Start it with a heading, such as "# Tool results are lost"');
}

/** An issue from Markdown with the title as its first heading, or from JSON as GitHub and AgentBug-Smith write it. */
export function parseIssue(text: string): Issue {
  const unixText = (raw: string): string => raw.replace(/\r\n?/g, "\n");
  try {
    const trimmed = unixText(text).trim();
    const issue = trimmed.startsWith("{") ? fromJson(trimmed) : fromMarkdown(`${trimmed}\n`);
    const title = clip(squeezeSpaces(issue.title), 300);
    if (title === "") throw new Refusal("bad_input", "its title is empty");
    return { ...issue, title, body: unixText(issue.body).trim() };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal("bad_input", `The issue can't be read: ${error.message}.`) : error;
  }
}
