/** A fixed author and date make a release's commit the same on every machine, and in an exported build. */
export const RELEASE_COMMIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Bugsmith"],
    [`GIT_${role}_EMAIL`, "bugsmith@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** What git ignores in every workspace. */
export const WORKSPACE_EXCLUDES = ["*.egg-info", "__pycache__"];

export const isSha256Commit = (commit: string): boolean => commit.length === 64;

/** What `git init` needs to be told to make a repository that can hold this commit. */
export const formatFlagsFor = (commit: string): string[] => (isSha256Commit(commit) ? ["--object-format=sha256"] : []);
