import { and, eq, inArray } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { jobs, repositories, repositoryNames } from "../../../db/schema";
import { HOUR_MS } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch, enqueue, readSetting } from "../../platform";
import { renameInKeys } from "../reports/store";
import {
  brokenRule,
  type Decider,
  DISCOVERY_RULES,
  type RepositoryFacts,
  type RepositoryState,
} from "../rules/discovery";

export type RepositoryRow = typeof repositories.$inferSelect;

/** Stars and tests come with time, so the rules' "no" is asked again when it is this old. */
const RULES_HOLD_MS = 7 * 24 * HOUR_MS;

const NEXT_JOB = { found: "screen", awaiting_judge: "judge_repository", kept: "scan" } as const;

export const findRepository = finderOf(repositories, "repository");

export function updateRepository({ db }: Context, id: number, changes: Partial<RepositoryRow>): RepositoryRow {
  return db.update(repositories).set(changes).where(eq(repositories.id, id)).returning().get();
}

/** Queues whatever comes next for it. */
export function advance(context: Context, { id, name, state }: RepositoryRow): void {
  if (state === "dropped") return;
  const kind = NEXT_JOB[state];
  enqueue(context, { kind, subject: id, batch: BATCH.discovery, title: name });
}

export function settle(
  context: Context,
  id: number,
  state: RepositoryState,
  why: { decided_by: Decider | null; reason: string | null; call_id?: number },
): RepositoryRow {
  const repository = updateRepository(context, id, {
    state,
    call_id: null,
    ...why,
    decided_at: new Date().toISOString(),
  });
  if (why.decided_by) audit(context, "repository.decide", repository.name, { state, ...why });
  advance(context, repository);
  return repository;
}

function nameAs({ db }: Context, name: string, repository_id: number): void {
  db.insert(repositoryNames)
    .values({ name: name.toLowerCase(), repository_id })
    .onConflictDoUpdate({ target: repositoryNames.name, set: { repository_id } })
    .run();
}

const withGitHubId = ({ db }: Context, githubId: number): RepositoryRow | undefined =>
  db.select().from(repositories).where(eq(repositories.github_id, githubId)).get();

export function repositoryNamed(context: Context, name: string): RepositoryRow | undefined {
  const known = context.db.select().from(repositoryNames).where(eq(repositoryNames.name, name.toLowerCase())).get();
  return known && findRepository(context, known.repository_id);
}

/** Stores what GitHub says of it. Where it proves to be an old name of a known repository, gives that one instead. */
export function learnFacts(context: Context, repository: RepositoryRow, facts: RepositoryFacts): RepositoryRow {
  const { db } = context;
  const known = withGitHubId(context, facts.github_id) ?? repository;
  if (known.id !== repository.id) {
    db.update(repositoryNames)
      .set({ repository_id: known.id })
      .where(eq(repositoryNames.repository_id, repository.id))
      .run();
    db.delete(repositories).where(eq(repositories.id, repository.id)).run();
  }
  for (const old of new Set([known.name, repository.name])) renameInKeys(context, old, facts.name);
  nameAs(context, facts.name, known.id);
  return updateRepository(context, known.id, { name: facts.name, github_id: facts.github_id, facts });
}

function findOrAdd(context: Context, seen: string | RepositoryFacts, found_by: string): RepositoryRow {
  const add = (name: string): RepositoryRow => {
    const added = context.db.insert(repositories).values({ name, found_by, state: "found" }).returning().get();
    nameAs(context, name, added.id);
    return added;
  };
  if (typeof seen === "string") return repositoryNamed(context, seen) ?? add(seen);
  // A name that another repository once had is a new repository.
  const byName = repositoryNamed(context, seen.name);
  const known = withGitHubId(context, seen.github_id) ?? (byName?.github_id === null ? byName : add(seen.name));
  return learnFacts(context, known, seen);
}

/** A source has named this repository. */
export function noteRepository(context: Context, seen: string | RepositoryFacts, foundBy: string): void {
  const { id, state, decided_by, decided_at } = findOrAdd(context, seen, foundBy);
  const isStale =
    state === "dropped" && decided_by === "rules" && Date.now() - Date.parse(decided_at ?? "") > RULES_HOLD_MS;
  if (!isStale && (state !== "found" || decided_by === "curator")) return;
  const broken = typeof seen === "string" ? null : brokenRule(seen, readSetting(context, DISCOVERY_RULES));
  settle(context, id, broken ? "dropped" : "found", { decided_by: broken ? "rules" : null, reason: broken });
}

/** A curator's word stands over the rules and the judge. */
export function decideRepository(context: Context, id: number, keep: boolean, reason?: string): RepositoryRow {
  authorise(context, "curator");
  return atomically(context, () => {
    const { facts } = findRepository(context, id);
    const outdated = keep ? ["judge_repository" as const] : Object.values(NEXT_JOB);
    cancelBatch(context, BATCH.discovery, and(inArray(jobs.kind, outdated), eq(jobs.subject, String(id))));
    const why = {
      decided_by: "curator",
      reason: reason ?? `${keep ? "Kept" : "Dropped"} by ${context.actor}.`,
    } as const;
    return settle(context, id, keep ? (facts ? "kept" : "found") : "dropped", why);
  });
}

export function addRepository(context: Context, name: string): RepositoryRow {
  const { id } = findOrAdd(context, name, "a curator");
  return decideRepository(context, id, true, `Added by ${context.actor}.`);
}
