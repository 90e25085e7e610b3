import { byName, del, get, patch, post, put } from "../../platform";
import { addComment, commentSchema } from "../comments/add";
import { listComments } from "../comments/read";
import { assignReviews, assignSchema } from "../reviews/assign";
import { draftSchema, saveDraft } from "../reviews/draft";
import { releaseLease, takeLease } from "../reviews/lease";
import { skipInstance, skipSchema } from "../reviews/skip";
import { changePolicy, getTeam } from "../reviews/team";
import { undoReview, undoSchema } from "../reviews/undo";
import { reviewPolicySchema } from "../rules/policy";
import { instanceView } from "../views/instances";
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
