import { eq } from "drizzle-orm";
import { versions } from "../../db/schema";
import { Refusal } from "../engine/base";
import { type Context, isCurator } from "./context";

const COLUMNS = { candidate: versions.candidate_id, instance: versions.instance_id };

/** One bug can have an id as a candidate and another as an instance, so a curator who mixes them up is told the other. */
export function unknownId(context: Context, wanted: keyof typeof COLUMNS, id: string): Refusal {
  const given = COLUMNS[wanted === "instance" ? "candidate" : "instance"];
  const other =
    isCurator(context) && context.db.select({ id: COLUMNS[wanted] }).from(versions).where(eq(given, id)).get();
  return new Refusal(
    "not_found",
    `There is no ${wanted} "${id}".${other ? ` That bug's ${wanted} is ${other.id}.` : ""}`,
  );
}
