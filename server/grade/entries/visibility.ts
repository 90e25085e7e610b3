import { eq, not, or, type SQL, sql } from "drizzle-orm";
import { submissions } from "../../../db/schema";
import { type Context, isCurator } from "../../platform";
import type { SubmissionView } from "../views/grading";

// Conditions on the table `submissions`.
export const IS_WITHDRAWN = sql`exists (select 1 from withdrawals
  where withdrawals.submission_id = coalesce(submissions.carried_from, submissions.id))`;
export const IS_PRIVATE = sql`exists (select 1 from entries where entries.name = submissions.name and entries.private)`;
export const IS_HIDDEN = sql`(${IS_WITHDRAWN} or ${IS_PRIVATE})`;

export function isShownTo(context: Context): SQL | undefined {
  return isCurator(context)
    ? undefined
    : or(not(IS_HIDDEN), eq(submissions.account_id, context.caller.account_id ?? ""));
}

export function visibilityOf({ db }: Context, { id }: { id: number }): SubmissionView["visibility"] {
  const holds = (condition: SQL): boolean =>
    db.get(sql`select 1 from submissions where id = ${id} and ${condition}`) !== undefined;
  return holds(IS_WITHDRAWN) ? "withdrawn" : holds(IS_PRIVATE) ? "private" : "public";
}
