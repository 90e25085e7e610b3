import { z } from "zod";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { recordVersion } from "../../reproduce";
import type { InstanceView } from "../views/instances";
import { getInstance } from "./read";
import { verifyAgain } from "./verify-again";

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
