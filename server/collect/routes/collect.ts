import { z } from "zod";
import { byName, byNumber, type Context, del, get, patch, post, put } from "../../platform";
import { getDiscovery, listRepositories, repositoryFilterSchema } from "../discovery/read";
import { decideRepository } from "../discovery/repositories";
import {
  addIssue,
  addSource,
  changeRules,
  newSourceSchema,
  removeSource,
  startDiscovery,
  traceCandidate,
} from "../discovery/sources";
import { readUploads } from "../imports/files/read";
import { importRecords } from "../imports/import";
import { auditPercentSchema, getQuality, setAuditPercent } from "../judge/quality";
import { queueJudging } from "../judge/queue";
import { follow, listMines, startMining, viewMine } from "../mining/mines";
import { discoveryRulesSchema, fixesADaySchema, MOST_IN_TRIAGE, mineRequestSchema, triageFilterSchema } from "../rules";
import { decide, decideSchema, undo } from "../triage/decide";
import { findRepositories, getTriage, listTriage } from "../triage/read";
import { type DiscoveryView, discoveryView, importView, repositoryListView } from "../views/discovery";
import { mineView } from "../views/mining";
import { actionView, qualityView, repositoriesView, triageListView, triageView } from "../views/triage";

/** Makes a handler that answers with how discovery stands after a change. */
function thenDiscovery<Input>(change: (context: Context, input: Input) => unknown) {
  return ({ context, input }: { context: { services: Context }; input: Input }): DiscoveryView => {
    change(context.services, input);
    return getDiscovery(context.services);
  };
}

export const discovery = {
  get: get("/discovery", "Get the sources, the rules, and how discovery stands")
    .output(discoveryView)
    .handler(({ context }) => getDiscovery(context.services)),
  start: post("/discovery/runs", "Run discovery now", 202).output(discoveryView).handler(thenDiscovery(startDiscovery)),
  changeRules: patch("/discovery/rules", "Change the rules or the schedule")
    .input(discoveryRulesSchema.partial())
    .output(discoveryView)
    .handler(thenDiscovery(changeRules)),
  addSource: post("/discovery/sources", "Add a search, list, archive or repository", 202)
    .input(newSourceSchema)
    .output(discoveryView)
    .handler(thenDiscovery(addSource)),
  removeSource: del("/discovery/sources/{id}", "Remove a source, and keep what it found")
    .input(byNumber)
    .output(discoveryView)
    .handler(thenDiscovery((services, input: { id: number }) => removeSource(services, input.id))),
  addIssue: post("/discovery/issues", "Make a candidate of an issue or pull request", 202)
    .input(z.object({ url: z.string().max(2000) }))
    .output(triageView)
    .handler(({ context: { services }, input }) => getTriage(services, addIssue(services, input.url))),
  trace: post("/candidates/{id}/trace", "Ask GitHub for a candidate's issue and fix", 202)
    .input(byName)
    .output(triageView)
    .handler(({ context: { services }, input }) => getTriage(services, traceCandidate(services, input.id))),
  repositories: get("/repositories", "List the repositories, with why each was kept or dropped")
    .input(repositoryFilterSchema)
    .output(repositoryListView)
    .handler(({ context, input }) => listRepositories(context.services, input)),
  decideRepository: put("/repositories/{id}/decision", "Keep or drop a repository")
    .input(byNumber.extend({ keep: z.boolean() }))
    .output(discoveryView)
    .handler(
      thenDiscovery((services, input: { id: number; keep: boolean }) =>
        decideRepository(services, input.id, input.keep),
      ),
    ),
};

export const mining = {
  list: get("/mines", "List the repositories whose histories are mined")
    .output(z.array(mineView))
    .handler(({ context }) => listMines(context.services)),
  start: post("/mines", "Make candidates of the fixes in a repository's history", 202)
    .input(mineRequestSchema)
    .output(mineView)
    .handler(({ context: { services }, input }) => viewMine(services, startMining(services, input))),
  follow: put("/mines/{id}/following", "Follow a repository, or stop following it")
    .input(byNumber.extend({ fixes_a_day: fixesADaySchema }))
    .output(mineView)
    .handler(({ context: { services }, input }) => viewMine(services, follow(services, input.id, input.fixes_a_day))),
};

export const imports = {
  upload: post("/imports", "Import issues and instances from files and archives")
    .input(
      z.object({
        files: z.union([z.file(), z.array(z.file()).min(1)]),
        paths: z.array(z.string()).optional().describe("Each file's place in a folder, where it has one"),
      }),
    )
    .output(importView)
    .handler(({ context, input }) => {
      const files = [input.files].flat().map((file, index) => new File([file], input.paths?.[index] ?? file.name));
      return importRecords(context.services, readUploads(files));
    }),
};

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
