import {
  createParser,
  type inferParserType,
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  parseAsStringLiteral,
} from "nuqs/server";
import type { BoardSummary } from "@/server/grade";
import { type BoardChoice, byFacet, figureKindSchema, sliceSchema } from "@/server/grade/rules";

const parseAsDay = createParser({
  parse: (text) => sliceSchema.shape.since.safeParse(text).data ?? null,
  serialize: String,
});

// The server reads an address with these too, to render the page that the browser would ask for.
export const CHOICE = {
  release: parseAsString,
  split: parseAsStringLiteral(["train", "test"]),
  ...byFacet(() => parseAsString),
  since: parseAsDay,
  until: parseAsDay,
  private: parseAsBoolean,
};
type ChoiceValues = inferParserType<typeof CHOICE>;

export const FIGURE_CHOICE = {
  figure: parseAsStringLiteral(figureKindSchema.options).withDefault("intervals"),
  as: parseAsStringLiteral(["picture", "table"]).withDefault("picture"),
  highlight: parseAsString,
};

export const PAIR_CHOICE = { a: parseAsString, b: parseAsString };

export const SEARCH = { q: parseAsString.withDefault(""), offset: parseAsInteger.withDefault(0) };

/** By default, the whole of the latest release. Null when there is no board at all. */
export function choiceOf({ release, ...values }: ChoiceValues, boards: readonly BoardSummary[]): BoardChoice | null {
  const name = release ?? boards[0]?.name;
  return name === undefined
    ? null
    : { name, ...Object.fromEntries(Object.entries(values).filter(([, value]) => value)) };
}

/** Those in the address, or else the best two. */
export function pairOf(
  { a, b }: inferParserType<typeof PAIR_CHOICE>,
  entries: readonly { name: string; control: string | null }[],
): { a: string; b: string } | null {
  const others = entries.flatMap(({ name, control }) => (control || name === a || name === b ? [] : name));
  const first = a ?? others.shift();
  const second = b ?? others.shift();
  return first && second ? { a: first, b: second } : null;
}
