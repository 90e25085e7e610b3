import { clip, Refusal } from "../../../engine/base";
import { filesOf, signedLines } from "../../../engine/patch";

/** A repository called one of these is named only together with its owner. */
const PLAIN_WORDS = new Set(
  `agent agents ai api app assistant bot chat cli client code context continue core engine examples framework gateway
  graph harness inspector kernel llm loop mcp memory model models prompt runtime sdk server servers skills tools
  workflow`.split(/\s+/),
);
const QUOTE = { tokens: 8, characters: 24 };

export interface GoldPatch {
  instance_id: string;
  patch: string;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function repositoryNamedIn(text: string, repositories: Iterable<string>): string | null {
  const words = wordsOf(text);
  const lower = text.toLowerCase();
  // So that "LangGraph", "lang_graph" and "lang graph" are one name.
  const runs = new Set(
    words.flatMap((_word, at) => [1, 2, 3, 4, 5, 6].map((size) => words.slice(at, at + size).join(""))),
  );
  for (const repository of repositories) {
    const whole = repository.toLowerCase();
    const name = wordsOf(whole.slice(whole.lastIndexOf("/") + 1));
    if (!name.every((word) => PLAIN_WORDS.has(word)) && runs.has(name.join(""))) return repository;
    if (whole.includes("/") && (lower.includes(whole) || lower.includes(whole.replace("/", "__")))) return repository;
  }
  return null;
}

/** Stretches of code, whatever their spacing, case and kind of quotation mark. */
function* stretchesOf(text: string): Generator<string> {
  const tokens =
    text
      .toLowerCase()
      .replace(/['`]/g, '"')
      .match(/[\p{L}\p{N}_]+|\S/gu) ?? [];
  for (let start = 0; start + QUOTE.tokens <= tokens.length; start++) {
    const stretch = tokens.slice(start, start + QUOTE.tokens).join(" ");
    if (stretch.length - (QUOTE.tokens - 1) >= QUOTE.characters) yield stretch;
  }
}

/** Tells whether another text shares a passage with this one. */
export function sharesPassageWith(text: string): (other: string) => boolean {
  const own = new Set(stretchesOf(text));
  return (other) => own.size > 0 && [...stretchesOf(other)].some((stretch) => own.has(stretch));
}

export function patchQuotedIn(
  text: string,
  patches: Iterable<GoldPatch>,
): { instance_id: string; quote: string } | null {
  // A quotation may keep the patch's plus and minus signs.
  const own = new Set(stretchesOf(text.replace(/^[ \t>]*[+-]/gm, "")));
  for (const { instance_id, patch } of own.size > 0 ? patches : []) {
    const files = filesOf(patch);
    for (const sign of ["+", "-"] as const) {
      const changed = files.flatMap((file) => signedLines(file, sign)).join("\n");
      for (const quote of stretchesOf(changed)) if (own.has(quote)) return { instance_id, quote };
    }
  }
  return null;
}

/** What an agent is told must carry over to code that it has not seen, and give away no answer. */
export function refuseLeaks(
  what: string,
  text: string,
  repositories: Iterable<string>,
  patches: Iterable<GoldPatch>,
): void {
  const named = repositoryNamedIn(text, repositories);
  if (named) throw new Refusal("bad_input", `${what} names the repository ${named}. Say it without the name.`);
  const quoted = patchQuotedIn(text, patches);
  if (!quoted) return;
  const where = `the gold patch of ${quoted.instance_id}`;
  throw new Refusal("bad_input", `${what} quotes ${where}: "${clip(quoted.quote, 100)}". Say it without the code.`);
}
