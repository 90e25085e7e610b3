const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME =
  /(?:T|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?$/i;
const HOW_TO_WRITE = "Write it as 2025-01-31T12:00:00Z";

type DateReading = { date: string } | { problem: string };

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

/** From that day's midnight in UTC. It is NaN for a time or a zone that no clock shows. */
function secondsIntoDay(text: string): number {
  const [, hour, minute, second, half = "", sign, zoneHour, zoneMinute] = TIME.exec(text) ?? [];
  const below = (limit: number, digits = "0"): number => (Number(digits) < limit ? Number(digits) : Number.NaN);
  const isAfternoon = /pm/i.test(half);
  const written = below(/am/i.test(half) ? 13 : 24, hour);
  if (isAfternoon && written === 0) return Number.NaN;
  const hours = half ? (written % 12) + (isAfternoon ? 12 : 0) : written;
  const zone = (below(24, zoneHour) * 60 + below(60, zoneMinute)) * (sign === "-" ? -1 : 1);
  return (hours * 60 + below(60, minute) - zone) * 60 + below(60, second);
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
  const midnight = new Date(Date.UTC(year, month - 1, date));
  // Date would carry a 30th of February into March, and take the year 75 for 1975.
  const isDay =
    midnight.getUTCFullYear() === year && midnight.getUTCMonth() === month - 1 && midnight.getUTCDate() === date;
  return reading(isDay ? midnight.getTime() + secondsIntoDay(spelledOut) * 1000 : Number.NaN);
}
