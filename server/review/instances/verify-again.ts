import { z } from "zod";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, enqueue, newestJobIn, newestJobOn } from "../../platform";
import { isOpen } from "../../platform/rules";
import { recordVersion } from "../../reproduce";
import type { InstanceView } from "../views/instances";
import { getInstance } from "./read";

export function requireNotReproducing(context: Context, id: string, batch: string): void {
  const newest = newestJobIn(context, batch);
  if (newest && isOpen(newest.state) && newest.kind !== "verify" && newest.kind !== "suite") {
    throw new Refusal("conflict", `${id} is still being reproduced, by job ${newest.id}. Wait for that, or cancel it.`);
  }
}

/** Runs the current version again, for instance in a container after it was verified locally. */
export function verifyAgain(context: Context, id: string): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const { version, candidate_id, title } = getInstance(context, id);
    const batch = newestJobOn(context, "verify", version)?.batch ?? BATCH.candidate(candidate_id);
    requireNotReproducing(context, id, batch);
    enqueue(context, { kind: "verify", subject: version, batch, title });
    audit(context, "instance.verify", id, { version });
    return getInstance(context, id);
  });
}

export const choosePatchSchema = z.object({ id: z.string(), patch: z.enum(["narrowed", "whole"]) });

/** Makes the other of the two patches gold. That is another version, with its own verification and review. */
export function chooseGoldPatch(context: Context, { id, patch }: z.infer<typeof choosePatchSchema>): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const instance = getInstance(context, id);
    const { narrowing, content, candidate_id, workspace_blob } = instance;
    if (!narrowing) throw new Refusal("conflict", `${id} has no narrowed patch.`);
    const gold_patch_blob = narrowing[`${patch}_patch_blob`];
    if (gold_patch_blob === content.gold_patch_blob) return instance;
    const occasion = { kind: "choose_patch", note: `The ${patch} patch.` } as const;
    const version = recordVersion(context, candidate_id, { ...content, gold_patch_blob }, workspace_blob, occasion);
    audit(context, "instance.choose_patch", id, { patch, version });
    return verifyAgain(context, id);
  });
}
