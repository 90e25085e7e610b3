import { z } from "zod";
import { listSome, parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, enqueue, PRIORITY } from "../../platform";
import type { StandingView } from "../views/health";
import { listHealth } from "./read";

export const startChecksSchema = z.object({
  release: z.string().optional().describe("By default, every version that any release holds"),
  instances: z.array(z.string()).default([]).describe("By default, all"),
});

export function queueCheck(
  context: Context,
  { instance_id, verification_id }: Pick<StandingView, "instance_id" | "verification_id">,
  priority?: number,
): void {
  const job = { subject: verification_id, batch: BATCH.health(verification_id), title: instance_id };
  enqueue(context, { kind: "check_health", ...job, priority });
}

/** Queues checks now, whatever the schedule says. */
export function startChecks(context: Context, input: unknown): StandingView[] {
  authorise(context, "curator");
  const { release, instances } = parseInput(startChecksSchema, input);
  const named = new Set(instances);
  const chosen = (): StandingView[] =>
    listHealth(context, release).filter(({ instance_id }) => named.size === 0 || named.has(instance_id));

  return atomically(context, () => {
    const members = chosen();
    const found = new Set(members.map(({ instance_id }) => instance_id));
    const unknown = instances.filter((id) => !found.has(id));
    if (unknown.length > 0) {
      const where = release === undefined ? "No release holds" : `Release ${release} doesn't hold`;
      throw new Refusal("not_found", `${where} ${listSome(unknown)}.`);
    }
    if (members.length === 0)
      throw new Refusal("conflict", "Nothing has been released yet, so there is nothing to check.");
    // Someone is waiting for a single check.
    for (const member of members) queueCheck(context, member, members.length === 1 ? PRIORITY.single : undefined);
    audit(context, "health.check", release ?? "every release", { instances: members.length });
    return chosen();
  });
}
