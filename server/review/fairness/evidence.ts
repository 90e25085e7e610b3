import { and, eq } from "drizzle-orm";
import { newestRow } from "../../../db/rows";
import { hardenings, knownPatches, probes, statementReadings } from "../../../db/schema";
import { hashOf } from "../../engine/base";
import {
  describeNeeds,
  type Probe,
  problemStatement,
  runKey,
  type Unfair,
  unfairIn,
  type VersionContent,
} from "../../engine/task";
import type { Context } from "../../platform";
import { requiredTests, type Verification } from "../../reproduce";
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
  });
}

export function findUnfair(context: Context, { content, verification }: Verified): Unfair[] {
  const probe = findProbe(context, content)?.probe;
  return probe ? unfairIn(probe, requiredTests(verification.finding), problemStatement(content)) : [];
}

/** Why it can be neither approved nor released, or null. */
export function unfairObjection(context: Context, verified: Verified): string | null {
  const unfair = findUnfair(context, verified);
  if (unfair.length === 0) return null;
  const id = verified.content.instance_id;
  return (
    `The tests of ${id} need ${describeNeeds(unfair)}, which its statement doesn't give. Settle that on its Fairness tab, ` +
    `or with \`bugsmith probe ${id} --settle interface\` or \`--settle leave-out\`.`
  );
}
