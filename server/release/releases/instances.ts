import { eq, type SQL, sql } from "drizzle-orm";
import { releaseInstances, verifications, versions } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { problemStatement } from "../../engine/task";
import { authorise, type Context, isCurator } from "../../platform";
import { findVerification, findVersion, listsOf } from "../../reproduce";
import type { ReleasedInstanceView, ReleasedMember, ReleaseMember } from "../views/releases";
import { idsFor } from "./public-ids";
import { sealedInstances } from "./sealed";

export type Membership = ReleaseMember & { release: string };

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

export function markSealed(context: Context, members: readonly ReleaseMember[]): ReleasedMember[] {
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
