import { isAbsolute } from "node:path";
import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { candidates, discoverySources, jobs } from "../../../db/schema";
import { clip, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  cancelJob,
  enqueue,
  isOpenJob,
  PRIORITY,
  recordPlace,
} from "../../platform";
import { parseFileAddress, parseIssueAddress, parseRepositoryAddress, siteOf } from "../../platform/rules";
import { findCandidate, findReportRow } from "../reports/read";
import { recordLead } from "../reports/record-lead";
import { isArchiveFile, type SourceKind, sourceKindSchema } from "../rules/discovery";
import { leadByNumber } from "../rules/lead";
import { addRepository } from "./repositories";

export type DiscoverySource = typeof discoverySources.$inferSelect;

export const newSourceSchema = z.object({
  kind: z.enum([...sourceKindSchema.options, "repository"]),
  value: z.string().trim().min(1, "is empty").max(2000),
});
export type NewSource = z.infer<typeof newSourceSchema>;

const refuse = (value: string, what: string): Refusal =>
  new Refusal("bad_input", `"${clip(value, 100)}" is not ${what}.`);

export function findSource({ db }: Context, id: number): DiscoverySource {
  const source = db.select().from(discoverySources).where(eq(discoverySources.id, id)).get();
  if (!source) throw new Refusal("not_found", `There is no source ${id}.`);
  return source;
}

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
      return void addRepository(context, name);
    }
    requireUsable(kind, value);
    if (kind === "archive") recordPlace(context, value);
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
    const isOnIt = and(isOpenJob, eq(jobs.kind, "find"), eq(jobs.subject, String(id)));
    for (const job of db.select({ id: jobs.id }).from(jobs).where(isOnIt).all()) cancelJob(context, job.id);
    db.delete(discoverySources).where(eq(discoverySources.id, id)).run();
  });
}

export function queueTrace(context: Context, candidateId: string, priority: number): string {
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
    const lead = leadByNumber({ name: address.repo, url, clone_url: `${url}.git` }, address.number);
    const { id } = recordLead(context, lead, { origin: "discovered" });
    context.db.update(candidates).set({ dismissed: false }).where(eq(candidates.id, id)).run();
    audit(context, "candidate.paste", id);
    return queueTrace(context, id, PRIORITY.single);
  });
}
