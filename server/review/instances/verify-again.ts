import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, enqueue, newestJobIn, newestJobOn } from "../../platform";
import { isOpen } from "../../platform/rules";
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
