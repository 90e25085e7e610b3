import { isNull } from "drizzle-orm";
import { z } from "zod";
import { valuesIn } from "../../../db/rows";
import { reviews, reviewWithdrawals } from "../../../db/schema";
import { clip, parseInput, pick } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import type { Review } from "../instances/dossiers";
import { QUESTION_NAMES, writeSheet } from "../rules";
import { type RowProblem, readReviews } from "../rules/sheets/reviews";
import type { SheetImportView } from "../views/quality";
import { type ImportPlan, planImport } from "./plan-import";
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

/** A form sends text where JSON sends a boolean. */
const flag = z.union([z.boolean(), z.stringbool()]);

const oneOrMore = z.union([z.string(), z.array(z.string())]).optional();

export const sheetOptionsSchema = z.object({
  preview: flag.default(false).describe("Say what would happen, and store nothing"),
  reviewer: z.string().trim().min(1).max(100).optional().describe("For a sheet that names none. The default is you"),
  blind: flag.default(true).describe("Whether its curators labelled independently, and so count towards agreement"),
  reviewers: oneOrMore.describe("The reviewers whose names are titles of columns, as a list or with commas between"),
  ignore: oneOrMore.describe("The titles of columns to leave out"),
});

function store({ db }: Context, row: ImportPlan["fresh"][number], sheet: string): void {
  const { target, created_at, withdrawal } = row;
  const { id } = db
    .insert(reviews)
    .values({
      ...pick(row, "decision", "reviewer", "note", "kind", "rubric", "needed", "blind", "seconds"),
      version: target.version,
      fingerprint: target.verification?.fingerprint,
      imported_from: sheet,
      created_at: created_at ?? undefined,
    })
    .returning({ id: reviews.id })
    .get();
  if (withdrawal)
    db.insert(reviewWithdrawals)
      .values({ review_id: id, ...withdrawal })
      .run();
}

/** A name that came from a sheet is left out, as it may be a title that 0.1.0 mistook for one. */
const reviewersHere = ({ db }: Context): string[] => valuesIn(db, reviews.reviewer, isNull(reviews.imported_from));

/** Turns a label sheet's rows into reviews, in one transaction. */
export function importSheet(
  context: Context,
  file: { name: string; bytes: Uint8Array },
  input: unknown = {},
): SheetImportView {
  authorise(context, "admin");
  const {
    preview,
    reviewer = context.actor,
    blind,
    ignore = [],
    reviewers = [],
  } = parseInput(sheetOptionsSchema, input);
  const name = clip(file.name, 200) || "label sheet";
  const named = [reviewers].flat().flatMap((text) => [text, ...text.split(",")]);
  const people = [reviewer, ...named, ...reviewersHere(context)];
  const sheet = readReviews({ name, bytes: file.bytes }, { reviewer, blind, ignore: [ignore].flat(), people });
  const where = ({ row, column }: Omit<RowProblem, "reason">): string =>
    `${name}, row ${row}${column ? `, column "${column}"` : ""}`;

  const { fresh, unchanged, problems } = preview
    ? planImport(context, name, sheet.reviews)
    : atomically(context, () => {
        const plan = planImport(context, name, sheet.reviews);
        for (const row of plan.fresh) store(context, row, name);
        if (plan.fresh.length > 0) audit(context, "review.import", name, { reviews: plan.fresh.length });
        return plan;
      });

  // A row that names no instance is one problem, however many curators labelled it.
  const distinct = new Map([...sheet.problems, ...problems].map((each) => [where(each) + each.reason, each]));
  return {
    preview,
    imported: fresh.length,
    unchanged,
    rejected: [...distinct.values()]
      .sort((a, b) => a.row - b.row)
      .map((problem) => ({ where: where(problem), reason: problem.reason })),
    unlabelled: sheet.unlabelled,
    columns: sheet.columns,
    first_reviews: fresh.slice(0, 20).map((row) => ({
      where: `row ${row.row}`,
      instance_id: row.target.instance_id,
      reviewer: row.reviewer,
      decision: row.decision,
    })),
  };
}
