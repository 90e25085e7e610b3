import type { InstanceView } from "../../views/instances";
import { atomically, audit, type Context } from "../context";
import { BATCH, enqueue, PRIORITY } from "../jobs/enqueue";
import { newestJobOn } from "../jobs/read";
import { getInstance } from "./read";

/** Runs the current version again, for instance in a container after it was verified locally. */
export function verifyAgain(context: Context, id: string): InstanceView {
  return atomically(context, () => {
    const { version, candidate_id, title } = getInstance(context, id);
    const batch = newestJobOn(context, "verify", version)?.batch ?? BATCH.candidate(candidate_id);
    enqueue(context, { kind: "verify", subject: version, batch, title, priority: PRIORITY.single });
    audit(context, "instance.verify", id, { version });
    return getInstance(context, id);
  });
}
