import type { Source, VersionContent } from "./version";

/** The pull request that GitHub names in the subject of a merge or squash commit. */
export function pullFromSubject(subject: string): number | null {
  const match = /^Merge pull request #(\d{1,9})\b/.exec(subject) ?? /\(#(\d{1,9})\)\s*$/.exec(subject);
  return match ? Number(match[1]) : null;
}

export function instanceId(repo: string, pull: number | null, source: Source, goldPatchHash: string): string {
  const fix = pull ?? (source.fix_commit ?? goldPatchHash).slice(0, 7);
  return `${repo.replace("/", "__")}-${fix}${source.kind === "git" ? "" : `-${source.kind}`}`;
}

/** Two instances that share any of these keys hold the same fix. */
export function fixKeys(content: VersionContent): string[] {
  const { source } = content;
  // One pair of releases can hold several fixes, and one fix can be cut from it more or less narrowly.
  const ofRelease =
    source.kind !== "git"
      ? [content.test_patch_blob, `${content.title}\n${content.statement}`].map(
          (mark) => `${source.package}@${source.fixed}:${mark}`,
        )
      : [];
  return [
    ...ofRelease,
    content.pull === null ? null : `${content.repo.toLowerCase()}#${content.pull}`,
    content.source.fix_commit,
    `${content.repo.toLowerCase()}:${content.gold_patch_blob}`,
  ].filter((key) => key !== null);
}
