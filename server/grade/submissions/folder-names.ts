import { eq, sql } from "drizzle-orm";
import { imports, releaseInstances, verifications, versions } from "../../../db/schema";
import { findReportRow } from "../../collect";
import { groupBy } from "../../engine/base";
import type { Context } from "../../platform";
import { withheldFrom } from "../../release";

const FOLDER = /^issue_(\d+)_(?:.*_)?\d{8}T\d{6}Z$/i;

export interface FolderMatch {
  instance_id: string;
  note: string;
}

/**
 * The instances that Live-Harness-Bench's folder names stand for. A folder that was imported here is known exactly.
 * Issue numbers collide, so any other is matched by its number only if no other folder or instance has it.
 */
export function matchFolders(context: Context, release: string, names: readonly string[]): Map<string, FolderMatch> {
  const { db } = context;
  const matches = new Map<string, FolderMatch>();
  const folders = [...new Set(names)].filter((name) => FOLDER.test(name));
  if (folders.length === 0) return matches;

  // A match would confirm a guess at a sealed instance's issue.
  const withheld = withheldFrom(context);
  const members = db
    .select({
      instance_id: versions.instance_id,
      candidate_id: versions.candidate_id,
      issue_url: sql<string | null>`${versions.content} ->> '$.issue_url'`,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .where(eq(releaseInstances.release, release))
    .all()
    .filter(({ instance_id }) => !withheld.has(instance_id));
  const merged = (candidateId: string): string => findReportRow(context, candidateId).candidate_id;
  const byCandidate = new Map(members.map((member) => [merged(member.candidate_id), member]));
  const byIssue = groupBy(members, ({ issue_url }) => /\/issues\/(\d+)/.exec(issue_url ?? "")?.[1] ?? "");
  const places = db.select({ place: imports.place, candidate_id: imports.candidate_id }).from(imports).all();
  const imported = new Map(places.map(({ place, candidate_id }) => [place.split("/").at(-1), candidate_id]));

  for (const [issue, namesakes] of groupBy(folders, (name) => FOLDER.exec(name)?.[1] ?? "")) {
    for (const folder of namesakes) {
      const candidateId = imported.get(folder);
      const sameNumber = namesakes.length === 1 && byIssue.get(issue)?.length === 1 ? byIssue.get(issue) : undefined;
      const member = candidateId ? byCandidate.get(merged(candidateId)) : sameNumber?.[0];
      const how = candidateId ? "which it was imported from" : "by its issue number alone";
      if (member) matches.set(folder, { instance_id: member.instance_id, note: `Matched to ${folder}, ${how}.` });
    }
  }
  return matches;
}
