import { refuse } from "../../../collect/rules";
import { LIMITS, Refusal, squeezeSpaces } from "../../../engine/base";
import { parseIssueAddress, parseRepositoryAddress } from "../../../platform/rules";
import type { Cast } from "../consensus";
import { QUESTION_NAMES, type Rubric, rubricSchema } from "../rubric";
import { type Field, LABEL_SHEET, namesInstance } from "./headers";
import { type Column, layoutOf, type Seat } from "./layout";
import { readSheet, type SheetFile } from "./table";
import {
  dateReader,
  isBlank,
  isPutOff,
  isTick,
  readAnswer,
  readApproval,
  readNumber,
  readYes,
  unreadable,
} from "./values";

const LONGEST = { reviewer: 254, note: 20_000 };

export interface RowProblem {
  row: number;
  /** The reviewer's, in a sheet with a column a reviewer. */
  column: string | null;
  reason: string;
}

export interface SheetReview extends Omit<RowProblem, "reason">, Omit<Cast, "needed"> {
  /** Each way in which the row names its instance: an id, or `owner/name#7`. */
  names: string[];
  version: string | null;
  rubric: Rubric | null;
  note: string;
  seconds: number | null;
  created_at: string | null;
  /** Bugsmith's own export wrote it. */
  exported: boolean;
}

interface SheetOptions {
  /** For a sheet that names none. */
  reviewer: string;
  blind: boolean;
  ignore: readonly string[];
  /** The names that a column's title may stand for. */
  people?: readonly string[];
}

interface SheetReviews {
  reviews: SheetReview[];
  problems: RowProblem[];
  unlabelled: number;
  columns: { title: string; read_as: string | null; is_unknown: boolean }[];
}

function namesIn(columns: readonly Column[], cells: readonly string[], repo: string): string[] {
  return columns.flatMap(({ field, index }) => {
    const cell = cells[index] ?? "";
    if (!namesInstance(field) || isBlank(cell)) return [];
    const address = parseIssueAddress(cell);
    if (address) return `${address.repo}#${address.number}`;
    // A bare number under "id" is as likely to count the rows.
    const number = field === "number" && repo && readNumber(cell);
    return number ? `${parseRepositoryAddress(repo) ?? repo}#${number}` : cell;
  });
}

/** SWE-bench Verified's rule. One bad answer rejects, and approving takes all of them. */
function approvesByRubric({ underspecified, unfair_tests }: Rubric, otherIssues: string): boolean {
  if (Math.max(underspecified ?? 0, unfair_tests ?? 0) >= 2 || (!isBlank(otherIssues) && readYes(otherIssues)))
    return false;
  if (underspecified !== null && unfair_tests !== null && !isPutOff(otherIssues)) return true;
  refuse(
    "Its rubric is not filled in, so it gives no decision. Score both questions from 0 to 3, or add a Decision column.",
  );
}

/** Gives null for a row that this seat has not labelled. */
function seatReader(seat: Seat, options: SheetOptions): (row: number, cells: string[]) => SheetReview | null {
  const columnOf = (field: Field): Column | undefined => seat.columns.find((column) => column.field === field);
  const readDay = dateReader(columnOf("date")?.values ?? []);
  const marks = {
    excludes: seat.decision?.field === "exclusion",
    hasTicks: seat.decision?.values.some(isTick) ?? false,
  };
  const noteColumns = seat.columns.filter(({ field }) => field === "note").sort((a, b) => a.index - b.index);

  return (row, cells) => {
    const text = (field: Field): string => cells[columnOf(field)?.index ?? -1] ?? "";
    const read = <Value>(field: Field, reader: (cell: string) => Value): Value | null =>
      isBlank(text(field)) ? null : reader(text(field));
    const label = seat.decision ? (cells[seat.decision.index] ?? "") : text("underspecified") + text("unfair_tests");
    if (seat.decision ? isBlank(label) : label + text("other_issues") === "") return null;

    const rubric = rubricSchema.parse(
      Object.fromEntries(QUESTION_NAMES.map((name) => [name, readAnswer(name, text(name))])),
    );
    const approves = seat.decision ? readApproval(label, marks) : approvesByRubric(rubric, text("other_issues"));
    const names = namesIn(seat.columns, cells, text("repo"));
    if (names.length === 0) refuse("It names no instance.");
    const reviewer = squeezeSpaces(columnOf("reviewer") ? text("reviewer") : (seat.name ?? options.reviewer));
    if (reviewer === "") refuse("It names no reviewer.");
    const note = noteColumns.flatMap(({ index }) => cells[index] || []).join("\n\n");
    if (reviewer.length > LONGEST.reviewer || note.length > LONGEST.note) {
      refuse(`A name has at most ${LONGEST.reviewer} characters, and a note ${LONGEST.note}.`);
    }
    const kind = seat.decision?.field === "ruling" || /^adjudication$/i.test(text("kind")) ? "adjudication" : "review";
    const after_reveal = /^after reveal$/i.test(text("withdrawn"));

    return {
      row,
      names,
      reviewer,
      kind,
      note,
      column: seat.name && (seat.decision?.title ?? null),
      version: read("version", (cell) => {
        if (!/^[\da-f]{7,64}$/i.test(cell)) throw unreadable(cell, "a version's hash");
        return cell.toLowerCase();
      }),
      fingerprint: read("fingerprint", (cell) => cell.toLowerCase()),
      decision: approves ? "approve" : "reject",
      rubric: Object.values(rubric).some((answer) => answer !== null) ? rubric : null,
      blind: kind === "review" && options.blind && (read("blind", readYes) ?? true),
      withdrawal: after_reveal || read("withdrawn", readYes) ? { after_reveal } : null,
      seconds: read("seconds", (cell) => {
        const seconds = readNumber(cell) ?? /^\d{1,9}[.,]\d+$/.exec(cell)?.[0].replace(",", ".");
        if (!seconds) throw unreadable(cell, "a number of seconds");
        return Math.round(Number(seconds));
      }),
      created_at: read("date", readDay),
      exported: text("exported") !== "",
    };
  };
}

function describe(index: number, seats: readonly Seat[]): string | null {
  const deciding = seats.find(({ decision }) => decision?.index === index);
  if (deciding?.decision?.field === "ruling") return "adjudication";
  if (deciding) {
    const sense = deciding.decision?.field === "exclusion" ? ", where yes rejects" : "";
    return `decision${deciding.name ? ` of ${deciding.name}` : ""}${sense}`;
  }
  for (const { columns } of seats) {
    const field = columns.find((column) => column.index === index)?.field;
    if (!field || ["decision", "exclusion", "ruling"].includes(field)) continue;
    if (namesInstance(field) || field === "repo") return "instance";
    const isRead = field === "note" || columns.find((column) => column.field === field)?.index === index;
    if (isRead) return field.replace("_", " ");
  }
  return null;
}

/** A label sheet's reviews, and what is wrong with each row that gives none. */
export function readReviews(file: SheetFile, options: SheetOptions): SheetReviews {
  const table = readSheet(file, LABEL_SHEET);
  if (table.rows.length === 0) refuse(`${file.name} has a header, but no rows.`);
  const { seats, unknown } = layoutOf(file.name, table, options);
  const readers = seats.map((seat) => ({ seat, read: seatReader(seat, options) }));
  const columns = table.header.flatMap((title, index) =>
    title ? { title, read_as: describe(index, seats), is_unknown: unknown.includes(index) } : [],
  );
  const sheet: SheetReviews = { reviews: [], problems: [], unlabelled: 0, columns };
  if (unknown.length > 0) {
    const reason =
      "Its title doesn't say what its answers mean, so nothing was imported. If it is a reviewer's, name it with " +
      "--reviewers. Otherwise leave it out with --ignore, or title it Decision where yes approves.";
    const problemOf = (index: number): RowProblem => ({
      row: table.headerRow ?? 1,
      column: table.header[index] ?? "",
      reason,
    });
    return { ...sheet, problems: unknown.map(problemOf) };
  }

  for (const { row, cells } of table.rows) {
    if (cells.slice(table.header.length).some(Boolean)) {
      const reason = "It has more cells than the header. Put a cell that holds the separator in quotation marks.";
      sheet.problems.push({ row, column: null, reason });
      continue;
    }
    const problemsBefore = sheet.problems.length;
    const found = readers.flatMap(({ seat, read }) => {
      try {
        return read(row, cells) ?? [];
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        sheet.problems.push({ row, column: seat.name && (seat.decision?.title ?? null), reason: error.message });
        return [];
      }
    });
    if (found.length === 0 && sheet.problems.length === problemsBefore) sheet.unlabelled++;
    // A "Final" column that repeats what all the reviewers said has settled nothing.
    const isUnanimous = found.length > 1 && found.every(({ decision }) => decision === found[0]?.decision);
    sheet.reviews.push(...found.filter(({ kind }) => kind === "review" || !isUnanimous));
    if (sheet.reviews.length + sheet.problems.length > LIMITS.labelSheetRows) {
      refuse(`${file.name} is over the limit of ${LIMITS.labelSheetRows} reviews. Split it.`);
    }
  }
  return sheet;
}
