import { eq, sql } from "drizzle-orm";
import { instances, releases, versions } from "../../../db/schema";
import { type ReleasePlan, type ReleaseRow, refuse } from "../../collect/rules";
import { LIMITS, listSome, megabytes, plural } from "../../engine/base";
import type { Context } from "../../platform";
import type { Split } from "../../platform/rules";
import { sealingOf } from "../releases/sealed";
import { digestOf, frozenJsonl } from "../rules/exports/jsonl";
import { carriedWorkspace } from "../rules/standalone/source-steps";

type Member = NonNullable<ReleaseRow["member"]>;

/** The rows of one release in their first order, if they are all there and unchanged. A repeated row counts once. */
function wholeRelease(name: string, rows: readonly ReleaseRow[]): [Member, ...Member[]] {
  const given = rows.flatMap(({ member }) => member ?? []);
  const byPosition = new Map(given.map((member) => [member.passport.position, member]));
  const [first, ...others] = [...byPosition.values()].sort((a, b) => a.passport.position - b.passport.position);
  if (!first || (given.length < rows.length && byPosition.size < first.passport.instances)) {
    refuse(
      `${first ? "some rows" : "these rows"} of release ${name} are agent-safe or sealed, with no fixes or tests to grade by. ` +
        "Import a curator's export, made without --agent-safe",
    );
  }
  const { instances: total, digest, sealed } = first.passport;
  if (given.some(({ passport }) => passport.digest !== digest || passport.sealed !== sealed)) {
    refuse(`these rows are of different releases, all named ${name}. Import one of them`);
  }
  if (byPosition.size < total) {
    refuse(
      `only ${byPosition.size} of the ${plural(total, "instance")} of release ${name} could be read. ` +
        "Import the whole release, or both of its splits together",
    );
  }
  const members: [Member, ...Member[]] = [first, ...others];
  const ids = new Set(members.map(({ row }) => row.instance_id?.toLowerCase()));
  if (ids.size !== total || digestOf(members.map(({ row }) => row)) !== digest) {
    refuse(`the rows of release ${name} were changed after they were exported. Import the file as it was downloaded`);
  }
  return members;
}

export function planImport({ blobs, actor }: Context, name: string, given: readonly ReleaseRow[]): ReleasePlan {
  const members = wholeRelease(name, given);
  const rows = members.map(({ row }) => row);
  const size = rows.reduce((sum, row) => sum + JSON.stringify(row).length, 0);
  if (size > LIMITS.importFileBytes) refuse(`release ${name} is over ${megabytes(LIMITS.importFileBytes)}`);
  return {
    name,
    sealed: members[0].passport.sealed,
    imported_by: actor,
    all_blob: blobs.put(frozenJsonl(rows)),
    train_blob: blobs.put(frozenJsonl(rows, "train")),
    test_blob: blobs.put(frozenJsonl(rows, "test")),
    members: members.map(({ row, passport: { content, required, suite, platform } }) => {
      for (const patch of [row.patch, row.test_patch]) blobs.put(patch ?? "");
      const carried = carriedWorkspace(row.dockerfile ?? "");
      const carried_blob = carried && blobs.put(carried);
      return {
        version: row.version as string,
        split: row.split as Split,
        content,
        required,
        suite,
        platform,
        carried_blob,
      };
    }),
  };
}

/** Whether this very release is here. It refuses one whose name, or an instance's, stands for something else here. */
export function isImported(context: Context, { name, all_blob, members, sealed }: ReleasePlan): boolean {
  const { db } = context;
  const namesake = db.select().from(releases).where(sql`lower(${releases.name}) = lower(${name})`).get();
  if (namesake?.all_blob === all_blob) return true;
  if (namesake) refuse(`a different release is named ${namesake.name} here, and a release never changes`);

  const known = db
    .select({ id: instances.id, base_commit: sql<string>`${versions.content} ->> '$.base_commit'` })
    .from(instances)
    .innerJoin(versions, eq(versions.hash, instances.current_version))
    .all();
  const byId = new Map(known.map((instance) => [instance.id.toLowerCase(), instance]));
  const clashes = members.flatMap(({ content: { instance_id, base_commit } }) => {
    const here = byId.get(instance_id.toLowerCase());
    return here && (here.id !== instance_id || here.base_commit !== base_commit) ? here.id : [];
  });
  if (clashes.length > 0) refuse(`release ${name} has ${listSome(clashes)}, which here names a different instance`);
  const unsealed = sealingOf(context, members).unseals[sealed ? "if_sealed" : "if_open"];
  if (unsealed.length > 0) {
    refuse(
      `release ${name} would make the sealed answers of ${listSome(unsealed)} public. ` +
        "To allow that, first publish an open release of them here, with --unseal",
    );
  }
  return false;
}
