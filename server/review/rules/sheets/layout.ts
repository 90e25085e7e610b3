import { refuse } from "../../../collect/rules";
import { clip, groupBy, listSome, squeezeSpaces } from "../../../engine/base";
import { type Field, fieldOf, namesInstance, ownedFieldOf, rankOf, wordsOf } from "./headers";
import type { Sheet } from "./table";
import { isBlank, looksLikeDecision } from "./values";

export interface Column {
  index: number;
  title: string;
  field: Field;
  /** Whose it is in a sheet with a column a reviewer, and otherwise "". */
  owner: string;
  values: string[];
}

/** The columns that make one review out of each row. */
export interface Seat {
  /** Null where the decision follows from the rubric, as in SWE-bench Verified's annotations. */
  decision: Column | null;
  /** The reviewer's name, if the header gives it. */
  name: string | null;
  /** Its own first, then those of the whole row. */
  columns: Column[];
}

export interface Layout {
  /** None while any column is unknown. */
  seats: Seat[];
  /** The places of the columns that hold yes and no, and that the decisions may depend on, but whose titles say nothing. */
  unknown: number[];
}

const EMAIL = /[\w.+-]{1,64}@[\w.-]{1,190}/;
const NUMBERED_REVIEWER = /^(reviewer|curator|annotator|rater)[ _#-]*(\d\d?|[a-h])( ?\(.*\))?$/i;

const decides = ({ field }: Pick<Column, "field">): boolean => field === "decision" || field === "exclusion";
const mostly = (values: readonly string[], test: (cell: string) => boolean): boolean =>
  values.length > 0 && values.filter(test).length * 2 >= values.length;
const quoted = (columns: readonly Column[]): string =>
  listSome(
    columns.map(({ title }) => `"${title}"`),
    6,
  );

const keyOf = (name: string): string => wordsOf(name).join(" ");

/**
 * Null for a title that says neither what the column holds nor whose it is. No bare word is taken for a person, since
 * "Blocked" looks just like "Ada".
 */
function classify(title: string, people: ReadonlySet<string>): Pick<Column, "field" | "owner"> | null {
  const field = fieldOf(title);
  if (field) return { field, owner: "" };

  const [email] = EMAIL.exec(title) ?? [];
  if (email) {
    const rest = title.replace(email, "").replace(/^['’]s\b/, "");
    const theirs = keyOf(rest) === "" ? "decision" : fieldOf(rest);
    return theirs && { field: theirs, owner: email.toLowerCase() };
  }
  if (people.has(keyOf(title))) return { field: "decision", owner: keyOf(title) };
  const owned = ownedFieldOf(title);
  if (owned?.field === "reviewer") {
    return NUMBERED_REVIEWER.test(title) || people.has(owned.owner) ? { ...owned, field: "decision" } : null;
  }
  if (!owned || !decides(owned)) return owned;
  return people.has(owned.owner) || /^(\d\d?|[a-h])$/.test(owned.owner) || /\p{L}['’]s\b/iu.test(title) ? owned : null;
}

/** "Ada" from "Ada's label", as it was typed. A number alone is no name, so "Label 2" stays whole. */
function nameIn({ title, owner }: Column): string {
  if (EMAIL.test(owner)) return owner;
  if (/^(\d|.$)/.test(owner)) return title;
  const typed = new RegExp(`(?<!\\p{L})${owner.split(" ").join("\\P{L}*?")}(?!\\p{L})`, "iu");
  return wordsOf(title).join(" ") === owner ? title : (typed.exec(title)?.[0] ?? title);
}

function decisionAmong(name: string, columns: readonly Column[]): Column | undefined {
  const [first, second] = columns.filter(decides);
  if (!first || !second) return first;
  const advice = "Leave one out, or title each with its reviewer.";
  refuse(`In ${name}, ${quoted([first, second])} are both titled as decisions. ${advice}`);
}

/** What each column holds. `people` are the names that are known to be reviewers'. */
export function layoutOf(
  name: string,
  table: Sheet,
  { ignore, people = [] }: { ignore: readonly string[]; people?: readonly string[] },
): Layout {
  const { header, rows } = table;
  const same = (title: string): string => squeezeSpaces(title).toLowerCase();
  const missing = ignore.find((title) => !header.map(same).includes(same(title)));
  if (missing !== undefined) refuse(`${name} has no column "${missing}" to leave out.`);

  const known = new Set(people.map(keyOf).filter(Boolean));
  const unknown: number[] = [];
  const columns = header
    .flatMap((title, index): Column | [] => {
      if (ignore.map(same).includes(same(title))) return [];
      const values = rows.map(({ cells }) => cells[index] ?? "").filter((cell) => !isBlank(cell));
      const reading = classify(title, known);
      // SWE-bench's own "version" is a package's.
      if (reading?.field === "version" && !values.some((cell) => /^[\da-f]{7,64}$/i.test(cell))) return [];
      if (!reading && title && mostly(values, looksLikeDecision)) unknown.push(index);
      return reading && reading.field !== "unused"
        ? { index, title: clip(squeezeSpaces(title), 100), values, ...reading }
        : [];
    })
    .sort((a, b) => rankOf(a.title) - rankOf(b.title));
  const byOwner = groupBy(columns, ({ owner }) => owner);
  const shared = byOwner.get("") ?? [];
  if (!shared.some(({ field }) => namesInstance(field))) {
    refuse(`${name} has no column left that names an instance.`);
  }
  const common = decisionAmong(name, shared);
  if (unknown.length === 0 || common?.values.length) return { seats: seatsOf(name, byOwner, common), unknown: [] };

  // "Final" says that the columns beside it are reviewers', and where it settles every row, no outcome rests on that.
  const ruling = shared.find(({ field }) => field === "ruling");
  const isSettled = ({ cells }: Sheet["rows"][number]): boolean =>
    looksLikeDecision(cells[ruling?.index ?? -1] ?? "") || unknown.every((index) => isBlank(cells[index] ?? ""));
  const titles = unknown.map((index) => header[index] ?? "").filter((title) => !people.includes(title));
  if (titles.length < 2 || !rows.every(isSettled)) return { seats: [], unknown };
  return layoutOf(name, table, { ignore, people: [...people, ...titles] });
}

/** Tells a row a review from a column a reviewer. */
function seatsOf(name: string, byOwner: ReadonlyMap<string, Column[]>, common: Column | undefined): Seat[] {
  const shared = byOwner.get("") ?? [];
  const has = (field: Field): boolean => shared.some((column) => column.field === field);
  const personal = [...byOwner]
    .flatMap(([owner, own]): Seat | [] => {
      const decision = owner ? decisionAmong(name, own) : undefined;
      const ofRow = shared.filter(
        ({ field }) => namesInstance(field) || ["repo", "version", "note", "date"].includes(field),
      );
      return decision ? { decision, name: nameIn(decision), columns: [...own, ...ofRow] } : [];
    })
    .sort((a, b) => (a.decision?.index ?? 0) - (b.decision?.index ?? 0));
  const theirs = personal.flatMap(({ decision }) => decision ?? []);
  const ruling = shared.find(({ field }) => field === "ruling");
  const oneSeat = (decision: Column | null): Seat[] => [{ decision, name: null, columns: shared }];

  if (common?.values.length && personal.length > 0 && !has("reviewer")) {
    refuse(
      `In ${name}, "${common.title}" holds decisions, and ${quoted(theirs)} may too. If "${common.title}" settles ` +
        `the others, title it "Final". If they are not reviewers, remove them or add a "Reviewer" column.`,
    );
  }
  if (common && (personal.length === 0 || common.values.length > 0)) return oneSeat(common);
  if (personal.length === 1 && has("reviewer") && theirs[0]) return oneSeat(theirs[0]);
  if (personal.length > 0) {
    const ofRow = personal[0]?.columns.filter(({ owner }) => owner === "") ?? [];
    return ruling ? [...personal, { decision: ruling, name: ruling.title, columns: ofRow }] : personal;
  }
  if (ruling) return oneSeat({ ...ruling, field: "decision" });
  if (has("underspecified") && has("unfair_tests")) return oneSeat(null);
  refuse(`${name} has no column of decisions. Title one "Decision", or give each reviewer a column of yes and no.`);
}
