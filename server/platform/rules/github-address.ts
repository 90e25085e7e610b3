const OWNER = /^[a-z\d][\w-]{0,99}$/i;
const NAME = /^(?!\.\.?$)[\w.-]{1,100}$/;
/** GitHub's own pages, whose addresses look like a repository's. */
const NOT_OWNERS = new Set(
  `about account advisories apps codespaces collections contact customer-stories enterprise enterprises events explore
  features issues login marketplace new notifications organizations orgs pricing pulls readme resources search security
  settings site solutions sponsors stars topics trending user-attachments users`.split(/\s+/),
);

export function isRepositoryName(text: string): boolean {
  const [owner = "", name = "", ...rest] = text.split("/");
  return rest.length === 0 && OWNER.test(owner) && NAME.test(name);
}

function repositoryOf(owner = "", name = ""): string | null {
  const repo = `${owner}/${name.replace(/\.git$/, "")}`;
  return isRepositoryName(repo) && !NOT_OWNERS.has(owner.toLowerCase()) ? repo : null;
}

/** The host that a browser would show, and the parts of the path from the owner on. */
function locate(text: string): { host: string | null; parts: string[] } | null {
  const address = text.trim().replace(/^git@([\w.-]+):/, "ssh://$1/");
  if (/\s/.test(address)) return null;
  const hasScheme = /^(https?|ssh|git|git\+https|git\+ssh):\/\//i.test(address);
  if (!hasScheme && /^[\w+]*:\//.test(address)) return null;
  // An owner's name has no dot or colon, so a first part with one is a host.
  if (!hasScheme && !/^[\w-]*[.:]/.test(address)) return { host: null, parts: address.split("/").filter(Boolean) };
  try {
    const url = new URL(`https://${hasScheme ? address.slice(address.indexOf("://") + 3) : address}`);
    if (!hasScheme && (url.username || /^\.|\.$/.test(url.hostname))) return null;
    const isApi = url.host.startsWith("api.") || url.pathname.startsWith("/api/v3/");
    const path = isApi ? url.pathname.replace(/^(\/api\/v3)?\/repos\//, "") : url.pathname;
    return {
      host: url.host.replace(/^(www|api)\./, ""),
      parts: path.split("/").filter(Boolean).map(decodeURIComponent),
    };
  } catch {
    return null;
  }
}

/** An issue or a pull request. `host` is null for `owner/name#12`. */
export function parseIssueAddress(text: string): { host: string | null; repo: string; number: number } | null {
  const found = locate(text.trim().replace(/^([\w-]+\/[\w.-]+)#(\d+)$/, "$1/issues/$2"));
  const [owner, name, kind = "", digits = ""] = found?.parts ?? [];
  const repo = repositoryOf(owner, name);
  const number = /^([1-9]\d{0,9})(\.diff|\.patch)?$/.exec(digits)?.[1];
  return found && repo && number && /^(issues|pulls?)$/i.test(kind)
    ? { host: found.host, repo, number: Number(number) }
    : null;
}

export function parseRepositoryAddress(text: string): string | null {
  const found = locate(text);
  if (!found || (found.host === null && found.parts.length !== 2)) return null;
  return repositoryOf(found.parts[0], found.parts[1]);
}

/** An address doesn't say where a ref with a slash ends, so the ref is taken to be one part. */
export function parseFileAddress(text: string): { repo: string; path?: string; ref?: string } | null {
  const found = locate(text);
  const repo = parseRepositoryAddress(text);
  if (!found || !repo) return null;
  const isRaw = found.host === "raw.githubusercontent.com";
  const rest = found.parts.slice(2);
  const kind = isRaw ? "raw" : rest.shift();
  if (kind === undefined) return { repo };
  if (rest[0] === "refs" && (rest[1] === "heads" || rest[1] === "tags")) rest.splice(0, 2);
  const [ref, ...path] = rest;
  if (kind === "tree" && ref && path.length === 0) return { repo, ref };
  return (kind === "blob" || kind === "raw") && ref && path.length > 0 ? { repo, path: path.join("/"), ref } : null;
}

const LINK = /(?:\/\/|(?<![\w./-]))(?:www\.)?github\.com\/([\w-]{1,100})\/([\w.-]{1,100})/gi;

/** Each repository that a text links to, once, in the order of the text. */
export function repositoriesIn(markdown: string): string[] {
  const found = new Map<string, string>();
  for (const [, owner, name = ""] of markdown.matchAll(LINK)) {
    const repo = repositoryOf(owner, name.replace(/\.+$/, ""));
    if (repo && !found.has(repo.toLowerCase())) found.set(repo.toLowerCase(), repo);
  }
  return [...found.values()];
}

/** The origin of the pages and repositories that belong to an API. */
export function siteOf(apiUrl: string): string {
  const { protocol, host } = new URL(apiUrl);
  return `${protocol}//${host.replace(/^api\./, "")}`;
}
