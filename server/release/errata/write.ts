import { eq } from "drizzle-orm";
import { z } from "zod";
import { errata, erratumEndings, releaseInstances } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { memberships } from "../releases/instances";
import type { ErratumSummary } from "../views/health";
import { findErratum } from "./read";

const reason = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(4000)
  .describe("Anyone can read it, unless the instance is sealed");

export const writeErratumSchema = z.object({
  instance_id: z.string(),
  release: z.string().optional().describe("Whose version is meant. By default, the latest that holds the instance"),
  reason,
});

export const withdrawErratumSchema = z.object({ id: z.coerce.number<number>().int().positive(), reason });

export function writeErratum(context: Context, input: unknown): ErratumSummary {
  authorise(context, "curator");
  const { instance_id, release, reason } = parseInput(writeErratumSchema, input);
  return atomically(context, () => {
    const all = memberships(context, eq(releaseInstances.instance_id, instance_id));
    const member = all.findLast((each) => release === undefined || each.release === release);
    if (!member) {
      const where = release === undefined ? "No release holds" : `Release ${release} doesn't hold`;
      throw new Refusal("not_found", `${where} "${instance_id}".`);
    }
    const erratum = { instance_id, version: member.version, reason, written_by: context.actor };
    const { id } = context.db.insert(errata).values(erratum).returning().get();
    audit(context, "erratum.write", id, { instance_id });
    return findErratum(context, id);
  });
}

/** The erratum stays on show, with why it no longer holds. */
export function withdrawErratum(context: Context, input: unknown): ErratumSummary {
  authorise(context, "curator");
  const { id, reason } = parseInput(withdrawErratumSchema, input);
  return atomically(context, () => {
    const { state, instance_id } = findErratum(context, id);
    if (state !== "open") throw new Refusal("conflict", `Erratum ${id} is already closed, as ${state}.`);
    context.db.insert(erratumEndings).values({ erratum_id: id, reason, written_by: context.actor }).run();
    audit(context, "erratum.withdraw", id, { instance_id });
    return findErratum(context, id);
  });
}
