import { readDate, refuse } from "../../../collect/rules";
import { clip, DAY_MS, Refusal, squeezeSpaces } from "../../../engine/base";
import { QUESTIONS, type Rubric } from "../rubric";

const wordsIn = (words: string): Set<string> => new Set(words.split(", "));
const TICKS = wordsIn("✓, ✔, ✅, ☑, √, 👍");
const YES = wordsIn("yes, y, 1, true, t, wahr, vrai, verdadero, ja, oui");
const NO = wordsIn("no, n, 0, false, f, falsch, faux, falso, nein, non, ✗, ✘, ✕, ✖, ×, ❌, ❎, ☐, 👎");
const APPROVE = wordsIn("approve, approved, accept, accepted, keep, kept, include, included, valid, ok, good, pass");
const REJECT = wordsIn("reject, rejected, drop, dropped, exclude, excluded, discard, invalid, bad, fail");
const BLANK = wordsIn(", -, –, —, n/a, #n/a, na, nan, null, none, todo, tbd, pending, skip, skipped");

/** Only where no digit was rounded away: 1.20E+04 may have been 12002. */
const withoutExponent = (number: string, decimals: string, exponent: string): string =>
  decimals.length >= Number(exponent) ? String(Number(number.replace(",", "."))) : number;

/** Without case, an emoji's variation mark, a full stop, or the ".0" that a whole number may be saved with. */
export const plain = (cell: string): string =>
  squeezeSpaces(clip(cell, 100))
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^\d[.,]?(\d*)e\+?(\d\d?)$/, withoutExponent)
    .replace(/\uFE0F|(?<=^\d+)[.,]0+$|(?<=\p{L})[.!]$/gu, "");

export const isBlank = (cell: string): boolean => BLANK.has(plain(cell));
export const isPutOff = (cell: string): boolean => /^(todo|tbd|pending)$/.test(plain(cell));
export const isTick = (cell: string): boolean => TICKS.has(plain(cell));

export function unreadable(cell: string, what: string): Refusal {
  return new Refusal("bad_input", `"${clip(cell, 60)}" is not ${what}.`);
}

export function yesOrNo(cell: string): boolean | null {
  return YES.has(plain(cell)) || isTick(cell) ? true : NO.has(plain(cell)) ? false : null;
}

export function readYes(cell: string): boolean {
  const answer = yesOrNo(cell);
  if (answer === null) throw unreadable(cell, "yes or no");
  return answer;
}

export function looksLikeDecision(cell: string): boolean {
  return yesOrNo(cell) !== null || APPROVE.has(plain(cell)) || REJECT.has(plain(cell)) || plain(cell) === "x";
}

/** In a column such as "filter_out", yes means reject. An x is a cross only where the column also has ticks. */
export function readApproval(cell: string, column: { excludes: boolean; hasTicks: boolean }): boolean {
  const word = plain(cell);
  if (APPROVE.has(word) || REJECT.has(word)) return APPROVE.has(word);
  if (word === "x" && !column.hasTicks) {
    refuse(`"${cell}" may be a tick or a cross. Write yes or no.`);
  }
  const answer = word === "x" ? false : yesOrNo(cell);
  if (answer === null) throw unreadable(cell, "a decision. Write approve or reject, or yes or no");
  return answer !== column.excludes;
}

const SWE_BENCH_DIFFICULTIES = new Map<string, Rubric["difficulty"]>([
  ["<15minfix", "under_15_min"],
  ["<15min", "under_15_min"],
  ["15min1hour", "under_1_hour"],
  ["14hours", "under_4_hours"],
  [">4hours", "longer"],
]);

export function readAnswer(name: keyof Rubric, cell: string): Rubric[keyof Rubric] {
  if (isBlank(cell)) return null;
  const squeezed = (text: string): string => plain(text).replace(/(?<=.)[\s_–-]/g, "");
  const said = name === "reported_failure" && yesOrNo(cell) !== null ? (yesOrNo(cell) ? "yes" : "no") : squeezed(cell);
  const { answers, label } = QUESTIONS[name];
  const answer = answers.find((spellings) => spellings.some((spelling) => squeezed(String(spelling)) === said))?.[0];
  const read = answer ?? (name === "difficulty" ? SWE_BENCH_DIFFICULTIES.get(said) : undefined);
  if (read === undefined) {
    throw unreadable(cell, `an answer to "${label}". Write one of ${answers.map(([value]) => value).join(", ")}`);
  }
  return read;
}

/** An issue's number, also as "#1234", "1,234" or "1234.0". */
export function readNumber(cell: string): string | null {
  return /^#?0*(\d{1,9})$/.exec(plain(cell).replace(/(?<=\d)[,.' ](?=\d{3}\b)/g, ""))?.[1] ?? null;
}

const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const SHORT_DATE = /^(\d\d?)[-/](\d\d?)[-/](\d{4})/;

/** Reads a column's dates. One such as 25/03/2025 settles whether the others have the day or the month first. */
export function dateReader(column: readonly string[]): (cell: string) => string {
  const withCentury = (cell: string): string =>
    cell.replace(/^(\d\d?([-/.])(?:\d\d?|[a-z]{3})\2)(\d\d)(?!\d)/i, (_all, start, _mark, year) => `${start}20${year}`);
  const parts = column.map((cell) => SHORT_DATE.exec(withCentury(cell)));
  const [dayFirst, monthFirst] = [1, 2].map((place) => parts.some((part) => Number(part?.[place]) > 12));
  const order = dayFirst === monthFirst ? "$&" : dayFirst ? "$3-$2-$1" : "$3-$1-$2";

  return (cell) => {
    const serial = /^\d{5}([.,]\d+)?$/.test(cell) && Number(cell.replace(",", "."));
    const reading = readDate(
      serial
        ? new Date(SPREADSHEET_EPOCH + Math.round((serial * DAY_MS) / 1000) * 1000)
        : withCentury(cell).replace(SHORT_DATE, order),
    );
    if ("problem" in reading) {
      const { problem } = reading;
      refuse(`${problem.startsWith('"') ? "" : `"${clip(cell, 60)}" `}${problem}.`);
    }
    const milliseconds = /^[\d-]{10}T[\d:]{8}\.(\d{3})Z$/.exec(cell)?.[1] ?? "000";
    if (Date.parse(reading.date) > Date.now() + DAY_MS) throw unreadable(cell, "in the past");
    return reading.date.replace("Z", `.${milliseconds}Z`);
  };
}
