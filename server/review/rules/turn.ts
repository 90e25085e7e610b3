import { z } from "zod";
import { liesAhead } from "../../engine/base";
import type { InstanceState, Setting } from "../../platform/rules";
import type { Consensus } from "./consensus";

export const reviewPolicySchema = z.object({
  reviews_needed: z.int().min(1).max(9).describe("Blind reviews for each instance"),
  lease_seconds: z.int().min(5).max(86_400).describe("How long a place is kept for a curator who has gone quiet"),
});
export type ReviewPolicy = z.infer<typeof reviewPolicySchema>;

export const REVIEW_POLICY: Setting<ReviewPolicy> = {
  name: "review_policy",
  initial: { reviews_needed: 1, lease_seconds: 900 },
};

export const turnSchema = z.enum(["pending", "draft", "adjudicate", "skipped", "taken", "waiting", "none"]);
/** What an instance asks of one curator. "taken" has its places held by others, and "waiting" needs others' answers. */
export type Turn = z.infer<typeof turnSchema>;

export const isMyTurn = (turn: Turn): boolean => turn === "pending" || turn === "draft" || turn === "adjudicate";

export interface Place {
  reviewer: string;
  lease_until: number;
  assigned_by: string | null;
  skipped_version: string | null;
  draft: { version: string } | null;
}

export interface Seating {
  version: string;
  state: InstanceState;
  consensus: Consensus;
  places: readonly Place[];
  needed: number;
  leaseMs: number;
  /** On the steady clock, as each lease's end is. */
  now: number;
}

export interface Curator {
  name: string;
  isAdmin: boolean;
}

export const hasReviewed = ({ standing }: Consensus, name: string): boolean =>
  standing.some(({ reviewer }) => reviewer === name);

/** An admin may rule on their own dispute, or a team of two could never settle one. */
export function mayAdjudicate(consensus: Consensus, { name, isAdmin }: Curator): boolean {
  const isDue = consensus.outcome === "disputed" || consensus.adjudication !== null;
  return isDue && (isAdmin || !hasReviewed(consensus, name));
}

export const isLeased = ({ lease_until }: Place, { leaseMs, now }: Seating): boolean =>
  liesAhead(lease_until, leaseMs, now);

/** Those for whom a place is kept, by a lease or an assignment. */
export function holdersOf(seating: Seating): Place[] {
  const { places, consensus } = seating;
  const isDisputed = consensus.outcome === "disputed";
  return places.filter((place) => {
    const isOwed = !hasReviewed(consensus, place.reviewer);
    return (isLeased(place, seating) && (isOwed || isDisputed)) || (place.assigned_by !== null && isOwed);
  });
}

export const isAssigned = (seating: Seating, name: string): boolean =>
  holdersOf(seating).some(({ reviewer, assigned_by }) => assigned_by && reviewer === name);

export function openPlaces({ consensus, needed }: Seating): number {
  return consensus.outcome === "disputed" ? 1 : Math.max(1, needed - consensus.standing.length);
}

function hasPlace(seating: Seating, name: string): boolean {
  const holders = holdersOf(seating);
  return holders.some(({ reviewer }) => reviewer === name) || holders.length < openPlaces(seating);
}

/** What a skip is of. Passing on a version's review is not passing on the dispute that may follow. */
export const skipKey = ({ version, state }: Seating): string =>
  state === "disputed" ? `${version} disputed` : version;

/** Derived for each curator and never stored, so no count can drift and nobody's skip is another's. */
export function turnOf(seating: Seating, curator: Curator): Turn {
  const { state, consensus, places } = seating;
  if (state !== "verified" && state !== "disputed") return "none";
  const isAsked = state === "disputed" ? mayAdjudicate(consensus, curator) : !hasReviewed(consensus, curator.name);
  if (!isAsked) return "waiting";
  const mine = places.find(({ reviewer }) => reviewer === curator.name);
  if (mine?.skipped_version === skipKey(seating)) return "skipped";
  if (!hasPlace(seating, curator.name)) return "taken";
  if (state === "disputed") return "adjudicate";
  return mine?.draft ? "draft" : "pending";
}

interface Hand {
  id: string;
  places: number;
  /** Who has reviewed it already. */
  excluded: readonly string[];
}

/** Fills each instance's open places with whoever has the fewest so far. */
export function deal(hands: readonly Hand[], reviewers: readonly string[]): Map<string, string[]> {
  const loads = [...new Set(reviewers)].map((name) => ({ name, count: 0 }));
  return new Map(
    hands.map(({ id, places, excluded }) => {
      const eligible = loads.filter(({ name }) => !excluded.includes(name));
      const chosen = eligible.sort((a, b) => a.count - b.count).slice(0, places);
      for (const load of chosen) load.count++;
      return [id, chosen.map(({ name }) => name)];
    }),
  );
}

/** An instance, as far as one curator's queue goes. */
export interface Queued {
  state: InstanceState;
  verified: boolean;
  turn: Turn;
  is_assigned_to_me: boolean;
  /** Lower is readier. */
  workLeft: number;
}

export const FILTERS = {
  all: { label: "All", keeps: () => true },
  waiting: { label: "To review", keeps: ({ turn }) => isMyTurn(turn) },
  assigned: { label: "Mine", keeps: ({ is_assigned_to_me }) => is_assigned_to_me },
  drafts: { label: "Drafts", keeps: ({ turn }) => turn === "draft" },
  skipped: { label: "Skipped", keeps: ({ turn }) => turn === "skipped" },
  disputed: { label: "Disputed", keeps: ({ state }) => state === "disputed" },
  reproduced: { label: "Verified", keeps: ({ verified }) => verified },
  approved: { label: "Approved", keeps: ({ state }) => state === "approved" },
  rejected: { label: "Rejected", keeps: ({ state }) => state === "rejected" },
  unverified: { label: "Not verified", keeps: ({ verified }) => !verified },
} satisfies Record<string, { label: string; keeps(instance: Queued): boolean }>;
export type Show = keyof typeof FILTERS;
export const SHOWS = Object.keys(FILTERS) as Show[];

/** In the order shown. An instance is placed by what it asks of the reader, or else by its state. */
const GROUPS: readonly [string, readonly (Turn | InstanceState)[]][] = [
  ["To adjudicate", ["adjudicate"]],
  ["To review", ["pending", "draft"]],
  ["With others", ["taken", "waiting"]],
  ["Skipped", ["skipped"]],
  ["Being verified", ["running", "queued"]],
  ["Not reproduced", ["not_reproduced"]],
  ["Could not run", ["error"]],
  ["Imported", ["imported"]],
  ["Approved", ["approved"]],
  ["Rejected", ["rejected"]],
];
const GROUP_AT = new Map(GROUPS.flatMap(([, places], at) => places.map((place) => [place, at] as const)));

const readiestFirst = (a: Queued, b: Queued): number => a.workLeft - b.workLeft;

/** Those with any instance. In each, what is assigned to the reader comes first, and then what is readiest. */
export function groupsOf<Item extends Queued>(items: readonly Item[], show: Show): { title: string; items: Item[] }[] {
  const { keeps } = FILTERS[show];
  const groups = GROUPS.map(([title]) => ({ title, mine: [] as Item[], rest: [] as Item[] }));
  for (const item of items) {
    if (!keeps(item)) continue;
    const group = groups[GROUP_AT.get(item.turn === "none" ? item.state : item.turn) ?? -1];
    (item.is_assigned_to_me ? group?.mine : group?.rest)?.push(item);
  }
  return groups
    .map(({ title, mine, rest }) => ({ title, items: mine.sort(readiestFirst).concat(rest.sort(readiestFirst)) }))
    .filter((group) => group.items.length > 0);
}

export const QUEUE_PAGE = 50;

const count = z.coerce.number<number>().int();
export const queueRequestSchema = z.object({
  show: z.enum(SHOWS).default("all"),
  q: z.string().max(300).default("").describe("Words that must all be in its title, id, repository or component"),
  limit: count.min(1).max(1000).default(QUEUE_PAGE),
  offset: count.min(0).default(0),
  around: z.string().optional().describe("An instance to have near the page's middle, if it passes the filters"),
});
export type QueueRequest = z.infer<typeof queueRequestSchema>;

const STEP = 10;

/** Where a page starts that has this position near its middle. It moves in steps, so that it seldom moves. */
export function offsetAround(position: number, total: number, limit: number): number {
  const centred = position - Math.floor(limit / 2);
  return Math.max(0, Math.min(limit > 2 * STEP ? Math.ceil(centred / STEP) * STEP : centred, total - limit));
}
