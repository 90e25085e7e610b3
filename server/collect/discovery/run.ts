import { and, eq, ne } from "drizzle-orm";
import { discoverySources, reports, repositories } from "../../../db/schema";
import { HOUR_MS } from "../../engine/base";
import { atomically, authorise, type Context, readSetting, stageOf, writeSetting } from "../../platform";
import {
  brokenRule,
  DISCOVERY_RULES,
  DISCOVERY_STARTED_AT,
  type DiscoveryRules,
  SUGGESTED_SEARCHES,
} from "../rules/discovery";
import { advance, settle } from "./repositories";
import { addSource, queueSource, queueTrace } from "./sources";

export function hasSources({ db }: Context): boolean {
  const any = (table: typeof discoverySources | typeof repositories): boolean =>
    db.select({ id: table.id }).from(table).limit(1).get() !== undefined;
  return any(discoverySources) || any(repositories);
}

/** Goes over every source and repository from where it stopped, and completes what was imported. */
export function startDiscovery(context: Context): void {
  authorise(context, "curator");
  const { db } = context;
  atomically(context, () => {
    const incomplete = db.select({ id: reports.candidate_id }).from(reports).where(eq(reports.incomplete, true)).all();
    if (incomplete.length === 0 && !hasSources(context)) {
      for (const value of SUGGESTED_SEARCHES) addSource(context, { kind: "search", value });
    }
    for (const source of db.select().from(discoverySources).all()) queueSource(context, source);
    for (const repository of db.select().from(repositories).where(ne(repositories.state, "dropped")).all()) {
      advance(context, repository);
    }
    for (const { id } of incomplete) queueTrace(context, id, stageOf(context, "scan").priority);
    writeSetting(context, DISCOVERY_STARTED_AT, new Date().toISOString());
  });
}

/** Null with no schedule. GitHub is never asked until someone has given a source or run discovery. */
export function nextRunAt(context: Context): number | null {
  const { every_hours } = readSetting(context, DISCOVERY_RULES);
  if (every_hours === 0 || !hasSources(context)) return null;
  const last = readSetting(context, DISCOVERY_STARTED_AT);
  return last ? Date.parse(last) + every_hours * HOUR_MS : Date.now();
}

export function startDiscoveryIfDue(context: Context): void {
  const isDue = (): boolean => (nextRunAt(context) ?? Number.POSITIVE_INFINITY) <= Date.now();
  // Asked again under the write lock, so that two workers start one run.
  if (isDue()) atomically(context, () => isDue() && startDiscovery(context));
}

/** Repositories that only the old rules dropped get another look, and an earlier start date reads issues again. */
export function changeRules(context: Context, changes: Partial<DiscoveryRules>): void {
  authorise(context, "curator");
  const { db } = context;
  atomically(context, () => {
    const old = readSetting(context, DISCOVERY_RULES);
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const rules: DiscoveryRules = { ...old, ...Object.fromEntries(given) };
    writeSetting(context, DISCOVERY_RULES, rules);
    if ((rules.issues_since ?? "") < (old.issues_since ?? ""))
      db.update(repositories).set({ issues_cursor: null }).run();

    const isRuledOut = and(eq(repositories.state, "dropped"), eq(repositories.decided_by, "rules"));
    for (const { id, facts } of db.select().from(repositories).where(isRuledOut).all()) {
      if (!facts || brokenRule(facts, rules)) continue;
      if (brokenRule(facts, old) || (old.needs_tests && !rules.needs_tests)) {
        settle(context, id, "found", { decided_by: null, reason: null });
      }
    }
  });
}
