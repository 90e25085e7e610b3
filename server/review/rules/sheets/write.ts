import { stringify } from "csv-stringify/sync";

/**
 * What a spreadsheet may run, also after white space, which csv-stringify's own guard misses. Apostrophes before it
 * count too, so that taking one off always gives the text back.
 */
const FORMULA = /^'*(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;

const guardCell = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);

export const unguardCell = (text: string): string =>
  text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;

/** CSV as Excel wants it: without the byte order mark, it doesn't read UTF-8. */
export function writeSheet(rows: readonly (readonly string[])[]): string {
  return stringify(
    rows.map((row) => row.map(guardCell)),
    { bom: true, record_delimiter: "windows", quoted_string: true },
  );
}
