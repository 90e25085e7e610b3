import type { Passport } from "../../collect/rules";
import { pick } from "../../engine/base";
import type { Context } from "../../platform";
import type { Row } from "../../platform/rules";
import { findVersion, newestVerification } from "../../reproduce";
import { whoMatches } from "../../review/rules";
import { type DatasetInstance, datasetRow } from "../rules/exports/dataset";
import { withPassports } from "../rules/exports/jsonl";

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
