import { eq, or } from "drizzle-orm";
import { imports, reports } from "../../../db/schema";
import type { Context } from "../../platform";
import { variablesIn } from "../rules/imported-variables";

/** The variables of the newest Dockerfile that was imported with this candidate, or with one that was merged into it. */
export function importedVariables({ db, blobs }: Context, candidateId: string): Record<string, string> {
  const dockerfile = db
    .select({ files: imports.files })
    .from(reports)
    .innerJoin(imports, eq(imports.candidate_id, reports.candidate_id))
    .where(or(eq(reports.candidate_id, candidateId), eq(reports.merged_into, candidateId)))
    .orderBy(imports.created_at)
    .all()
    .flatMap(({ files }) => files)
    .findLast(({ name }) => /dockerfile/i.test(name));
  return dockerfile ? variablesIn(blobs.readText(dockerfile.blob)) : {};
}
