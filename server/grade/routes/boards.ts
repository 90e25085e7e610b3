import { z } from "zod";
import { LIMITS, megabytes, Refusal } from "../../engine/base";
import { byName, download, downloadSchema, get, getFile, patch, post, streamedSchema, streamOf } from "../../platform";
import { packed } from "../../release/rules";
import { benchRequestSchema, browseBench, listSolvers, solversRequestSchema } from "../boards/bench";
import { importReported, removeReported, reportedImportSchema, reportedRemovalSchema } from "../boards/import";
import {
  boardRequestSchema,
  compareSystems,
  comparisonRequestSchema,
  figureFileSchema,
  figureRequestSchema,
  getFigure,
  getFigureFile,
  getLeaderboard,
  getSystem,
  listBoards,
  systemRequestSchema,
} from "../boards/leaderboard";
import { exportSite } from "../boards/site";
import { askForOpinion, getPair, listPairs, pairsSchema, voteOnPair, voteSchema } from "../confirm/pairs";
import { changeAndCatchUp } from "../entries/change";
import { entryChangeSchema, getEntry } from "../entries/entry";
import { figureSchema } from "../rules/figures/data";
import {
  benchView,
  boardSummary,
  comparisonView,
  entryView,
  leaderboardView,
  pairsView,
  pairView,
  reportedImportView,
  solversView,
  systemView,
} from "../views/boards";

async function readAll(files: readonly File[]): Promise<{ name: string; bytes: Uint8Array }[]> {
  if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.resultsBytes) {
    throw new Refusal("bad_input", `The files are over ${megabytes(LIMITS.resultsBytes)} together.`);
  }
  return Promise.all(files.map(async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) })));
}

export const boards = {
  list: get("/boards", "List the releases and the boards of reported results")
    .output(z.array(boardSummary))
    .handler(({ context }) => listBoards(context.services)),
  get: get("/boards/{name}", "Get a leaderboard, or a slice of it")
    .input(boardRequestSchema)
    .output(leaderboardView)
    .handler(({ context, input }) => getLeaderboard(context.services, input)),
  system: get("/boards/{name}/system", "Get one system's standing and results")
    .input(systemRequestSchema)
    .output(systemView)
    .handler(({ context, input }) => getSystem(context.services, input)),
  compare: get("/boards/{name}/comparison", "Compare two systems, with no correction")
    .input(comparisonRequestSchema)
    .output(comparisonView)
    .handler(({ context, input }) => compareSystems(context.services, input)),
  instances: get("/boards/{name}/instances", "Search a board's instances")
    .input(benchRequestSchema)
    .output(benchView)
    .handler(({ context, input }) => browseBench(context.services, input)),
  solvers: get("/boards/{name}/instances/{id}", "List what each system did on an instance")
    .input(solversRequestSchema)
    .output(solversView)
    .handler(({ context, input }) => listSolvers(context.services, input)),
  figure: get("/boards/{name}/figures/{figure}", "Get the numbers behind a picture")
    .input(figureRequestSchema)
    .output(figureSchema)
    .handler(({ context, input }) => getFigure(context.services, input)),
  figureFile: getFile("/boards/{name}/figures/{figure}/file", "Download a picture as CSV or SVG")
    .input(figureFileSchema)
    .output(downloadSchema)
    .handler(({ context, input }) => {
      const { text, name, type } = getFigureFile(context.services, input);
      return download(text, name, type);
    }),
  site: getFile("/boards/{name}/site", "Download a leaderboard and its downloads as a static site")
    .input(z.object({ name: z.string(), evidence: z.union([z.boolean(), z.stringbool()]).default(true) }))
    .output(streamedSchema)
    .handler(({ context, input }) => {
      const body = streamOf(packed("tar.gz", `${input.name}-site`, exportSite(context.services, input)));
      const disposition = `attachment; filename="${input.name}-site.tar.gz"`;
      return { headers: { "content-type": "application/gzip", "content-disposition": disposition }, body };
    }),
  import: post("/boards", "Import results that were graded elsewhere")
    .input(reportedImportSchema.extend({ files: z.union([z.file(), z.array(z.file()).min(1)]) }))
    .output(reportedImportView)
    .handler(async ({ context, input }) =>
      importReported(context.services, input, await readAll([input.files].flat())),
    ),
  remove: post("/boards/{name}/removal", "Remove a reported board, or a system from it")
    .input(reportedRemovalSchema)
    .output(z.object({ removed: z.int().describe("Systems") }))
    .handler(({ context, input }) => removeReported(context.services, input)),
};

export const entries = {
  get: get("/entry", "Get an entry of yours, with its uploads")
    .input(z.object({ name: z.string() }))
    .output(entryView)
    .handler(({ context, input }) => getEntry(context.services, input.name)),
  change: patch("/entry", "Publish an entry, keep it private, or withdraw it")
    .meta({ postedBy: "submitter" })
    .input(entryChangeSchema)
    .output(entryView)
    .handler(({ context, input }) => changeAndCatchUp(context.services, input).entry),
};

export const confirm = {
  list: get("/passing-patches", "List passing patches to confirm, blind to the system")
    .input(pairsSchema)
    .output(pairsView)
    .handler(({ context, input }) => listPairs(context.services, input)),
  get: get("/passing-patches/{id}", "Get a passing patch with its gold patch")
    .input(byName)
    .output(pairView)
    .handler(({ context, input }) => getPair(context.services, input.id)),
  vote: post("/passing-patches/{id}/votes", "Say whether a passing patch is correct")
    .input(voteSchema)
    .output(pairView)
    .handler(({ context, input }) => voteOnPair(context.services, input)),
  ask: post("/passing-patches/{id}/opinions", "Ask the model for an opinion, which never counts", 202)
    .input(byName)
    .output(pairView)
    .handler(({ context, input }) => askForOpinion(context.services, input.id)),
};
