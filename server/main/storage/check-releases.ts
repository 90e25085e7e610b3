import type Sqlite from "better-sqlite3";
import type { BlobStore } from "../../engine/ports";
import type { Split } from "../../platform/rules";
import { catalogueOf } from "../../release";

type Release = Record<"name" | `${Split | "all"}_blob`, string>;

const FILES = { all: "its file", train: "its train file", test: "its test file" } as const;

/** Holds each release to the checksum that was announced, and its files to the instances that it has here. */
export async function checkReleases(
  snapshot: Sqlite.Database,
  blobs: BlobStore,
  isWhole: (hash: string) => boolean,
): Promise<{ count: number; faults: string[] }> {
  const releases = snapshot.prepare<[], Release>("select * from releases").all();
  const announced = snapshot
    .prepare<[], { subject: string; sha256: string }>(
      "select subject, detail ->> '$.sha256' as sha256 from audit_log where action in ('release.publish', 'release.import')",
    )
    .all();
  const membersOf = snapshot
    .prepare<[string, string], string>(
      "select instance_id from release_instances where release = ? and ? in (split, 'all')",
    )
    .pluck();

  const faults: string[] = [];
  for (const release of releases) {
    const fault = (what: string): unknown => faults.push(`Release ${release.name}: ${what}.`);
    if (!announced.some(({ subject, sha256 }) => subject === release.name && sha256 === release.all_blob)) {
      fault("its checksum is not the one that the audit log recorded");
    }
    for (const part of ["all", "train", "test"] as const) {
      const hash = release[`${part}_blob`];
      if (!isWhole(hash)) {
        fault(`${FILES[part]} with the checksum ${hash} is lost`);
        continue;
      }
      const catalogue = await catalogueOf(blobs, hash).catch(() => null);
      const inFile = catalogue?.rows.map((row) => row.instance_id).sort();
      if (inFile?.join() !== membersOf.all(release.name, part).sort().join()) {
        fault(`${FILES[part]} and the database list different instances`);
      }
    }
  }
  return { count: releases.length, faults };
}
