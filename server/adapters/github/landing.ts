import { z } from "zod";
import { type Commit, type Landing, landingOf, rebaseLanding } from "../../domain/github/merge-method";
import { secondsOf } from "../../domain/github/time";
import { PAGE_SIZE } from "./client";
import type { Project } from "./project";
import { type GitCommit, gitCommitSchema, listedCommitSchema, type Pull } from "./schemas";

export interface PullHistory {
  /** The pull request's commits, oldest first. */
  own: Commit[];
  landed: Commit | null;
  landing: Landing | null;
}

const LISTED_COMMITS = 250;
const MOST_PAGES = 20;
const commitsSchema = z.array(listedCommitSchema);
const comparisonSchema = z.object({ commits: commitsSchema }).transform(({ commits }) => commits);

const commitOf = ({ sha, parents, message, author, committer }: GitCommit): Commit => ({
  sha,
  parents: parents.map((parent) => parent.sha),
  message: message ?? "",
  authoredAt: author?.date ? secondsOf(author.date) : 0,
  committedAt: committer?.date ? secondsOf(committer.date) : 0,
});

function ownCommits({ client, path }: Project, { number, commits, base, head }: Pull): Promise<GitCommit[]> {
  // The pull request's list stops at 250. A stale `base.sha` only adds commits that no copy will match.
  return (commits ?? 0) > LISTED_COMMITS && base?.sha && head?.sha
    ? client.list(`${path}/compare/${base.sha}...${head.sha}`, comparisonSchema, MOST_PAGES)
    : client.list(`${path}/pulls/${number}/commits`, commitsSchema, MOST_PAGES);
}

export async function readHistory(project: Project, pull: Pull): Promise<PullHistory> {
  const { client, path } = project;
  const own = (await ownCommits(project, pull)).map(commitOf);
  const sha = pull.merge_commit_sha;
  const found = sha && (await client.get(`${path}/git/commits/${sha}`, gitCommitSchema, { absent: [422] }));
  if (!found) return { own, landed: null, landing: null };

  const landed = commitOf(found);
  // With part of the commits unseen, a rebase would pass for a squash.
  if (landed.parents.length < 2 && own.length < (pull.commits ?? 0)) return { own, landed, landing: null };
  const landing = landingOf(landed, own);
  if (landing) return { own, landed, landing };
  const history = await client.list(`${path}/commits?sha=${sha}`, commitsSchema, Math.ceil(own.length / PAGE_SIZE));
  return { own, landed, landing: rebaseLanding(landed, own, history.map(commitOf)) };
}
