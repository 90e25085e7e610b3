import { z } from "zod";
import { atomically, audit, authorise, type Context } from "../../platform";
import { currentUnderReview } from "../instances/summaries";
import { isBlankDraft, noteSchema, rubricSchema } from "../rules/rubric";
import type { ReviewDraftView } from "../views/reviews";
import { setPlace } from "./places";

export const draftSchema = z.object({
  id: z.string(),
  version: z.string().max(64).optional().describe("The version that was looked at"),
  rubric: rubricSchema.prefault({}),
  note: noteSchema.default(""),
});

/** A curator has one draft for an instance, which outlasts leases and edits. Saving a blank one discards it. */
export function saveDraft(context: Context, { id, ...written }: z.infer<typeof draftSchema>): ReviewDraftView | null {
  authorise(context, "curator");
  return atomically(context, () => {
    const { version, places, needed } = currentUnderReview(context, id);
    const draft = isBlankDraft(written) ? null : { ...written, version: written.version ?? version };
    const hadOne = places.some((place) => place.reviewer === context.actor && place.draft);
    setPlace(context, id, { draft });
    // A rejection needs a note and an approval doesn't, so a logged draft would hint at a blind verdict.
    const isLogged = needed === 1 && hadOne !== (draft !== null);
    if (isLogged) audit(context, draft ? "review.draft" : "review.discard_draft", id);
    return draft;
  });
}
