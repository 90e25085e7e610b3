import { isIP } from "node:net";
import { eq, sql } from "drizzle-orm";
import { namedPlaces } from "../../db/schema";
import { clip, Refusal } from "../engine/base";
import { isPublicAddress } from "../engine/host";
import type { AddressRule } from "../engine/ports";
import { hasAccounts } from "./accounts/read";
import type { Context } from "./context";
import { siteOf } from "./rules/github-address";

/** It leaves out all that git and Node would read differently, such as a user, an escape or a backslash. */
const PLAIN_URL = /^https?:\/\/([a-z\d-]+(\.[a-z\d-]+)*|\[[\da-f:.]+\])(:\d+)?(\/[^\s\\]*)?$/i;
const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|home\.arpa)$/;

const plainUrl = (place: string): URL | null => (PLAIN_URL.test(place) && URL.canParse(place) ? new URL(place) : null);

/** As far as its text tells. What its name resolves to is checked when it is fetched. */
export function looksPublic(place: string): boolean {
  const host = plainUrl(place)?.hostname.replace(/^\[|\]$/g, "");
  if (host === undefined) return false;
  return isIP(host) ? isPublicAddress(host) : !LOCAL_NAME.test(host);
}

/** The operator chose it for the whole team, wherever it is. */
const isOnGitHub = ({ config }: Context, place: string): boolean =>
  plainUrl(place)?.origin === siteOf(config.github.apiUrl);

/** Call it before anything looks at a repository or an archive that a request names. */
export function authorisePlace(context: Context, place: string): void {
  if (context.caller.role === "admin" || looksPublic(place) || isOnGitHub(context, place)) return;
  throw new Refusal(
    "forbidden",
    `${clip(place, 200)} is not a public http(s) address, and only an admin can name the server's own files or network.`,
  );
}

/** GitHub has several spellings of one repository's address. */
const keyOf = (context: Context, place: string): string =>
  isOnGitHub(context, place) ? place.toLowerCase().replace(/(\.git)?\/?$/, "") : place;

/** Call it in the transaction that queues the work, so that the fetch knows who asked. A package is `KIND:NAME`. */
export function recordPlace(context: Context, place: string): void {
  context.db
    .insert(namedPlaces)
    .values({ place: keyOf(context, place), by_admin: context.caller.role === "admin" })
    .onConflictDoUpdate({ target: namedPlaces.place, set: { by_admin: sql`by_admin or excluded.by_admin` } })
    .run();
}

export function recordSource(context: Context, source: { repo: string } | { kind: string; package: string }): void {
  if ("repo" in source) authorisePlace(context, source.repo);
  recordPlace(context, "repo" in source ? source.repo : `${source.kind}:${source.package}`);
}

/** Undefined for a place that nobody has named. */
function isAdmins(context: Context, place: string): boolean | undefined {
  return context.db
    .select()
    .from(namedPlaces)
    .where(eq(namedPlaces.place, keyOf(context, place)))
    .get()?.by_admin;
}

export const addressRuleFor = (context: Context, place: string): AddressRule | null =>
  isAdmins(context, place) === false && !isOnGitHub(context, place) ? isPublicAddress : null;

/** Any curator can bring in an address by a search or a file, so in a team one that nobody has named is theirs. */
export function withholdsCredentials(context: Context, place: string): boolean {
  const byAdmin = isAdmins(context, place);
  return byAdmin === undefined ? /^https?:/i.test(place) && hasAccounts(context) : !byAdmin;
}
