import { repoFromUrl } from "../../engine/base";
import { type BugRequest, isRelease } from "../../engine/task";

/** The start of a commit's hash, unless the revision is a name such as HEAD, which may move. */
export const hashIn = (revision: string): string | null =>
  /^[0-9a-f]{7,64}$/i.test(revision) ? revision.toLowerCase() : null;

const placeOf = (repo: string): string => repoFromUrl(repo)?.toLowerCase() ?? repo.replace(/\/+$/, "");

/** Whether two requests are for one fix, as far as that can be told without fetching it. */
export function isSameFix(a: BugRequest, b: BugRequest): boolean {
  if (a.pull && b.pull && a.pull !== b.pull) return false;
  const one = a.source;
  const other = b.source;
  const isSameIssue = a.issue.trim() === b.issue.trim();

  if (isRelease(one) || isRelease(other)) {
    if (!isRelease(one) || !isRelease(other)) return false;
    const isSameRelease = one.kind === other.kind && one.package === other.package && one.fixed === other.fixed;
    // One release can hold several fixes.
    const isSameTest = a.test !== undefined && a.test.content === b.test?.content;
    return isSameRelease && (isSameIssue || isSameTest || Boolean(a.pull && b.pull));
  }

  if (placeOf(one.repo) !== placeOf(other.repo)) return false;
  if (one.kind === "git" && other.kind === "git") {
    const first = hashIn(one.fix);
    const second = hashIn(other.fix);
    return first && second
      ? first.startsWith(second) || second.startsWith(first)
      : one.fix === other.fix && isSameIssue;
  }
  return (one.kind === "patch" && other.kind === "patch" && one.patch === other.patch) || Boolean(a.pull && b.pull);
}
