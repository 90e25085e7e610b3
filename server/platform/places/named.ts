import { eq, sql } from "drizzle-orm";
import { namedPlaces } from "../../../db/schema";
import { clip, Refusal } from "../../engine/base";
import type { AddressRule } from "../../engine/ports";
import type { Context } from "../context";
import { siteOf } from "../rules/github-address";
import { isPublicAddress, looksPublic, plainUrl } from "./public";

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

/** Call it in the transaction that queues the work, so that the fetch knows who asked. */
export function recordPlace(context: Context, place: string): void {
  authorisePlace(context, place);
  if (isOnGitHub(context, place)) return;
  context.db
    .insert(namedPlaces)
    .values({ place, by_admin: context.caller.role === "admin" })
    .onConflictDoUpdate({ target: namedPlaces.place, set: { by_admin: sql`by_admin or excluded.by_admin` } })
    .run();
}

export function addressRuleFor({ db }: Context, place: string): AddressRule | null {
  const named = db.select().from(namedPlaces).where(eq(namedPlaces.place, place)).get();
  return named && !named.by_admin ? isPublicAddress : null;
}
