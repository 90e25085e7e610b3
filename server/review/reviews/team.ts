import { atomically, authorise, type Context, listCurators, readSetting, writeSetting } from "../../platform";
import { allows } from "../../platform/rules";
import { countTurns } from "../instances/current";
import { REVIEW_POLICY, type ReviewPolicy } from "../rules/policy";
import type { TeamView } from "../views/reviews";

export function getTeam(context: Context): TeamView {
  authorise(context, "curator");
  return {
    ...readSetting(context, REVIEW_POLICY),
    curators: listCurators(context),
    may_change_policy: allows(context.caller.role, "admin"),
    turns: countTurns(context),
  };
}

export function changePolicy(context: Context, { reviews_needed, lease_seconds }: Partial<ReviewPolicy>): TeamView {
  authorise(context, "admin");
  atomically(context, () => {
    const before = readSetting(context, REVIEW_POLICY);
    writeSetting(context, REVIEW_POLICY, {
      reviews_needed: reviews_needed ?? before.reviews_needed,
      lease_seconds: lease_seconds ?? before.lease_seconds,
    });
  });
  return getTeam(context);
}
