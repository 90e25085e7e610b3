import { estimateSimilarity, type Shingles, sketchOf } from "./similarity";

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
