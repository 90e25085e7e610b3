import { type Access, allows, type Role } from "./accounts";

/** Who may open a page, by the first part of its path. What a page then shows is up to the services that it asks. */
const SECTIONS: Record<Access, readonly string[]> = {
  public: [
    "releases",
    "leaderboard",
    "instances",
    "submissions",
    "predictions",
    "errata",
    "sign-in",
    "invitation",
    "forbidden",
  ],
  submitter: ["submit", "account"],
  curator: [
    ...["", "add", "candidates", "discover", "import", "triage", "judge", "pipeline"],
    ...["review", "flagged", "confirm", "agents", "quality", "jobs", "workers", "calls", "system", "settings", "guard"],
  ],
  admin: ["team", "audit"],
};

/** Null for a path with no rule, which only an admin may open. */
export function pageAccess(path: string): Access | null {
  const section = /^\/+([^/?#]*)/.exec(path)?.[1] ?? "";
  return (Object.keys(SECTIONS) as Access[]).find((access) => SECTIONS[access].includes(section)) ?? null;
}

export function mayOpen(role: Role | null, path: string): boolean {
  return allows(role, pageAccess(path) ?? "admin");
}

export function homeOf(role: Role | null): string {
  return role === null ? "/leaderboard" : role === "submitter" ? "/submit" : "/";
}

export function signInUrl(returnTo: string): string {
  return `/sign-in?next=${encodeURIComponent(returnTo)}`;
}

/** Where to go after signing in. A link can ask for anything, so only a path on this site is taken. */
export function returnPath(next: string | null): string {
  const site = "http://site.invalid";
  if (!next?.startsWith("/") || !URL.canParse(next, site)) return "/";
  const { origin, pathname, search, hash } = new URL(next, site);
  return origin === site && !/^\/(\/|sign-in)/.test(pathname) ? pathname + search + hash : "/";
}
