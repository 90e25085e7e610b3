import { z } from "zod";
import { byName, get, post, put } from "../../platform";
import { auditPercentSchema, getQuality, setAuditPercent } from "../judge/quality";
import { queueJudging } from "../judge/queue";
import { MOST_IN_TRIAGE, triageFilterSchema } from "../rules/triage";
import { decide, decideSchema, undo } from "../triage/decide";
import { findRepositories, getTriage, listTriage } from "../triage/read";
import { actionView, qualityView, repositoriesView, triageListView, triageView } from "../views/triage";

export const triage = {
  list: get("/triage", "Search the ranked queue of candidates")
    .input(triageFilterSchema)
    .output(triageListView)
    .handler(({ context, input }) => listTriage(context.services, input)),
  repositories: get("/triage-repositories", "Search the repositories that have candidates")
    .input(z.object({ q: z.string().max(300).optional() }))
    .output(repositoriesView)
    .handler(({ context, input }) => findRepositories(context.services, input.q)),
  get: get("/triage/{id}", "Get a candidate's issue, patch, judgments and imports")
    .input(byName)
    .output(triageView)
    .handler(({ context, input }) => getTriage(context.services, input.id)),
  decide: post("/triage/decisions", "Keep, drop or relabel. Keeping starts reproduction")
    .input(decideSchema)
    .output(actionView)
    .handler(({ context, input }) => decide(context.services, input)),
  undo: post("/triage/decisions/{id}/undo", "Take a decision back")
    .input(byName)
    .output(actionView)
    .handler(({ context, input }) => undo(context.services, input.id)),
};

export const judge = {
  start: post("/judge", "Judge these candidates, or all that are due", 202)
    .input(z.object({ ids: z.array(z.string()).max(MOST_IN_TRIAGE).optional() }).optional())
    .output(z.object({ ids: z.array(z.string()) }))
    .handler(({ context, input }) => ({ ids: queueJudging(context.services, input?.ids ?? []) })),
  quality: get("/judge/quality", "Get precision and recall by prompt version and model")
    .output(qualityView)
    .handler(({ context }) => getQuality(context.services)),
  setAudit: put("/judge/audit", "Set the share of rejections that curators audit")
    .input(auditPercentSchema)
    .output(qualityView)
    .handler(({ context, input }) => setAuditPercent(context.services, input.percent)),
};
