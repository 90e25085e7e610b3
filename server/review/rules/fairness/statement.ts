import { z } from "zod";
import { clip, squeezeSpaces } from "../../../engine/base";
import { type Need, neededText } from "../../../engine/task";

/** What a model found in a statement. Each quotation was checked. */
export const readingSchema = z.object({
  gives_away: z.array(z.object({ quotation: z.string(), reason: z.string() })),
  untold: z
    .array(z.object({ test: z.string(), behaviour: z.string() }))
    .describe("What the tests check, and it doesn't mention"),
  call_id: z.int(),
});
export type Reading = z.infer<typeof readingSchema>;

const INTERFACE = "## Interface";
const INTERFACE_OPENING = "The tests rely on these names and words.";
const OWN_INTERFACE = new RegExp(`^${INTERFACE}\\n\\n${INTERFACE_OPENING}\\n\\n(?:- .*(?:\\n|$))+`, "m");

/** The section that Bugsmith writes is meant to name parts of the fix. */
export const withoutInterface = (statement: string): string => statement.replace(OWN_INTERFACE, "").trim();

/** A span of code that no text can break out of. */
function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${squeezeSpaces(text)} ${fence}` : `\`${squeezeSpaces(text)}\``;
}

function describeNeed(need: Need): string {
  const { kind, parts, path, line } = need;
  const name = neededText(need);
  if (kind === "message") return `A message that holds ${parts.map(code).join(", and later ")}`;
  if (kind === "file") return `A new file ${code(path)}`;
  // A function's line may go on to its body.
  const signature = /^[^(]*\([^()]*\)/.exec(line)?.[0];
  const isCalled =
    (kind === "function" || kind === "parameter") &&
    signature?.includes(name) &&
    /\b(def|fn|func|function|public) /.test(signature);
  const what = kind === "key" ? "key or value" : kind === "value" ? "constant" : kind;
  return `The ${what} ${code(name)}, in ${code(path)}${isCalled && signature ? `: ${code(signature)}` : ""}`;
}

/** Adds these to its Interface section, which it gets if it has none. */
export function withInterface(statement: string, needs: readonly Need[]): string {
  if (needs.length === 0) return statement;
  const section = OWN_INTERFACE.exec(statement)?.[0].trimEnd() ?? `${INTERFACE}\n\n${INTERFACE_OPENING}\n`;
  const lines = [...new Set(needs.map((need) => `- ${describeNeed(need)}`))];
  return `${withoutInterface(statement)}\n\n${section}\n${lines.join("\n")}`.trim();
}

const TO_WRITE = "TO WRITE:";
const FEWEST_WORDS = 8;
const LONGEST_FAILURE = 1200;

/** Whether it says nothing beyond its title, or is a skeleton that nobody has filled in. */
export function isBare(statement: string): boolean {
  const body = withoutInterface(statement).replace(/^#+ .*|https?:\S+/gm, "");
  // A script with no spaces has a word in about two characters.
  const words = body.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}_]+/gu) ?? [];
  return words.length < FEWEST_WORDS || body.includes(TO_WRITE);
}

const TELLS_OF_THE_CURE = new RegExp(
  [
    String.raw`^(#+ |\*\*)(proposed |suggested |possible |the )?(fix|solution|root cause|cause)\b`,
    String.raw`^\x60{3}diff`,
    String.raw`\b(the|a|one|my|proposed|suggested|simple) (fix|solution) (is|would be|could be|should be)\b`,
    String.raw`\b(to fix (this|it)|(can|could|should) be (fixed|solved) by|root cause|is caused by)\b`,
    String.raw`\b(this|it|that) (happens|occurs) because\b`,
    String.raw`\b(should|must|needs to) be (changed to|replaced (by|with)|wrapped in)\b`,
    String.raw`\bthis (PR|pull request|commit|patch|change) (fixes|adds|changes|makes|ensures)\b`,
  ].join("|"),
  "i",
);
const MOST_PASSAGES = 10;

/** The lines that announce a cause or a cure. A model reads for those that don't announce it. */
export function passagesOnTheCure(statement: string): string[] {
  return withoutInterface(statement)
    .split("\n")
    .filter((line) => TELLS_OF_THE_CURE.test(line.trim()))
    .slice(0, MOST_PASSAGES)
    .map((line) => clip(line.trim(), 300));
}

/** A statement to be filled in, around the error that the buggy code gives. */
export function skeletonOf(failure: string): string {
  const shown = clip(failure.trim(), LONGEST_FAILURE).toWellFormed().replace(/^/gm, "    ");
  return [
    "## What happens",
    `${TO_WRITE} the symptom, as a user would see it.${failure ? " The tests fail like this:" : ""}`,
    ...(failure ? [shown] : []),
    "## How to see it",
    `${TO_WRITE} the steps or a short program, through the project's public interface.`,
    "## What I expected",
    `${TO_WRITE} all that the tests check, and neither the cause nor the cure.`,
  ].join("\n\n");
}
