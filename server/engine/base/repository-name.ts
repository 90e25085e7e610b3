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

const SSH = /^(?:(?:git\+)?ssh:\/\/(?:[^/@]*@)?([^/:]+)(?::\d+\/|[:/])|[\w.-]+@([\w.-]+):\/?)/i;

/** Where a build, which has no keys, can fetch a repository. */
export function fetchableUrl(url: string | null): string | null {
  const address = url?.replace(SSH, "https://$1$2/").replace(/^git\+/, "");
  return address && /^(https?|git):\/\//i.test(address) ? address : null;
}
