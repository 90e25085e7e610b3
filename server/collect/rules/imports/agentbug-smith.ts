import { z } from "zod";
import type { Fix } from "../lead";
import {
  commitHash,
  date,
  fields,
  flag,
  gitHubAddress,
  issueNumberIn,
  label,
  list,
  readFields,
  refuse,
  serialNumber,
  text,
} from "./fields";
import { bareFix, bareIssue, joinPatches, type RawRecord } from "./records";

const issueSchema = fields({
  number: serialNumber.optional(),
  title: label,
  url: gitHubAddress,
  body: label.default(""),
  labels: list(z.union([label, fields({ name: label }).transform(({ name }) => name)], "must be text")),
  closed_at: date.optional(),
  ai_judgment: fields({ is_agent_issue: flag.optional(), response: text.default("") }).optional(),
  linked_prs: list(
    z.preprocess(
      (pull) => (typeof pull === "object" ? pull : { number: pull }),
      fields({
        number: serialNumber,
        title: label.optional(),
        merged: flag.optional(),
        merged_at: date.optional(),
        merge_commit_sha: commitHash.optional(),
        base_sha: commitHash.optional(),
        patch: text.optional(),
      }),
    ),
  ),
});
type LinkedPull = z.output<typeof issueSchema>["linked_prs"][number];

const listedSchema = fields({ repo: gitHubAddress, issue_number: serialNumber, pr_number: serialNumber.optional() });

function fixAmong(repo: string, pulls: readonly LinkedPull[]): Fix | null {
  const pull = pulls.find(({ merged, patch }) => merged !== false && patch !== undefined);
  if (!pull) return null;
  return {
    ...bareFix(repo, pull.number),
    ...joinPatches({ [`the patch of pull request ${pull.number}`]: pull.patch }),
    title: pull.title ?? null,
    // Not head_sha: that is the tip of the pull request's branch, which a squash leaves off the main line.
    commit: pull.merge_commit_sha ?? null,
    base_commit: pull.base_sha ?? null,
    fixed_at: pull.merged_at ?? null,
  };
}

export function readIssue(value: unknown, format: "agentbug_smith_issue" | "agentbug_smith_crawl"): RawRecord {
  const issue = readFields(issueSchema, value);
  const { title, url, body, labels, closed_at = null, ai_judgment, linked_prs } = issue;
  const inUrl = issueNumberIn(url);
  const number = issue.number ?? inUrl ?? refuse("number: is missing");
  if (inUrl !== null && inUrl !== number) refuse(`number is ${number}, but url names issue ${inUrl}`);
  const { is_agent_issue, response = "" } = ai_judgment ?? {};
  return {
    format,
    repo: url.repo,
    issues: [{ ...bareIssue(url.repo, number), title, body, labels, closed_at }],
    // A crawl links every pull request that mentions the issue.
    fix: format === "agentbug_smith_crawl" ? null : fixAmong(url.repo, linked_prs),
    linked_pulls: linked_prs.map((pull) => pull.number),
    claims: { verdict: is_agent_issue === undefined ? null : { is_agent_issue, rationale: response } },
  };
}

export function readListedIssue(value: unknown): RawRecord {
  const { repo: address, issue_number, pr_number } = readFields(listedSchema, value);
  return {
    format: "agentbug_smith_list",
    repo: address.repo,
    issues: [bareIssue(address.repo, issue_number)],
    fix: pr_number === undefined ? null : bareFix(address.repo, pr_number),
  };
}
