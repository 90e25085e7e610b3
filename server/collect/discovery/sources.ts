import { isAbsolute } from "node:path";
import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import { finderOf, hasRow } from "../../../db/rows";
import { candidates, discoverySources, jobs, reports, repositories } from "../../../db/schema";
import { clip, HOUR_MS, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  authorisePlace,
  BATCH,
  type Context,
  cancelBatch,
  enqueue,
  PRIORITY,
  readSetting,
  recordPlace,
  stageOf,
  writeSetting,
} from "../../platform";
import { parseFileAddress, parseIssueAddress, parseRepositoryAddress, siteOf } from "../../platform/rules";
import { recordLead } from "../reports/record-lead";
import { findCandidate, findReportRow } from "../reports/store";
import {
  brokenRule,
  DISCOVERY_RULES,
  DISCOVERY_STARTED_AT,
  type DiscoveryRules,
  isArchiveFile,
  type SourceKind,
  SUGGESTED_SEARCHES,
  sourceKindSchema,
} from "../rules/discovery";
import { leadByNumber } from "../rules/lead";
import { addRepository, advance, settle } from "./repositories";

export type DiscoverySource = typeof discoverySources.$inferSelect;

export const newSourceSchema = z.object({
  kind: z.enum([...sourceKindSchema.options, "repository"]),
  value: z.string().trim().min(1, "is empty").max(2000),
});
export type NewSource = z.infer<typeof newSourceSchema>;

const refuse = (value: string, what: string): Refusal =>
  new Refusal("bad_input", `"${clip(value, 100)}" is not ${what}.`);

export const findSource = finderOf(discoverySources, "source");

export const labelOf = ({ kind, value }: { kind: SourceKind; value: string }): string => `${kind} ${value}`;

/** An hour of the archive never changes, so it is read once. */
export function queueSource(context: Context, source: DiscoverySource): void {
  if (source.kind === "archive" && isArchiveFile(source.value) && source.read_at) return;
  enqueue(context, { kind: "find", subject: source.id, batch: BATCH.discovery, title: source.value });
}

function requireUsable(kind: SourceKind, value: string): void {
  if (/^\w+:\/\/[^/]*@/.test(value)) {
    throw new Refusal("bad_input", "That address holds a credential, which would be stored and shown.");
  }
  if (kind === "list" && !parseFileAddress(value)) throw refuse(value, "a repository or a file on GitHub");
  const isUrl = /^https?:\/\//i.test(value) && URL.canParse(value);
  if (kind === "archive" && !isUrl && !(isAbsolute(value) && isArchiveFile(value))) {
    throw refuse(value, "an http(s) address, or the full path of a .json.gz file");
  }
}

/** Adds a source unless it is there, and starts on it. */
export function addSource(context: Context, { kind, value }: NewSource): void {
  authorise(context, "curator");
  const { db } = context;
  atomically(context, () => {
    if (kind === "repository") {
      const name = parseRepositoryAddress(value);
      if (!name) throw refuse(value, "a repository, such as owner/name or its address");
      recordPlace(context, `${siteOf(context.config.github.apiUrl)}/${name}`);
      return void addRepository(context, name);
    }
    requireUsable(kind, value);
    if (kind === "archive") {
      authorisePlace(context, value);
      recordPlace(context, value);
    }
    const source = db
      .insert(discoverySources)
      .values({ kind, value })
      .onConflictDoUpdate({ target: [discoverySources.kind, discoverySources.value], set: { value } })
      .returning()
      .get();
    audit(context, "source.add", labelOf(source));
    queueSource(context, source);
  });
}

/** The repositories and candidates that it led to stay. */
export function removeSource(context: Context, id: number): void {
  authorise(context, "curator");
  const { db } = context;
  atomically(context, () => {
    audit(context, "source.remove", labelOf(findSource(context, id)));
    cancelBatch(context, BATCH.discovery, and(eq(jobs.kind, "find"), eq(jobs.subject, String(id))));
    db.delete(discoverySources).where(eq(discoverySources.id, id)).run();
  });
}

function queueTrace(context: Context, candidateId: string, priority: number): string {
  const { id, title } = findCandidate(context, findReportRow(context, candidateId).candidate_id);
  enqueue(context, { kind: "trace", subject: id, batch: BATCH.discovery, title, priority });
  return id;
}

/** Asks GitHub for a candidate's issue and fix. Gives its id, which a merge may have changed. */
export function traceCandidate(context: Context, candidateId: string): string {
  authorise(context, "curator");
  return atomically(context, () => {
    const id = queueTrace(context, candidateId, PRIORITY.single);
    audit(context, "candidate.trace", id);
    return id;
  });
}

/** Makes a candidate of a pasted issue or pull request, and asks GitHub about it. Gives its id. */
export function addIssue(context: Context, pasted: string): string {
  authorise(context, "curator");
  const address = parseIssueAddress(pasted.trim());
  if (!address) throw refuse(pasted, "the address of an issue or a pull request");
  const api = new URL(context.config.github.apiUrl);
  const site = siteOf(api.href);
  const host = address.host?.replace(/^api\./, "").replace(/:\d+$/, "");
  if (host && host !== "github.com" && host !== new URL(site).hostname) {
    throw new Refusal("bad_input", `That address is on ${host}, but GITHUB_API_URL names ${api.hostname}.`);
  }

  const url = `${site}/${address.repo}`;
  return atomically(context, () => {
    recordPlace(context, url);
    const lead = leadByNumber({ name: address.repo, url, clone_url: `${url}.git` }, address.number);
    const { id } = recordLead(context, lead, { origin: "discovered" });
    context.db.update(candidates).set({ dismissed: false }).where(eq(candidates.id, id)).run();
    audit(context, "candidate.paste", id);
    return queueTrace(context, id, PRIORITY.single);
  });
}

const hasSources = ({ db }: Context): boolean => hasRow(db, discoverySources) || hasRow(db, repositories);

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
