import { ORPCError } from "@orpc/server";
import { z } from "zod";
import { byName, get, post, put } from "../../platform";
import { getChecklist, getLicenceFiles } from "../checklist/read";
import { getHistory } from "../editing/history";
import { EditConflict, editSchema, saveEdit } from "../editing/save";
import { getTestFile, getTexts, testFileQuerySchema, textsQuerySchema } from "../editing/texts";
import { chooseGoldPatch, choosePatchSchema, getInstance, listInstances, verifyAgain } from "../instances/read";
import { reviewInstance, reviewSchema } from "../reviews/decide";
import { getQueue } from "../reviews/queue";
import { queueRequestSchema } from "../rules/queue";
import {
  conflictView,
  historyEntry,
  instanceSummary,
  instanceView,
  queueView,
  savedEditView,
  textsView,
} from "../views/instances";
import { checklistView, licenceFilesView } from "../views/reviews";

const byEvidence = byName.extend({ verification: z.coerce.number<number>().int().positive().optional() });

export const instances = {
  list: get("/instances", "List the instances")
    .output(z.array(instanceSummary))
    .handler(({ context }) => listInstances(context.services)),
  queue: get("/review-queue", "Search your review queue, a page at a time")
    .input(queueRequestSchema)
    .output(queueView)
    .handler(({ context, input }) => getQueue(context.services, input)),
  get: get("/instances/{id}", "Get an instance with its evidence")
    .input(byEvidence)
    .output(instanceView)
    .handler(({ context, input }) => getInstance(context.services, input.id, input.verification)),
  review: post("/instances/{id}/reviews", "Approve or reject an instance")
    .input(reviewSchema)
    .output(instanceView)
    .handler(({ context, input }) => reviewInstance(context.services, input)),
  choosePatch: put("/instances/{id}/gold-patch", "Make the narrowed or the whole patch gold", 202)
    .input(choosePatchSchema)
    .output(instanceView)
    .handler(({ context, input }) => chooseGoldPatch(context.services, input)),
  verify: post("/instances/{id}/verify", "Verify an instance again", 202)
    .input(byName)
    .output(instanceView)
    .handler(({ context, input }) => verifyAgain(context.services, input.id)),
};

export const checklist = {
  get: get("/instances/{id}/checklist", "Get an instance's checklist for review")
    .input(byEvidence)
    .output(checklistView)
    .handler(({ context, input }) => getChecklist(context.services, input.id, input.verification)),
  licence: get("/instances/{id}/licence", "Get the files that state an instance's licence")
    .input(byEvidence)
    .output(licenceFilesView)
    .handler(({ context, input }) => getLicenceFiles(context.services, input.id, input.verification)),
};

export const editing = {
  texts: get("/instances/{id}/texts", "Get the texts of a version, to edit them")
    .input(textsQuerySchema)
    .output(textsView)
    .handler(({ context, input }) => getTexts(context.services, context.ports, input)),
  testFile: get("/instances/{id}/test-file", "Get a file's text, to add it to the tests")
    .input(testFileQuerySchema)
    .output(textsView)
    .handler(({ context, input }) => getTestFile(context.services, context.ports, input)),
  save: post(
    "/instances/{id}/edits",
    "Edit the statement, gold patch, test or Dockerfile, and verify the new version",
    202,
  )
    .errors({ CONFLICT: { data: conflictView.optional() } })
    .input(editSchema)
    .output(savedEditView)
    .handler(({ context, input }) =>
      saveEdit(context.services, context.ports, input).catch((error: unknown) => {
        if (!(error instanceof EditConflict)) throw error;
        throw new ORPCError("CONFLICT", { message: error.message, data: error.view });
      }),
    ),
  history: get("/instances/{id}/history", "List an instance's versions and what changed")
    .input(byName)
    .output(z.array(historyEntry))
    .handler(({ context, input }) => getHistory(context.services, input.id)),
};
