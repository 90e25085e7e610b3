import { hasEveryWord, steadyNow } from "../../engine/base";
import { atomically, authorise, type Context, listCurators, readSetting, writeSetting } from "../../platform";
import { allows, isActive } from "../../platform/rules";
import { countTurns, curatorOf, currentInstances, type Dossier, seatingOf, summaryOf } from "../instances/dossiers";
import {
  groupsOf,
  isAssigned,
  isMyTurn,
  offsetAround,
  type Queued,
  type QueueRequest,
  REVIEW_POLICY,
  type ReviewPolicy,
  turnOf,
} from "../rules/turn";
import type { QueueView, TeamView } from "../views/instances";

/** Enough to find one that is not open, nor just decided. */
const FIRST_WAITING = 10;

/** One page of the caller's queue, with the counts of all of it. */
export function getQueue(context: Context, { show, q, limit, around, ...request }: QueueRequest): QueueView {
  authorise(context, "curator");
  const curator = curatorOf(context);
  const now = steadyNow();
  const matches = hasEveryWord(q);
  const unfiltered = { instances: 0, approved: 0, under_review: 0, being_verified: 0 };
  const found: (Queued & { dossier: Dossier })[] = [];
  for (const dossier of currentInstances(context).values()) {
    const { state, verified } = dossier.facts;
    const seating = seatingOf(dossier, now);
    const turn = turnOf(seating, curator);
    unfiltered.instances++;
    if (state === "approved") unfiltered.approved++;
    if (turn !== "none") unfiltered.under_review++;
    if (isActive(state)) unfiltered.being_verified++;
    if (!matches(dossier.text)) continue;
    found.push({
      state,
      verified,
      turn,
      is_assigned_to_me: turn !== "none" && isAssigned(seating, curator.name),
      workLeft: turn === "none" ? 0 : dossier.workLeft,
      dossier,
    });
  }

  const groups = groupsOf(found, show);
  const ordered = found.slice(0, 0).concat(...groups.map(({ items }) => items));
  const anchor = around === undefined ? undefined : currentInstances(context).get(around);
  const position = anchor ? ordered.findIndex(({ dossier }) => dossier === anchor) : -1;
  const offset = position < 0 ? request.offset : offsetAround(position, ordered.length, limit);
  let end = 0;
  return {
    offset,
    total: ordered.length,
    groups: groups.map(({ title, items }) => {
      const start = end;
      end += items.length;
      const shown = items.slice(Math.max(offset - start, 0), Math.max(offset + limit - start, 0));
      return {
        title,
        offset: start,
        total: items.length,
        drafts: items.reduce((sum, { turn }) => sum + Number(turn === "draft"), 0),
        instances: shown.map(({ dossier }) => summaryOf(dossier, curator, now)),
      };
    }),
    // They are at the queue's head.
    first_waiting: ordered
      .slice(0, FIRST_WAITING)
      .flatMap(({ turn, dossier }) => (isMyTurn(turn) ? dossier.facts.instance_id : [])),
    unfiltered,
  };
}

export function getTeam(context: Context): TeamView {
  authorise(context, "curator");
  return {
    ...readSetting(context, REVIEW_POLICY),
    curators: listCurators(context),
    may_change_policy: allows(context.caller.role, "admin"),
    turns: countTurns(context),
  };
}

export function changePolicy(context: Context, { reviews_needed, lease_seconds }: Partial<ReviewPolicy>): TeamView {
  authorise(context, "admin");
  atomically(context, () => {
    const before = readSetting(context, REVIEW_POLICY);
    writeSetting(context, REVIEW_POLICY, {
      reviews_needed: reviews_needed ?? before.reviews_needed,
      lease_seconds: lease_seconds ?? before.lease_seconds,
    });
  });
  return getTeam(context);
}
