import { and, desc, eq, isNull, max, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { judgments, reports, triageDecisions } from "../../../db/schema";
import { atomically, authorise, type Context, readSetting, writeSetting } from "../../platform";
import type { Setting } from "../../platform/rules";
import { precisionOf, recallOf } from "../rules/judge";
import type { QualityView } from "../views/triage";

const AUDIT_PERCENT: Setting<number> = { name: "audit_percent", initial: 10 };

export const auditPercentSchema = z.object({ percent: z.int().min(0).max(100) });

/** The draw belongs to the candidate, so every prompt and model is audited on the same ones. */
export function isAudited(context: Context): SQL {
  return sql`(${judgments.verdict} = 'not_harness_bug' and ${reports.draw} < ${readSetting(context, AUDIT_PERCENT) / 100})`;
}

/** For each prompt version and model, its newest verdict on each candidate against what curators now hold. */
export function getQuality(context: Context): QualityView {
  authorise(context, "curator");
  const accepted = sql`${judgments.verdict} = 'harness_bug'`;
  const audited = isAudited(context);
  const how = (...conditions: SQL[]): SQL<number> => sql<number>`total(${and(...conditions)})`;
  const is = (decision: string): SQL => sql`${triageDecisions.decision} = ${decision}`;
  const isNewest = sql`${judgments.id} in (select max(id) from judgments group by candidate_id, prompt_version, model)`;
  const rows = context.db
    .select({
      prompt_version: judgments.prompt_version,
      model: judgments.model,
      accepted: how(accepted),
      accepted_kept: how(accepted, is("keep")),
      accepted_dropped: how(accepted, is("drop")),
      rejected: how(sql`not (${accepted})`),
      audited: how(audited),
      audited_kept: how(audited, is("keep")),
      audited_dropped: how(audited, is("drop")),
      audit_open: how(audited, sql`${triageDecisions.decision} is null`),
    })
    .from(judgments)
    .innerJoin(reports, eq(reports.candidate_id, judgments.candidate_id))
    .leftJoin(triageDecisions, eq(triageDecisions.id, reports.triage_id))
    .where(and(isNewest, isNull(reports.merged_into)))
    .groupBy(judgments.prompt_version, judgments.model)
    .orderBy(desc(max(judgments.id)))
    .all();

  return {
    audit_percent: readSetting(context, AUDIT_PERCENT),
    judges: rows.map((row) => {
      const counts = {
        ...row,
        ofAccepted: { kept: row.accepted_kept, decided: row.accepted_kept + row.accepted_dropped },
        ofAudited: { kept: row.audited_kept, decided: row.audited_kept + row.audited_dropped },
      };
      return { ...row, precision: precisionOf(counts), recall: recallOf(counts) };
    }),
  };
}

export function setAuditPercent(context: Context, percent: number): QualityView {
  authorise(context, "curator");
  atomically(context, () => writeSetting(context, AUDIT_PERCENT, percent));
  return getQuality(context);
}
