import { and, count, eq, sql } from "drizzle-orm";
import { releaseInstances, releases, reportedBoards } from "../../../db/schema";
import { listSome, Refusal } from "../../engine/base";
import { announce, authorise, type Context, derived, isCurator } from "../../platform";
import type { Split } from "../../platform/rules";
import { predictionsTemplate } from "../rules/exports/jsonl";
import type { ReleaseMember, ReleaseSummary, ReleaseView } from "../views/releases";
import { markSealed, memberships } from "./instances";
import { idsFor } from "./public-ids";

type Release = typeof releases.$inferSelect;

const newestFirst = ({ db }: Context): Release[] => db.select().from(releases).orderBy(sql`rowid desc`).all();

/** Newest first. */
export function listReleaseNames(context: Context): string[] {
  return newestFirst(context).map((release) => release.name);
}

export function findRelease(context: Context, name: string): Release {
  const release = context.db.select().from(releases).where(eq(releases.name, name)).get();
  if (release) return release;
  const names = listReleaseNames(context);
  const hint = names.length > 0 ? `The releases are ${listSome(names, 8)}.` : "Nothing has been released yet.";
  throw new Refusal("not_found", `There is no release "${name}". ${hint}`);
}

export function listMembers(context: Context, name: string, split?: Split | null): ReleaseMember[] {
  findRelease(context, name);
  const isMember = and(eq(releaseInstances.release, name), split ? eq(releaseInstances.split, split) : undefined);
  return memberships(context, isMember).map(({ release: _release, ...member }) => member);
}

export const sizeOfRelease: (context: Context, name: string) => Record<Split, number> = derived({
  build({ db }, name: string) {
    const { split, release } = releaseInstances;
    const rows = db
      .select({ split, size: count() })
      .from(releaseInstances)
      .where(eq(release, name))
      .groupBy(split)
      .all();
    return { train: 0, test: 0, ...Object.fromEntries(rows.map((row) => [row.split, row.size])) };
  },
  builtFrom: ["release"],
  most: 1000,
});

export function summarise(context: Context, release: Release): ReleaseSummary {
  const size = sizeOfRelease(context, release.name);
  const fileOf = (split: Split): ReleaseSummary["splits"][Split] => ({
    instances: size[split],
    sha256: release[`${split}_blob`],
  });
  return {
    name: release.name,
    instances: size.train + size.test,
    sha256: release.all_blob,
    splits: { train: fileOf("train"), test: fileOf("test") },
    sealed: release.sealed,
    imported: release.imported,
    published_by: isCurator(context) ? release.published_by : null,
    created_at: release.created_at,
  };
}

export function listReleases(context: Context): ReleaseSummary[] {
  authorise(context, "public");
  return newestFirst(context).map((release) => summarise(context, release));
}

export function getRelease(context: Context, name: string): ReleaseView {
  authorise(context, "public");
  return {
    ...summarise(context, findRelease(context, name)),
    members: markSealed(context, listMembers(context, name)),
  };
}

export function releaseTemplate(context: Context, name: string, split?: Split): string {
  authorise(context, "public");
  const { shown } = idsFor(context);
  return predictionsTemplate(listMembers(context, name, split).map((member) => shown(member.instance_id)));
}

export function findReportedBoard({ db }: Context, name: string): typeof reportedBoards.$inferSelect | undefined {
  return db.select().from(reportedBoards).where(sql`lower(${reportedBoards.name}) = lower(${name})`).get();
}

/** One name must mean one board, so that graded and reported results can never mix. */
export function refuseReportedName(context: Context, name: string): void {
  const board = findReportedBoard(context, name);
  if (board)
    throw new Refusal("conflict", `${board.name} is a board of reported results. A release needs another name.`);
}

export function announceRelease(context: Context, name: string): void {
  announce(context, "release.published", () => {
    const { instances, sha256, splits, sealed, imported } = summarise(context, findRelease(context, name));
    return { name, instances, sha256, splits, sealed, imported };
  });
}
