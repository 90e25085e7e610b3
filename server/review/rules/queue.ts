import { z } from "zod";
import type { InstanceState } from "../../platform/rules";
import { isMyTurn, type Turn } from "./turn";

/** An instance, as far as one curator's queue goes. */
export interface Queued {
  state: InstanceState;
  verified: boolean;
  turn: Turn;
  is_assigned_to_me: boolean;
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

/** Those with any instance. In each, what is assigned to the reader comes first. */
export function groupsOf<Item extends Queued>(items: readonly Item[], show: Show): { title: string; items: Item[] }[] {
  const { keeps } = FILTERS[show];
  const groups = GROUPS.map(([title]) => ({ title, mine: [] as Item[], rest: [] as Item[] }));
  for (const item of items) {
    if (!keeps(item)) continue;
    const group = groups[GROUP_AT.get(item.turn === "none" ? item.state : item.turn) ?? -1];
    (item.is_assigned_to_me ? group?.mine : group?.rest)?.push(item);
  }
  return groups
    .map(({ title, mine, rest }) => ({ title, items: mine.concat(rest) }))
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
