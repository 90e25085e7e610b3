import { eq, sql } from "drizzle-orm";
import { candidateKeys, instances, versions } from "../../../db/schema";
import { clip, groupBy, listSome, Refusal } from "../../engine/base";
import type { Context } from "../../platform";
import { parseIssueAddress } from "../../platform/rules";
import type { SheetReview } from "../rules/sheets/reviews";
import type { ReviewedVersion } from "./reviewed";

/** Each instance under its id, and as `owner/name#7` and `name#7` for its pull request and each of its issues. */
function namesOfInstances({ db }: Context): Map<string, { id: string }[]> {
  const field = <Value>(path: string) => sql<Value>`${versions.content} ->> ${path}`;
  const rows = db
    .select({
      id: instances.id,
      repo: field<string>("$.repo"),
      pull: field<number | null>("$.pull"),
      issue_url: field<string | null>("$.issue_url"),
      known: { repo: candidateKeys.repo, number: candidateKeys.mark },
    })
    .from(instances)
    .innerJoin(versions, eq(versions.hash, instances.current_version))
    .leftJoin(candidateKeys, eq(candidateKeys.candidate_id, versions.candidate_id))
    .all();
  const names = rows.flatMap(({ id, repo, pull, issue_url, known }) => {
    const addresses = [{ repo, number: pull }, parseIssueAddress(issue_url ?? ""), known].flatMap((each) =>
      each?.number ? `${each.repo}#${each.number}` : [],
    );
    return [id, ...addresses, ...addresses.map((address) => address.replace(/.*\//, ""))].map((name) => ({ id, name }));
  });
  return groupBy(names, ({ name }) => name.toLowerCase());
}

/** Finds the version that a row is about, with all the versions of its instance. */
export function versionFinder(
  context: Context,
  reviewed: readonly ReviewedVersion[],
): (row: SheetReview) => { target: ReviewedVersion; all: ReviewedVersion[] } {
  const byName = namesOfInstances(context);
  const byInstance = groupBy(reviewed, ({ instance_id }) => instance_id);
  // Other collections number an id by its issue, where Bugsmith uses the pull request.
  const asAddress = (name: string): string => name.replace(/^([^_]+)__(.+)-(\d+)$/, "$1/$2#$3");
  const idsFor = (name: string): string[] =>
    (byName.get(name) ?? byName.get(asAddress(name)) ?? []).map(({ id }) => id);

  return ({ names, version }) => {
    const matches = names.map((name) => idsFor(name.toLowerCase())).filter((ids) => ids.length > 0);
    const mentioned = [...new Set(matches.flat())].sort();
    const [id, ...others] = mentioned.filter((each) => matches.every((ids) => ids.includes(each)));
    if (mentioned.length === 0) {
      const tried = names.map((name) => `"${clip(name, 100)}"`).join(" or ");
      throw new Refusal("bad_input", `There is no instance ${tried}. Reproduce it, then import the sheet again.`);
    }
    if (!id || others.length > 0) {
      throw new Refusal("bad_input", `It may mean any of ${listSome(mentioned)}. Name one by its id alone.`);
    }
    const all = byInstance.get(id) ?? [];
    const target = all.find((each) => (version ? each.version.startsWith(version) : each.is_current));
    if (!target) throw new Refusal("bad_input", `${id} has no version ${clip(version ?? "", 70)}.`);
    return { target, all };
  };
}
