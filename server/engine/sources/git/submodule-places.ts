import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, sep } from "node:path";
import { fetchableUrl } from "../../base";
import { isPublicAddress } from "../../host";
import type { Task } from "../../ports";
import { submoduleSchema } from "../../task";

/**
 * The address that `.gitmodules` gives, over http(s), or null. The text is the repository's own, so it never names a
 * folder of this machine.
 */
export function submoduleUrl(written: string, parent: string | null): string | null {
  const base = `${fetchableUrl(parent)?.replace(/\/+$/, "")}/`;
  const isRelative = /^\.\.?\//.test(written) && URL.canParse(written, base);
  const url = isRelative ? new URL(written, base).href : fetchableUrl(written);
  // Hosts have given up git's own protocol, and serve the same paths over https.
  return submoduleSchema.shape.url.safeParse(url?.replace(/^git:/, "https:")).data ?? null;
}

/** Where a clone has this submodule checked out. A link could lead anywhere, so it must really lie inside. */
export function checkoutOf(clone: string, path: string): string | null {
  if (!isAbsolute(clone) || !existsSync(join(clone, path, ".git"))) return null;
  const folder = realpathSync(join(clone, path));
  return folder.startsWith(realpathSync(clone) + sep) ? folder : null;
}

export function isOnHostOf(repository: string | null, url: string): boolean {
  const originOf = (place: string | null): string | null =>
    place && URL.canParse(place) ? new URL(place).origin : null;
  return originOf(url) !== null && originOf(url) === originOf(fetchableUrl(repository));
}

/**
 * Nobody here has named a submodule's address, so it gets no credential. It may lead wherever its repository may, on
 * that one's host, and otherwise only to a public address.
 */
export function asStranger(task: Task, repository: string | null): Task {
  return {
    ...task,
    withholdsCredentials: () => true,
    addressRuleFor: (url) =>
      repository && isOnHostOf(repository, url) ? (task.addressRuleFor?.(repository) ?? null) : isPublicAddress,
  };
}
