import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { jobs, knownPatches } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { NO_MODEL, unfairTests, type VersionContent } from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, enqueue, type Ports, PRIORITY } from "../../platform";
import {
  lacksStatement,
  newestVerification,
  requiredTests,
  type Verification,
  type Version,
  versionOf,
} from "../../reproduce";
import { markEdited } from "../../reproduce/rules";
import { commitEdit, saveEdit } from "../editing/save";
import { briefSchema, withInterface } from "../rules";
import type { SavedEditView } from "../views/instances";
import { assessFairness, isUpToDate, placingFor } from "./assess";
import { findProbe, findUnfair, isKnownPatch, knownPatchesOf } from "./evidence";

export function verifiedVersion(context: Context, id: string): Version & { verification: Verification } {
  authorise(context, "curator");
  const version = versionOf(context, id);
  const verification = newestVerification(context, version.hash);
  if (verification?.state === "verified") return { ...version, verification };
  throw new Refusal("conflict", `The current version of ${id} is not verified here, so its tests can't be tried.`);
}

/** Does nothing where all has been tried. After a probe that ran out of time, it goes on from there. */
export function askForProbe(context: Context, id: string): void {
  authorise(context, "curator");
  atomically(context, () => {
    const version = verifiedVersion(context, id);
    const probe = findProbe(context, version.content)?.probe;
    if (probe?.complete && isUpToDate(context, version, version.verification, probe)) return;
    const placing = placingFor(version.content);
    enqueue(context, { ...placing, kind: "probe", subject: version.hash });
    // Someone is waiting for it now.
    const isWaiting = and(eq(jobs.batch, placing.batch), eq(jobs.kind, "probe"), eq(jobs.state, "queued"));
    context.db.update(jobs).set({ priority: PRIORITY.submission }).where(isWaiting).run();
    audit(context, "instance.probe", id, { version: version.hash });
  });
}

export const settlingSchema = z.enum(["interface", "leave-out"]);
export const settleSchema = z.object({
  id: z.string(),
  by: settlingSchema.describe("Add what they need to the statement, or no longer require them"),
});

/** Makes a new version in which no required test is unfair. No test runs for it. */
export async function settleUnfair(
  context: Context,
  ports: Ports,
  { id, by }: z.infer<typeof settleSchema>,
): Promise<SavedEditView> {
  const version = verifiedVersion(context, id);
  const { content, verification, hash } = version;
  const { unfair, blamed } = findUnfair(context, version);
  if (unfair.length + blamed.length === 0)
    throw new Refusal("conflict", `${id} has no test that is known to be unfair.`);
  if (by === "interface") {
    if (unfair.length === 0)
      throw new Refusal(
        "conflict",
        "These tests need no name or message. Say in the statement what they check, or leave them out.",
      );
    if (lacksStatement(context, version))
      throw new Refusal("conflict", `Write a statement for ${id} first. It may give what the tests need.`);
    const statement = withInterface(
      content.statement,
      unfair.map(({ need }) => need),
    );
    return saveEdit(context, ports, { id, base: hash, texts: { statement }, note: "Gives what the tests need." });
  }

  const tests = [...unfairTests(unfair), ...blamed];
  if (requiredTests(verification.finding).failToPass.every((test) => tests.includes(test))) {
    throw new Refusal(
      "conflict",
      "Every test that shows the bug is unfair, so none would be left. Say more in the statement, or edit the tests.",
    );
  }
  const occasion = { kind: "edit", note: "Leaves the unfair tests out." } as const;
  return atomically(context, () => {
    if (versionOf(context, id).hash !== hash)
      throw new Refusal("conflict", `${id} has just changed. Look at it again.`);
    return commitEdit(context, version, { content: leavingOut(content, tests), parts: ["test"] }, occasion);
  });
}

export function leavingOut(content: VersionContent, tests: readonly string[]): VersionContent {
  if (tests.length === 0) return content;
  return markEdited(
    { ...content, left_out_tests: [...new Set([...(content.left_out_tests ?? []), ...tests])].sort() },
    "test",
  );
}

function requireModel({ config }: Context): void {
  if (!config.connections.hasModel()) throw new Refusal("conflict", NO_MODEL);
}

/** Asks each solver that has not answered yet. The last of them to end starts the hardening itself. */
export function askForHardening(context: Context, id: string): void {
  authorise(context, "curator");
  atomically(context, () => {
    const version = verifiedVersion(context, id);
    const { content, hash } = version;
    requireModel(context);
    if (lacksStatement(context, version))
      throw new Refusal("conflict", `${id} has no statement for a solver to read. Restate it first.`);
    const job = { batch: BATCH.hardening(id), title: content.title };
    const answered = new Set(knownPatchesOf(context, content).map(({ brief }) => brief));
    const due = briefSchema.options.filter((brief) => !answered.has(brief));
    for (const brief of due) enqueue(context, { ...job, kind: "solve", subject: { version: hash, brief } });
    if (due.length === 0) enqueue(context, { ...job, kind: "harden", subject: hash });
    audit(context, "instance.harden", id, { version: hash });
  });
}

export function askForRestating(context: Context, id: string): void {
  authorise(context, "curator");
  atomically(context, () => {
    const { content, hash } = verifiedVersion(context, id);
    requireModel(context);
    enqueue(context, { batch: BATCH.hardening(id), title: content.title, kind: "restate", subject: hash });
    audit(context, "instance.restate", id, { version: hash });
  });
}

/** A passing submission is a known wrong patch for as long as curators hold it to be incorrect. */
export function noteJudgedPatch(
  context: Context,
  content: VersionContent,
  patch_blob: string,
  whyWrong: string | null,
): void {
  const { db } = context;
  const { instance_id, base_commit } = content;
  db.delete(knownPatches)
    .where(and(isKnownPatch(instance_id, patch_blob), eq(knownPatches.brief, "submitted")))
    .run();
  if (whyWrong !== null) {
    const patch = { instance_id, base_commit, patch_blob, label: "wrong", brief: "submitted", note: whyWrong } as const;
    db.insert(knownPatches).values(patch).onConflictDoNothing().run();
  }
  assessFairness(context, instance_id);
}
