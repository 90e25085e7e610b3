import type { Interval } from "./intervals";
import { ALPHA, differencesOf, pairedTest, type Scores } from "./paired";
import { signFlipBounds, sumOver } from "./sign-flip";

export interface Ranking {
  ranges: Interval[];
  /** On how many instances the median pair differs. Null with no pair. */
  disagreement: number | null;
}

interface System {
  scores: Scores;
  range: Interval;
}

interface Pair {
  better: System;
  worse: System;
  /** What is known of its p-value so far. */
  p: Interval;
  differing: number;
}

const exactly = (p: number): Interval => ({ low: p, high: p });

function pairOf(a: System, b: System): Pair {
  const differences = differencesOf(a.scores, b.scores);
  const { sizes, sum, scale } = differences;
  return {
    better: sum > 0 ? a : b,
    worse: sum > 0 ? b : a,
    p: sizes.size <= 1 ? exactly(pairedTest(differences)) : signFlipBounds(sizes, sum),
    // The test weighs a lead against the squares, so a part of an instance counts as its square.
    differing: Math.round(sumOver(sizes, (size) => size * size) / (scale * scale)),
  };
}

/** Holm's steps, many at a time. A p-value is summed only once its bounds leave a step in doubt. */
function separated(pairs: readonly Pair[]): Pair[] {
  const candidates = pairs.filter(({ p }) => p.low <= ALPHA);
  let held: Pair[] = [];
  for (;;) {
    const threshold = ALPHA / Math.max(pairs.length - held.length, 1);
    const sure = candidates.filter(({ p }) => p.high <= threshold);
    if (sure.length > held.length) {
      held = sure;
      continue;
    }
    const doubtful = candidates.filter(({ p }) => p.low <= threshold && threshold < p.high);
    if (doubtful.length === 0) return held;
    for (const pair of doubtful) pair.p = exactly(pairedTest(differencesOf(pair.better.scores, pair.worse.scores)));
  }
}

/**
 * The best and worst rank that the evidence allows each system, given what each resolved on the same instances.
 * One system is above another only if their paired test holds after Holm's correction over all pairs.
 */
export function rankSystems(all: readonly Scores[]): Ranking {
  const systems = all.map((scores): System => ({ scores, range: { low: 1, high: all.length } }));
  const pairs = systems.flatMap((a, index) => systems.slice(0, index).map((b) => pairOf(a, b)));
  for (const { better, worse } of separated(pairs)) {
    worse.range.low += 1;
    better.range.high -= 1;
  }
  const differing = Uint32Array.from(pairs, (pair) => pair.differing).sort();
  return { ranges: systems.map(({ range }) => range), disagreement: differing[Math.floor(pairs.length / 2)] ?? null };
}

export function rankLabel({ rank_low, rank_high }: { rank_low: number | null; rank_high: number | null }): string {
  if (rank_low === null) return "";
  return rank_low === rank_high ? String(rank_low) : `${rank_low}–${rank_high}`;
}
