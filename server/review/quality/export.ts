import { authorise, type Context } from "../../platform";
import type { Review } from "../reviews/cast";
import { QUESTION_NAMES } from "../rules/rubric";
import { writeSheet } from "../rules/sheets/write";
import { isHidden, listReviewed } from "./reviewed";

type Cell = (review: Review & { title: string }) => string | number | null | undefined;

const COLUMNS: Record<string, Cell> = {
  instance_id: ({ instance_id }) => instance_id,
  title: ({ title }) => title,
  reviewer: ({ reviewer }) => reviewer,
  decision: ({ decision }) => decision,
  ...Object.fromEntries(QUESTION_NAMES.map((name): [string, Cell] => [name, ({ rubric }) => rubric?.[name]])),
  note: ({ note }) => note,
  reviewed_at: ({ created_at }) => created_at,
  seconds: ({ seconds }) => seconds,
  review_kind: ({ kind }) => kind,
  blind: ({ blind }) => (blind ? "yes" : "no"),
  withdrawn: ({ withdrawal }) => (withdrawal?.after_reveal ? "after reveal" : withdrawal ? "yes" : "no"),
  imported_from: ({ imported_from }) => imported_from,
  bugsmith_review: ({ id }) => id,
  version: ({ version }) => version,
  fingerprint: ({ fingerprint }) => fingerprint,
};

/** Every review that the caller may see, oldest first. */
export function exportReviews(context: Context): { csv: string; reviews: number; hidden: number } {
  authorise(context, "curator");
  const all = listReviewed(context).flatMap((version) => version.reviews.map((review) => ({ version, review })));
  const rows = all
    .filter(({ version, review }) => !isHidden(context, version, review))
    .sort((a, b) => a.review.id - b.review.id)
    .map(({ version: { title }, review }) =>
      Object.values(COLUMNS).map((cell) => String(cell({ ...review, title }) ?? "")),
    );
  return { csv: writeSheet([Object.keys(COLUMNS), ...rows]), reviews: rows.length, hidden: all.length - rows.length };
}
