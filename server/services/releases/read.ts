import { and, asc, eq, sql } from "drizzle-orm";
import { releaseInstances, releases, verifications, versions } from "../../../db/schema";
import { Refusal } from "../../domain/errors";
import type { Split } from "../../domain/states";
import { listSome } from "../../domain/text";
import { predictionsTemplate } from "../../formats/predictions";
import type { ReleaseMember, ReleaseSummary, ReleaseView } from "../../views/releases";
import type { Context } from "../context";

type Release = typeof releases.$inferSelect;

const newestFirst = ({ db }: Context): Release[] => db.select().from(releases).orderBy(sql`rowid desc`).all();

/** Newest first. */
export function listReleaseNames(context: Context): string[] {
  return newestFirst(context).map((release) => release.name);
}

function findRelease(context: Context, name: string): Release {
  const release = context.db.select().from(releases).where(eq(releases.name, name)).get();
  if (release) return release;
  const names = listReleaseNames(context);
  const hint = names.length > 0 ? `The releases are ${listSome(names, 8)}.` : "Nothing has been released yet.";
  throw new Refusal("not_found", `There is no release "${name}". ${hint}`);
}

export function listMembers(context: Context, name: string, split?: Split | null): ReleaseMember[] {
  findRelease(context, name);
  return context.db
    .select({
      instance_id: releaseInstances.instance_id,
      version: versions.hash,
      verification_id: releaseInstances.verification_id,
      title: sql<string>`${versions.content} ->> '$.title'`,
      repo: sql<string>`${versions.content} ->> '$.repo'`,
      split: releaseInstances.split,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .where(and(eq(releaseInstances.release, name), split ? eq(releaseInstances.split, split) : undefined))
    .orderBy(asc(releaseInstances.instance_id))
    .all();
}

export function summarise({ db }: Context, release: Release): ReleaseSummary {
  const members = db.select().from(releaseInstances).where(eq(releaseInstances.release, release.name)).all();
  const fileOf = (split: Split): ReleaseSummary["splits"][Split] => ({
    instances: members.filter((member) => member.split === split).length,
    sha256: release[`${split}_blob`],
  });
  return {
    name: release.name,
    instances: members.length,
    sha256: release.all_blob,
    splits: { train: fileOf("train"), test: fileOf("test") },
    published_by: release.published_by,
    created_at: release.created_at,
  };
}

export function listReleases(context: Context): ReleaseSummary[] {
  return newestFirst(context).map((release) => summarise(context, release));
}

export function getRelease(context: Context, name: string): ReleaseView {
  return { ...summarise(context, findRelease(context, name)), members: listMembers(context, name) };
}

export function releaseFile(
  context: Context,
  name: string,
  split?: Split,
): { blob: string; fileName: string; instances: number } {
  const release = summarise(context, findRelease(context, name));
  const { sha256, instances } = split ? release.splits[split] : release;
  return { blob: sha256, instances, fileName: `live-harness-bench-${name}${split ? `-${split}` : ""}.jsonl` };
}

export function releaseTemplate(context: Context, name: string, split?: Split): string {
  return predictionsTemplate(listMembers(context, name, split).map((member) => member.instance_id));
}
