import { and, eq } from "drizzle-orm";
import { newestRow } from "../../../db/rows";
import { hardenings, knownPatches, probes, statementReadings } from "../../../db/schema";
import { hashOf, listSome } from "../../engine/base";
import {
  describeNeeds,
  failuresUnder,
  type Probe,
  problemStatement,
  runKey,
  type Unfair,
  unfairIn,
  type VersionContent,
} from "../../engine/task";
import type { Context } from "../../platform";
import { findVersion, requiredTests, type Verification, versionsOf } from "../../reproduce";
import { type Figures, figuresOf, type Reading } from "../rules";

export type KnownPatch = typeof knownPatches.$inferSelect;

/** A version with one of its verifications. */
export interface Verified {
  content: VersionContent;
  verification: Pick<Verification, "finding">;
}

export function findProbe({ db }: Context, content: VersionContent): typeof probes.$inferSelect | undefined {
  return newestRow(db, probes, eq(probes.run_key, runKey(content)));
}

export function recordProbe({ db }: Context, content: VersionContent, job_id: number, probe: Probe): void {
  db.insert(probes)
    .values({ run_key: runKey(content), job_id, probe })
    .run();
}

/** Oldest first. A patch is made for one state of the code. */
export function knownPatchesOf({ db }: Context, { instance_id, base_commit }: VersionContent): KnownPatch[] {
  const isOwn = and(eq(knownPatches.instance_id, instance_id), eq(knownPatches.base_commit, base_commit));
  return db.select().from(knownPatches).where(isOwn).orderBy(knownPatches.id).all();
}

export const isKnownPatch = (instanceId: string, blob: string): ReturnType<typeof and> =>
  and(eq(knownPatches.instance_id, instanceId), eq(knownPatches.patch_blob, blob));

export function newestHardening({ db }: Context, instanceId: string): typeof hardenings.$inferSelect | undefined {
  return newestRow(db, hardenings, eq(hardenings.instance_id, instanceId));
}

export const readingKey = ({
  title,
  statement,
  gold_patch_blob,
  test_patch_blob,
  left_out_tests,
}: VersionContent): string => hashOf([title, statement, gold_patch_blob, test_patch_blob, left_out_tests]);

export function findReading({ db }: Context, content: VersionContent): Reading | null {
  return newestRow(db, statementReadings, eq(statementReadings.key, readingKey(content)))?.reading ?? null;
}

export function recordReading({ db }: Context, content: VersionContent, reading: Reading): void {
  db.insert(statementReadings)
    .values({ key: readingKey(content), reading })
    .run();
}

/**
 * The required tests that still fail a right fix, through their own fault or the statement's. New words may have mended
 * the statement's, which only hardening again can tell.
 */
export function blamedTests(context: Context, { content, verification }: Verified, probe: Probe): string[] {
  const { blames = [], version } = newestHardening(context, content.instance_id)?.hardening ?? {};
  if (!version || blames.length === 0) return [];
  const isSameStatement = problemStatement(findVersion(context, version).content) === problemStatement(content);
  const failures = failuresUnder(probe, requiredTests(verification.finding));
  const standing = blames.filter(({ at_fault, patch_blob, test }) => {
    const variant = probe.variants.find((each) => each.patch_blob === patch_blob);
    return (
      (at_fault === "test" || (at_fault === "statement" && isSameStatement)) &&
      variant &&
      failures(variant).includes(test)
    );
  });
  return [...new Set(standing.map(({ test }) => test))];
}

/** Null until it has been probed. */
export function figuresFor(
  context: Context,
  { content, verification }: Verified,
  probe = findProbe(context, content)?.probe,
): Figures | null {
  if (!probe) return null;
  return figuresOf({
    probe,
    required: requiredTests(verification.finding),
    statement: problemStatement(content),
    labels: new Map(knownPatchesOf(context, content).map(({ patch_blob, label }) => [patch_blob, label])),
    hardened: content.hardened ?? false,
    blamed: blamedTests(context, { content, verification }, probe),
  });
}

export function findUnfair(
  context: Context,
  verified: Verified,
  probe = findProbe(context, verified.content)?.probe,
): { unfair: Unfair[]; blamed: string[] } {
  if (!probe) return { unfair: [], blamed: [] };
  const unfair = unfairIn(probe, requiredTests(verified.verification.finding), problemStatement(verified.content));
  return { unfair, blamed: blamedTests(context, verified, probe) };
}

function newestProbeOfAny(context: Context, instanceId: string): Probe | undefined {
  for (const { content } of versionsOf(context, instanceId)) {
    const found = findProbe(context, content);
    if (found) return found.probe;
  }
  return undefined;
}

/** Why it can be neither approved nor released, or null. What was proven of an earlier version holds until this one is probed. */
export function unfairObjection(context: Context, verified: Verified): string | null {
  const id = verified.content.instance_id;
  const own = findProbe(context, verified.content)?.probe;
  const probe = own ?? newestProbeOfAny(context, id);
  if (!probe) return null;
  const { unfair, blamed } = findUnfair(context, verified, probe);
  if (unfair.length + blamed.length === 0) return null;
  if (!own)
    return `An earlier version of ${id} has an unfair test, and this one has not been probed yet. Run \`bugsmith probe ${id}\`.`;
  const fault =
    unfair.length > 0
      ? `need ${describeNeeds(unfair)}, which its statement doesn't give`
      : `reject a right fix, by ${listSome(blamed)}`;
  return `The tests of ${id} ${fault}. Settle that on its Fairness tab, or with \`bugsmith probe ${id} --settle\`.`;
}
