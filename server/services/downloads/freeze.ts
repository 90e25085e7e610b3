import type { Row } from "../../domain/columns";
import { pick } from "../../domain/group-by";
import type { Passport } from "../../domain/passport";
import { whoMatches } from "../../domain/review/reported-failure";
import { type DatasetInstance, datasetRow } from "../../formats/dataset";
import { withPassports } from "../../formats/exports/jsonl";
import type { Context } from "../context";
import { findVersion, newestVerification } from "../instances/evidence";

/** The rows of a new release, from which all its downloads derive. */
export function releaseRows(
  context: Context,
  release: Pick<Passport, "release" | "sealed">,
  instances: readonly DatasetInstance[],
): Row[] {
  const members = instances.map((instance) => {
    const match = newestVerification(context, instance.version)?.finding.match ?? null;
    return {
      row: { ...datasetRow(instance), failure_matched_by: whoMatches(match) },
      // As it was stored, without the component that reviewers settled on, so that it hashes to its version.
      content: findVersion(context, instance.version).content,
      ...pick(instance, "required", "suite", "platform"),
      failure: match?.excerpt,
    };
  });
  return withPassports(release, members);
}
