import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { clip, lineAt, parseInput, parseJson, Refusal, squeezeSpaces, unixText } from "../base";

export interface Issue {
  title: string;
  body: string;
  url: string | null;
  /** The merged pull request that the issue links to, where it says so. */
  pull: number | null;
}

export const LONGEST_TITLE = 300;

const webUrl = z
  .url({ protocol: /^https?$/ })
  .optional()
  .catch(undefined);

const issueJsonSchema = z.object({
  title: z.string({ error: "the issue's JSON has no title" }),
  body: z.string().nullish(),
  html_url: webUrl,
  url: webUrl,
  linked_prs: z
    .array(z.object({ number: z.coerce.number().int().positive(), merged: z.boolean().optional() }))
    .catch([]),
});

/** The start of a line, without colour codes and control characters pasted from a terminal. */
function titleText(line: string): string {
  return stripVTControlCharacters(line.slice(0, 4 * LONGEST_TITLE)).replace(/[^\P{Cc}\s]/gu, "");
}

export function cleanTitle(line: string): string {
  return clip(squeezeSpaces(titleText(line)), LONGEST_TITLE);
}

function fromJson(text: string, firstLine: number): Issue {
  const issue = parseInput(issueJsonSchema, parseJson(text, firstLine));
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
  let openFence: string | undefined;
  for (const [index, line] of lines.entries()) {
    // Backticks later on the line make it inline code, not a fence.
    const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(titleText(line))?.[1];
    if (fence && !openFence) openFence = fence;
    else if (openFence && fence?.startsWith(openFence)) openFence = undefined;
    if (fence || openFence || line.trim() === "") continue;
    const hashed = /^ {0,3}#{1,6}(?:\s|(?=\p{L}))(.*)$/su.exec(titleText(line))?.[1];
    const underlined = /^(=+|-{3,})\s*$/.test(lines[index + 1] ?? "");
    if (hashed === undefined && !underlined) continue;
    const body = [...lines.slice(0, index), ...lines.slice(index + (hashed === undefined ? 2 : 1))].join("\n");
    return { title: hashed?.trimEnd().replace(/ #+$/, "") ?? line, body, url: null, pull: null };
  }
  throw new Refusal(
    "bad_input",
    'it has no title. Start it with a heading, such as "# Tool results are lost", or give one JSON object alone',
  );
}

/** An issue from Markdown with the title as its first heading, or from JSON as GitHub and AgentBug-Smith write it. */
export function parseIssue(text: string): Issue {
  try {
    const trimmed = unixText(text).trim();
    const issue = trimmed.startsWith("{")
      ? fromJson(trimmed, lineAt(text, text.indexOf("{")))
      : fromMarkdown(`${trimmed}\n`);
    const title = cleanTitle(issue.title);
    if (title === "") throw new Refusal("bad_input", "its title is empty");
    return { ...issue, title, body: unixText(issue.body).trim() };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal("bad_input", `The issue can't be read: ${error.message}.`) : error;
  }
}
