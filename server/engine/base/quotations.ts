export interface Span {
  start: number;
  end: number;
}

/** Fewer characters than this occur anywhere, and show nothing. */
const SHORTEST_QUOTATION = 6;

/** White space and Markdown's emphasis, which a model may drop as it copies. */
const LAYOUT = /[\s*`]/;

const PLAIN_QUOTES: Readonly<Record<string, string>> = { "‘": "'", "’": "'", "“": '"', "”": '"' };

function withoutNoise(text: string, noise: RegExp): { kept: string; offsets: number[] } {
  const offsets: number[] = [];
  let kept = "";
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (noise.test(character)) continue;
    kept += PLAIN_QUOTES[character] ?? character;
    offsets.push(at);
  }
  return { kept, offsets };
}

/** Gives a function that finds where a quotation first stands in the text. */
export function finderIn(text: string, noise = LAYOUT): (quotation: string) => Span | null {
  const { kept, offsets } = withoutNoise(text, noise);
  return (quotation) => {
    const wanted = withoutNoise(quotation, noise).kept;
    const at = wanted.length < SHORTEST_QUOTATION ? -1 : kept.indexOf(wanted);
    return at < 0 ? null : { start: offsets[at] ?? 0, end: (offsets[at + wanted.length - 1] ?? 0) + 1 };
  };
}

interface Quotation {
  /** Null for one that is in neither text. */
  found_in: "issue" | "patch" | null;
  text: string;
}

/** Each quotation as its source has it, or marked as not found. Code may be quoted without the diff's margin. */
export function checkQuotations(quoted: readonly string[], texts: { issue: string; patch: string }): Quotation[] {
  const places = [
    ["issue", texts.issue],
    ["patch", texts.patch],
    ["patch", texts.patch.replace(/^-.*\n/gm, "").replace(/^\+/gm, "")],
    ["patch", texts.patch.replace(/^\+.*\n/gm, "").replace(/^-/gm, "")],
  ] as const;
  const finders = places.map(([found_in, text]) => ({ found_in, text, find: finderIn(text) }));
  return [...new Set(quoted)].map((quotation) => {
    for (const { found_in, text, find } of finders) {
      const span = find(quotation);
      if (span) return { found_in, text: text.slice(span.start, span.end) };
    }
    return { found_in: null, text: quotation };
  });
}
