import { z } from "zod";
import { byNumber, get, post } from "../../platform";
import { drawAudit, drawSchema, getAudit, giveVerdict, listAudits, verdictSchema } from "../audits/audits";
import { auditSummary, auditView } from "../views/audits";

export const audits = {
  audits: get("/quality/audits", "List every audit of a release, newest first")
    .output(z.array(auditSummary))
    .handler(({ context }) => listAudits(context.services)),
  draw: post("/quality/audits", "Draw a random sample of a release", 201)
    .input(drawSchema)
    .output(auditView)
    .handler(({ context, input }) => drawAudit(context.services, input)),
  audit: get("/quality/audits/{id}", "Get an audit's sample, verdicts and precision")
    .input(byNumber)
    .output(auditView)
    .handler(({ context, input }) => getAudit(context.services, input.id)),
  verdict: post("/quality/audits/{id}/verdicts", "Mark a sampled instance sound or not")
    .input(verdictSchema)
    .output(auditView)
    .handler(({ context, input }) => giveVerdict(context.services, input)),
};
