import { and, asc, eq, ne } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { comments } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { currentUnderReview, underReview } from "../instances/dossiers";
import { hasReviewed, lineAnchorSchema, noteSchema } from "../rules";
import type { CommentsView } from "../views/instances";

/** The versions that are under blind review, or were when an edit replaced them, while the reader has yet to review. */
function blindVersions(context: Context, id: string): Set<string> {
  const all = underReview(context, id);
  const current = currentUnderReview(context, id, all);
  const awaited = all.filter(
    ({ needed, consensus }) => needed > 1 && consensus.outcome === null && !hasReviewed(consensus, context.actor),
  );
  if (!awaited.includes(current)) return new Set();
  // Not by state, which anyone can change for a while by verifying again.
  return new Set(awaited.flatMap(({ summary, version }) => (summary.verified ? version : [])));
}

export function hasOthersComments({ db, actor }: Context, id: string, version: string): boolean {
  const byOthers = and(eq(comments.instance_id, id), eq(comments.version, version), ne(comments.author, actor));
  return hasRow(db, comments, byOthers);
}

/** Oldest first. A comment can give a verdict away, so those on a version under blind review wait for the reader's own. */
export function listComments(context: Context, id: string): CommentsView {
  authorise(context, "curator");
  const blind = blindVersions(context, id);
  const all = context.db.select().from(comments).where(eq(comments.instance_id, id)).orderBy(asc(comments.id)).all();
  const shown = all.filter(({ version, author }) => !blind.has(version) || author === context.actor);
  return { comments: shown.map(({ instance_id: _, ...comment }) => comment), hidden: all.length - shown.length };
}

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
