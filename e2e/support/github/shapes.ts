import { timeOf } from "./history";
import type { Issue, Pull, Repository } from "./repository";

const orNull = (seconds: number | null | undefined): string | null => (seconds ? timeOf(seconds) : null);

export function repositoryJson({ id, name, url, cloneUrl, createdAt, options }: Repository) {
  const { licence = "MIT" } = options;
  return {
    id,
    name: name.split("/")[1],
    full_name: name,
    owner: { login: name.split("/")[0] },
    html_url: url,
    clone_url: cloneUrl,
    default_branch: "main",
    description: options.description ?? null,
    topics: options.topics ?? [],
    language: options.language ?? null,
    stargazers_count: options.stars ?? 0,
    private: options.private ?? false,
    fork: options.fork ?? false,
    archived: options.archived ?? false,
    license: licence && { spdx_id: licence },
    created_at: createdAt,
  };
}

export function issueJson(issue: Issue, apiUrl: string) {
  const { repository, number, pull } = issue;
  return {
    number,
    title: issue.title,
    body: issue.body,
    labels: issue.labels.map((name) => ({ name })),
    state: issue.closedAt ? "closed" : "open",
    state_reason: pull ? null : issue.reason,
    closed_at: orNull(issue.closedAt),
    updated_at: timeOf(issue.updatedAt),
    html_url: `${repository.url}/${pull ? "pull" : "issues"}/${number}`,
    repository_url: `${apiUrl}/repos/${repository.name}`,
    ...(pull && { pull_request: { merged_at: orNull(pull.merged?.at) } }),
  };
}

export function pullJson(issue: Issue, apiUrl: string) {
  const { pull_request, repository_url, state_reason, ...shared } = issueJson(issue, apiUrl);
  const { into, baseSha, head, merged } = issue.pull as Pull;
  return {
    ...shared,
    merged_at: orNull(merged?.at),
    merge_commit_sha: merged?.commit ?? null,
    base: { ref: into, sha: baseSha, repo: repositoryJson(issue.repository) },
    head: { sha: head },
  };
}

export function timelineJson({ timeline }: Issue, apiUrl: string) {
  return timeline.map(({ event, at, commit, source }) => ({
    event,
    created_at: timeOf(at),
    ...(source
      ? {
          source: {
            type: "issue",
            issue: { ...issueJson(source, apiUrl), repository: repositoryJson(source.repository) },
          },
        }
      : { commit_id: commit ?? null }),
  }));
}
