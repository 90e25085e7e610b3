const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME =
  /(?:T|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?$/i;
const HOW_TO_WRITE = "Write it as 2025-01-31T12:00:00Z";

export type DateReading = { date: string } | { problem: string };

function dayOf(text: string): number[] | "ambiguous" | null {
  const yearFirst = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (yearFirst) return yearFirst.slice(1).map(Number);

  const [, first = 0, second = 0, year] = (/^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(text) ?? []).map(Number);
  if (year !== undefined) {
    if (first > 12 || text.includes(".")) return [year, second, first];
    return second > 12 || first === second ? [year, first, second] : "ambiguous";
  }

  const month = MONTHS.findIndex((name) => text.toLowerCase().includes(name)) + 1;
  const numbers = /^\D*(\d\d?)\D+(\d{4})$/.exec(text);
  return month > 0 && numbers ? [Number(numbers[2]), month, Number(numbers[1])] : null;
}

function reading(milliseconds: number): DateReading {
  const date = new Date(milliseconds);
  const isPlausible = date.getUTCFullYear() >= 1970 && date.getUTCFullYear() <= 9999;
  return isPlausible ? { date: `${date.toISOString().slice(0, 19)}Z` } : { problem: `is not a date. ${HOW_TO_WRITE}` };
}

/** A date as GitHub writes it, from any spelling that has one meaning. A time without a zone is in UTC. */
export function readDate(value: unknown): DateReading {
  if (value instanceof Date) return reading(value.getTime());
  const text = typeof value === "object" ? "" : String(value).slice(0, 100).trim().replace(/\s+/g, " ");
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return reading(Number(text) * 1000);
  if (/^\d{12,13}$/.test(text)) return reading(Number(text));

  const spelledOut = text.replace(/^(\d{8})T(\d\d)(\d\d)(\d\d)/, "$1T$2:$3:$4");
  const day = dayOf(spelledOut.replace(TIME, ""));
  if (day === "ambiguous") return { problem: `"${text}" may have the day or the month first. ${HOW_TO_WRITE}` };
  const [year = 0, month = 0, date = 0] = day ?? [];
  const [, hour = 0, minute = 0, second = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = TIME.exec(spelledOut) ?? [];
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  const local = new Date(Date.UTC(year, month - 1, date, hours, Number(minute), Number(second)));
  if (local.getUTCMonth() !== month - 1 || local.getUTCDate() !== date) return reading(Number.NaN);
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * 60_000;
  return reading(local.getTime() + (sign === "-" ? offset : -offset));
}
