import { ORPCError } from "@orpc/server";
import { z } from "zod";
import { byName, del, download, downloadSchema, get, getFile, patch, post, put } from "../../platform";
import { getChecklist, getLicenceFiles } from "../checklist/read";
import { EditConflict, editSchema, getHistory, saveEdit } from "../editing/save";
import { getTestFile, getTexts, testFileQuerySchema, textsQuerySchema } from "../editing/texts";
import { chooseGoldPatch, choosePatchSchema, getInstance, listInstances, verifyAgain } from "../instances/read";
import { getReviewQuality, listReviewsBehind } from "../quality/figures";
import { exportReviews, importSheet, sheetOptionsSchema } from "../quality/sheets";
import { addComment, commentSchema, listComments } from "../reviews/comments";
import { reviewInstance, reviewSchema, undoReview, undoSchema } from "../reviews/decide";
import {
  assignReviews,
  assignSchema,
  draftSchema,
  releaseLease,
  saveDraft,
  skipInstance,
  skipSchema,
  takeLease,
} from "../reviews/places";
import { changePolicy, getQueue, getTeam } from "../reviews/queue";
import { queueRequestSchema, reviewFilterSchema, reviewPolicySchema } from "../rules";
import {
  assignmentsView,
  checklistView,
  commentsView,
  conflictView,
  historyEntry,
  instanceSummary,
  instanceView,
  leaseView,
  licenceFilesView,
  queueView,
  reviewDraftView,
  savedEditView,
  teamView,
  textsView,
} from "../views/instances";
import { reviewListView, reviewQualityView, sheetImportView } from "../views/quality";

export const byEvidence = byName.extend({ verification: z.coerce.number<number>().int().positive().optional() });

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

export const reviews = {
  team: get("/review-policy", "Get the policy, the curators and what awaits you")
    .output(teamView)
    .handler(({ context }) => getTeam(context.services)),
  changePolicy: patch("/review-policy", "Set the number of reviews, or a lease's length")
    .input(reviewPolicySchema.partial())
    .output(teamView)
    .handler(({ context, input }) => changePolicy(context.services, input)),
  assign: post("/assignments", "Share instances out among curators")
    .input(assignSchema)
    .output(assignmentsView)
    .handler(({ context, input }) => assignReviews(context.services, input)),
  lease: put("/instances/{id}/lease", "Take or renew a place among its reviewers")
    .input(byName)
    .output(leaseView)
    .handler(({ context, input }) => takeLease(context.services, input.id)),
  release: del("/instances/{id}/lease", "Give your place back")
    .input(byName)
    .output(leaseView)
    .handler(({ context, input }) => releaseLease(context.services, input.id)),
  saveDraft: put("/instances/{id}/draft", "Save your unfinished review")
    .input(draftSchema)
    .output(reviewDraftView.nullable())
    .handler(({ context, input }) => saveDraft(context.services, input)),
  skip: put("/instances/{id}/skip", "Leave an instance to the others, or take it back")
    .input(skipSchema)
    .output(instanceView)
    .handler(({ context, input }) => skipInstance(context.services, input)),
  undo: post("/instances/{id}/reviews/undo", "Take your newest review back")
    .input(undoSchema)
    .output(instanceView)
    .handler(({ context, input }) => undoReview(context.services, input)),
  comments: get("/instances/{id}/comments", "List an instance's comments")
    .input(byName)
    .output(commentsView)
    .handler(({ context, input }) => listComments(context.services, input.id)),
  comment: post("/instances/{id}/comments", "Comment on an instance, or on a line of a patch or log", 201)
    .input(commentSchema)
    .output(commentsView)
    .handler(({ context, input }) => addComment(context.services, input)),
};

export const quality = {
  figures: get("/quality", "Get review throughput and agreement")
    .output(reviewQualityView)
    .handler(({ context }) => getReviewQuality(context.services)),
  reviews: get("/quality/reviews", "List the reviews behind a figure")
    .input(reviewFilterSchema)
    .output(reviewListView)
    .handler(({ context, input }) => listReviewsBehind(context.services, input)),
  export: getFile("/quality/export", "Download the reviews as CSV, without those that are still blind")
    .output(downloadSchema)
    .handler(({ context }) => download(exportReviews(context.services).csv, "reviews.csv", "text/csv; charset=utf-8")),
  import: post("/quality/import", "Import a label sheet as reviews, or preview that")
    .input(sheetOptionsSchema.extend({ file: z.file() }))
    .output(sheetImportView)
    .handler(async ({ context, input: { file, ...options } }) =>
      importSheet(context.services, { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }, options),
    ),
};
