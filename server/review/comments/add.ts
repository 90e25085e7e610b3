import { z } from "zod";
import { comments } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { currentUnderReview } from "../instances/summaries";
import { lineAnchorSchema } from "../rules/line-anchor";
import { noteSchema } from "../rules/rubric";
import type { CommentsView } from "../views/reviews";
import { listComments } from "./read";

export const commentSchema = z.object({
  id: z.string(),
  body: noteSchema.trim().min(1, "A comment needs some text"),
  anchor: lineAnchorSchema.optional().describe("The line of a patch or log that it is about"),
});

export function addComment(context: Context, { id, body, anchor }: z.infer<typeof commentSchema>): CommentsView {
  authorise(context, "curator");
  if (anchor && !context.blobs.has(anchor.blob)) throw new Refusal("not_found", `There is no blob ${anchor.blob}.`);
  return atomically(context, () => {
    const { version } = currentUnderReview(context, id);
    const comment = context.db
      .insert(comments)
      .values({ instance_id: id, version, author: context.actor, body, anchor })
      .returning({ id: comments.id })
      .get();
    audit(context, "comment.add", id, { comment: comment.id });
    return listComments(context, id);
  });
}
