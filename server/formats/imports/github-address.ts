import { z } from "zod";
import { text } from "./fields";

const REPOSITORY = /^([A-Za-z0-9][\w-]{0,38})\/((?!\.+$)[\w.-]{1,100})$/;
const GITHUB_URL = /^(?:https?:\/\/)?(?:(?:www\.)?github\.com|api\.github\.com\/repos)\/([^/]+\/[^/]+)(?:\/(.*))?$/i;

export interface GitHubAddress {
  /** `owner/name`. */
  repo: string;
  /** What follows it, such as `issues/7`. */
  rest: string;
}

/** Unlike `repoFromUrl`, it mends nothing and takes no other host: the result is cloned. */
export function readGitHubAddress(address: string): GitHubAddress | null {
  const trimmed = address.trim();
  const [, path = trimmed, rest = ""] = GITHUB_URL.exec(trimmed.replace(/[#?].*/s, "")) ?? [];
  const repo = path.replace(/\.git$/i, "");
  return REPOSITORY.test(repo) ? { repo, rest } : null;
}

export const gitHubAddress = text.transform((address, context) => {
  const read = readGitHubAddress(address);
  if (!read) context.addIssue({ code: "custom", message: "must name a repository on github.com, as owner/name" });
  return read ?? z.NEVER;
});

export function issueNumberIn({ rest }: GitHubAddress): number | null {
  return Number(/^(?:issues|pull)\/(\d{1,9})(?:\/|$)/i.exec(rest)?.[1]) || null;
}

export const issueUrl = (repo: string, number: number): string => `https://github.com/${repo}/issues/${number}`;
export const pullUrl = (repo: string, number: number): string => `https://github.com/${repo}/pull/${number}`;
