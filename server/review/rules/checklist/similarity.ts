import { isWord, textsOf } from "../../../engine/base";
import { patchedFiles } from "../../../engine/task";

/** A text as the sorted hashes of its short stretches. */
export type Shingles = Uint32Array;

/** From this share of stretches in common, two texts are near duplicates. */
export const NEAR = 0.5;

const SKETCH_SIZE = 96;
const FEWEST_WORDS = 8;
// What an issue's template supplies: comments, tick boxes, headings and bold labels.
const TEMPLATE = /<!--[\s\S]*?(-->|$(?![\s\S]))|^ *([-*] \[[ x]\]|#{2,6} ).*|^\*\*[^\n*]*\*\*:? *$/gim;

/** FNV-1a, with a last mix so that the lowest hashes are a fair sample. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return (value ^ (value >>> 13)) >>> 0;
}

const stretches = (texts: readonly string[], length: number): string[] =>
  Array.from({ length: Math.max(texts.length - length + 1, 0) }, (_, at) => texts.slice(at, at + length).join(" "));

const shinglesOf = (all: readonly string[]): Shingles => Uint32Array.from(new Set(all.map(hash))).sort();

/** A statement of a few words is like no other, since that few agree by chance. */
export function statementShingles(statement: string): Shingles {
  const words = textsOf(statement.replace(TEMPLATE, "").toLowerCase()).filter(isWord);
  return shinglesOf(words.length < FEWEST_WORDS ? [] : stretches(words, 3));
}

/** Only the changed lines count, so the same change in a file that has moved or grown is the same. */
export function patchShingles(patch: string): Shingles {
  const side = (sign: string, lines: readonly string[]): string[] =>
    stretches(textsOf(lines.join("\n")), 4).map((stretch) => sign + stretch);
  return shinglesOf(patchedFiles(patch).flatMap(({ added, removed }) => [...side("+", added), ...side("-", removed)]));
}

/** Jaccard's index, over the lowest `most` hashes of the two together. */
export function similarity(a: Shingles, b: Shingles, most = Number.POSITIVE_INFINITY): number {
  let inA = 0;
  let inB = 0;
  let shared = 0;
  let seen = 0;
  for (; seen < most && (inA < a.length || inB < b.length); seen++) {
    const ofA = a[inA] ?? Number.POSITIVE_INFINITY;
    const ofB = b[inB] ?? Number.POSITIVE_INFINITY;
    if (ofA === ofB) shared++;
    if (ofA <= ofB) inA++;
    if (ofB <= ofA) inB++;
  }
  return seen === 0 ? 0 : shared / seen;
}

/** A sample that is small enough to keep for every instance. */
export const sketchOf = (shingles: Shingles): Shingles => shingles.slice(0, SKETCH_SIZE);

/** Its standard error is 0.05 at most. */
export const estimateSimilarity = (a: Shingles, b: Shingles): number => similarity(a, b, SKETCH_SIZE);

/** Rounded down, so that only what is the same is 100%. */
export const alike = (similarity: number): string => `${Math.floor(similarity * 100)}%`;

const BUCKETS = 2 ** 13;

/** Finds the sketches that are like a text, without a comparison with each. */
export class SketchIndex<Name> {
  private readonly sketches: { name: Name; sketch: Shingles }[] = [];
  /** By the low bits of each of its hashes, a sketch's place. */
  private readonly buckets = new Map<number, number[]>();

  add(name: Name, sketch: Shingles): void {
    const place = this.sketches.push({ name, sketch }) - 1;
    for (const hash of sketch) {
      const bucket = this.buckets.get(hash % BUCKETS);
      if (bucket) bucket.push(place);
      else this.buckets.set(hash % BUCKETS, [place]);
    }
  }

  /** Each whose estimated similarity is at least `least`, which is above 0. */
  alike(shingles: Shingles, least: number): Name[] {
    const own = sketchOf(shingles);
    // Hashes that only share a bucket add to a count, so it is never too low.
    const shared = new Uint16Array(this.sketches.length);
    const likely: number[] = [];
    const enough = Math.max(1, Math.floor(least * own.length));
    for (const hash of own) {
      for (const place of this.buckets.get(hash % BUCKETS) ?? []) {
        if (++(shared[place] as number) === enough) likely.push(place);
      }
    }
    return likely.flatMap((place) => {
      const { name, sketch } = this.sketches[place] as (typeof this.sketches)[number];
      return estimateSimilarity(own, sketch) >= least ? [name] : [];
    });
  }
}
