import type { MergeMethod } from "../lead";

export interface Commit {
  sha: string;
  parents: string[];
  message: string;
  /** In seconds. */
  authoredAt: number;
  committedAt: number;
}

export interface Landing {
  method: MergeMethod;
  /** The main line just before the fix. Null where the history at hand doesn't reach it. */
  base: string | null;
}

/** A rebase writes all its commits in one go. An older copy was picked onto the main line earlier. */
const REBASE_SECONDS = 120;

// A rebase keeps the author's date and message. A squash is authored when it is merged.
const identityOf = (commit: Commit): string => `${commit.authoredAt} ${commit.message.trim()}`;
const isPlain = (commit: Commit): boolean => commit.parents.length === 1;

/**
 * How a pull request landed, from its `merge_commit_sha` and its own commits, oldest first.
 * Null for a rebase of several commits, whose start only the main line's history shows.
 */
export function landingOf(landed: Commit, own: readonly Commit[]): Landing | null {
  const ownHashes = new Set(own.map(({ sha }) => sha));
  if (ownHashes.has(landed.sha)) {
    // Pushed as it was: the main line stood at the last commit that the branch took from it.
    const taken = own.flatMap(({ parents }) => parents).filter((sha) => !ownHashes.has(sha));
    return { method: "rebase", base: taken.at(-1) ?? null };
  }
  const base = landed.parents[0] ?? null;
  if (landed.parents.length > 1) return { method: "merge", base };
  const originals = own.filter(isPlain);
  if (!originals.some((commit) => identityOf(commit) === identityOf(landed))) return { method: "squash", base };
  return originals.length === 1 ? { method: "rebase", base } : null;
}

/** Goes back over the copies. Counting would overshoot, as a rebase drops merge commits and empty ones. */
export function rebaseLanding(landed: Commit, own: readonly Commit[], history: readonly Commit[]): Landing {
  const byHash = new Map(history.map((commit) => [commit.sha, commit]));
  const ownHashes = new Set(own.map(({ sha }) => sha));
  const unmatched = own.filter(isPlain).map(identityOf);
  let commit: Commit | undefined = landed;
  while (commit) {
    const original = unmatched.indexOf(identityOf(commit));
    const isFresh = landed.committedAt - commit.committedAt <= REBASE_SECONDS && !ownHashes.has(commit.sha);
    if (original < 0 || !isFresh || !isPlain(commit)) return { method: "rebase", base: commit.sha };
    unmatched.splice(original, 1);
    const parent: string = commit.parents[0] as string;
    if (unmatched.length === 0) return { method: "rebase", base: parent };
    commit = byHash.get(parent);
  }
  return { method: "rebase", base: null };
}
