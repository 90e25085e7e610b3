import type { Source, VersionContent } from "./version";

/** `owner/name` from any spelling of a hosted repository's address, or null. */
export function repoFromUrl(url: string): string | null {
  const address = url.trim().replace(/[#?].*/s, "");
  const hosted =
    /^(?:(?:git\+)?(?:https?|ssh|git):\/\/(?:[^/@]*@)?[^/:]+(?::\d+\/|[:/])|[\w.-]+@[\w.-]+:|(?:github|gitlab|bitbucket):)(.+)$/i;
  const path = hosted.exec(address)?.[1] ?? (/^\w[\w.-]*\/[\w.-]+$/.test(address) ? address : "");
  const [owner, name] = path.split("/");
  return owner && name ? safeRepo(owner, name) : null;
}

/** Ids end up in URLs, file names and image tags, so only plain characters are kept. */
export function safeRepo(owner: string, name: string): string {
  const plain = (part: string): string => part.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "") || "project";
  return `${plain(owner)}/${plain(name.replace(/\.git$/, ""))}`;
}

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
