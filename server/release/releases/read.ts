import { and, count, eq, type SQL, sql } from "drizzle-orm";
import { valuesIn } from "../../../db/rows";
import { releaseInstances, releases, reportedBoards, verifications, versions } from "../../../db/schema";
import { listSome, Refusal } from "../../engine/base";
import { problemStatement } from "../../engine/task";
import { announce, authorise, type Context, derived, isCurator } from "../../platform";
import type { Split } from "../../platform/rules";
import { findVerification, findVersion, listsOf } from "../../reproduce";
import { DEFAULT_BENCH } from "../rules/bench";
import { predictionsTemplate } from "../rules/exports/jsonl";
import type {
  ReleasedInstanceView,
  ReleasedMember,
  ReleaseMember,
  ReleaseSummary,
  ReleaseView,
} from "../views/releases";
import { idsFor, sealedInstances } from "./sealed";

type Membership = ReleaseMember & { release: string };

/** Oldest release first. */
export function memberships({ db }: Context, condition?: SQL): Membership[] {
  return db
    .select({
      release: releaseInstances.release,
      instance_id: releaseInstances.instance_id,
      version: versions.hash,
      verification_id: releaseInstances.verification_id,
      title: sql<string>`${versions.content} ->> '$.title'`,
      repo: sql<string>`${versions.content} ->> '$.repo'`,
      component: sql<
        ReleaseMember["component"]
      >`coalesce(${releaseInstances.component}, ${versions.content} ->> '$.component')`,
      split: releaseInstances.split,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .where(condition)
    .orderBy(releaseInstances.instance_id, sql`${releaseInstances}.rowid`)
    .all();
}

function markSealed(context: Context, members: readonly ReleaseMember[]): ReleasedMember[] {
  const sealed = sealedInstances(context);
  const ids = idsFor(context);
  return members.map((member) => {
    const isSealed = sealed.has(member.instance_id);
    return { ...ids.on(member), sealed: isSealed, public_id: isSealed ? ids.publicOf(member.instance_id) : null };
  });
}

/** Each as its latest release has it. */
export function listReleasedInstances(context: Context): ReleasedMember[] {
  authorise(context, "public");
  const latest = new Map(memberships(context).map((member) => [member.instance_id, member]));
  return markSealed(context, [...latest.values()]);
}

/** The issue's URL is among them because its page links to the fix. */
const NO_ANSWERS = {
  issue_url: null,
  FAIL_TO_PASS: [],
  PASS_TO_PASS: [],
  failure: null,
  runs: { before: [], after: [] },
  gold_patch_blob: null,
  test_patch_blob: null,
} satisfies Partial<ReleasedInstanceView>;

/** As its latest release has it, or as this verification or release does. One that is unreleased can't be told from none. */
export function getReleasedInstance(
  context: Context,
  id: string,
  verificationId?: number,
  release?: string,
): ReleasedInstanceView {
  authorise(context, "public");
  const all = memberships(context, eq(releaseInstances.instance_id, idsFor(context).meant(id)));
  const member = all.findLast(
    (each) => (!verificationId || each.verification_id === verificationId) && (!release || each.release === release),
  );
  if (!member)
    throw new Refusal(
      "not_found",
      `No ${release ? "such " : ""}release holds ${verificationId ? "that version of " : ""}"${id}".`,
    );

  const { content, workspace_blob } = findVersion(context, member.version);
  const { finding, suite, runs } = findVerification(context, member.verification_id);
  const { failToPass, passToPass } = listsOf({ finding, suite });
  const answers: Pick<ReleasedInstanceView, keyof typeof NO_ANSWERS> = {
    issue_url: content.issue_url,
    FAIL_TO_PASS: failToPass,
    PASS_TO_PASS: passToPass,
    failure: finding.match?.excerpt ?? null,
    runs,
    gold_patch_blob: content.gold_patch_blob,
    test_patch_blob: content.test_patch_blob,
  };
  const [marked] = markSealed(context, [member]) as [ReleasedMember];
  const withheld = marked.sealed && !isCurator(context);
  return {
    ...marked,
    release: member.release,
    withheld,
    releases: all.filter((each) => each.verification_id === member.verification_id).map((each) => each.release),
    problem_statement: problemStatement(content),
    base_commit: content.base_commit,
    licence: content.licence,
    files_left_out_for_time: suite?.files_left_out_for_time ?? 0,
    ...(withheld ? NO_ANSWERS : answers),
    workspace_blob: context.caller.role === null ? null : workspace_blob,
  };
}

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

const hasSealed = derived({
  build: (context, name: string) =>
    valuesIn(context.db, releaseInstances.instance_id, eq(releaseInstances.release, name)).some((id) =>
      sealedInstances(context).has(id),
    ),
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
    has_sealed: release.sealed && hasSealed(context, release.name),
    imported: release.imported,
    bench: release.bench ?? DEFAULT_BENCH,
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
