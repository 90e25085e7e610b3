import { Refusal } from "../../domain/errors";
import { isOpen } from "../../domain/states";
import type { InstanceView } from "../../views/instances";
import { atomically, audit, type Context } from "../context";
import { BATCH, enqueue, PRIORITY } from "../jobs/enqueue";
import { newestJobIn, newestJobOn } from "../jobs/read";
import { getInstance } from "./read";

/** Runs the current version again, for instance in a container after it was verified locally. */
export function verifyAgain(context: Context, id: string): InstanceView {
  return atomically(context, () => {
    const { version, candidate_id, title } = getInstance(context, id);
    const batch = newestJobOn(context, "verify", version)?.batch ?? BATCH.candidate(candidate_id);
    const newest = newestJobIn(context, batch);
    if (newest && isOpen(newest.state) && newest.kind !== "verify") {
      throw new Refusal(
        "conflict",
        `${id} is still being reproduced, by job ${newest.id}. Wait for that, or cancel it.`,
      );
    }
    enqueue(context, { kind: "verify", subject: version, batch, title, priority: PRIORITY.single });
    audit(context, "instance.verify", id, { version });
    return getInstance(context, id);
  });
}
