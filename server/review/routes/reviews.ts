import { z } from "zod";
import { byName, del, download, downloadSchema, get, getFile, patch, post, put } from "../../platform";
import { getReviewQuality, listReviewsBehind } from "../quality/figures";
import { exportReviews, importSheet, sheetOptionsSchema } from "../quality/sheets";
import { addComment, commentSchema, listComments } from "../reviews/comments";
import { undoReview, undoSchema } from "../reviews/decide";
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
import { changePolicy, getTeam } from "../reviews/queue";
import { reviewFilterSchema } from "../rules/quality";
import { reviewPolicySchema } from "../rules/turn";
import { instanceView } from "../views/instances";
import { reviewListView, reviewQualityView, sheetImportView } from "../views/quality";
import { assignmentsView, commentsView, leaseView, reviewDraftView, teamView } from "../views/reviews";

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
