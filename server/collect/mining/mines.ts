import { isAbsolute, resolve } from "node:path";
import { and, count, countDistinct, eq, gt, min } from "drizzle-orm";
import { z } from "zod";
import { finderOf } from "../../../db/rows";
import { jobs, minedCommits, mines } from "../../../db/schema";
import { clip, HOUR_MS, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  newestJobs,
  readSetting,
  recordSource,
  viewJob,
} from "../../platform";
import { parseRepositoryAddress, siteOf } from "../../platform/rules";
import { DISCOVERY_RULES, type MineRequest } from "../rules";
import type { MineView } from "../views/mining";

export type Mine = typeof mines.$inferSelect;

/** What one reading of a history is asked for. */
export const readingSchema = z.object({
  mine_id: z.int(),
  since: z.string().optional(),
  limit: z.int().optional(),
  reproduce: z.boolean(),
});
export type Reading = z.infer<typeof readingSchema>;

export const findMine: (context: Context, id: number) => Mine = finderOf(mines, "mined repository");

export const gitHubSites = ({ config }: Context): string[] => [siteOf(config.github.apiUrl), "https://github.com"];

/** What git can fetch, from whatever names a repository: a page of it on GitHub does too. */
function placeOf(context: Context, typed: string): string {
  if (isAbsolute(typed)) return resolve(typed).replace(/(?<=.)\/\.git$/, "");
  const name = parseRepositoryAddress(typed);
  const [ownSite] = gitHubSites(context);
  if (name && typed === name) return `${ownSite}/${name}.git`;
  const address = /^(www\.)?github\.com\//i.test(typed) ? `https://${typed}` : typed;
  const site = gitHubSites(context).find((each) =>
    address.toLowerCase().replace("//www.", "//").startsWith(`${each}/`),
  );
  if (site && name) return `${site}/${name}${address.endsWith(".git") ? ".git" : ""}`;
  if (/^(\w+:\/\/|[\w.-]+@[\w.-]+:)\S+$/.test(address)) return address;
  throw new Refusal("bad_input", `"${clip(typed, 100)}" is not a git URL, the full path of a folder, or owner/name.`);
}

/** The same for every spelling of one address. Only GitHub is known to ignore case. */
function keyOf(context: Context, place: string): string {
  if (isAbsolute(place)) return place;
  const isOnGitHub = gitHubSites(context).some((site) => place.startsWith(`${site}/`));
  return (isOnGitHub ? place.toLowerCase() : place).replace(/(\.git)?\/*$/, "");
}

export function queueReading(context: Context, reading: Reading): void {
  const { id, repo, place } = findMine(context, reading.mine_id);
  context.db.update(mines).set({ asked_at: new Date().toISOString() }).where(eq(mines.id, id)).run();
  enqueue(context, { kind: "mine", subject: reading, batch: BATCH.mine(id), title: repo ?? place });
}

export function follow(context: Context, id: number, fixes_a_day: number): Mine {
  authorise(context, "curator");
  return atomically(context, () => {
    context.db.update(mines).set({ fixes_a_day }).where(eq(mines.id, id)).run();
    audit(context, "mine.follow", id, { fixes_a_day });
    return findMine(context, id);
  });
}

/** Queues a reading of a repository's history. Fixes that an earlier one found stay as they are. */
export function startMining(context: Context, { repository, since, limit, reproduce, ...request }: MineRequest): Mine {
  authorise(context, "curator");
  const { db } = context;
  const typed = placeOf(context, repository);
  return atomically(context, () => {
    const known = db
      .select()
      .from(mines)
      .all()
      .find(({ place }) => keyOf(context, place) === keyOf(context, typed));
    // A spelling that has never worked gives way.
    const place = known?.repo ? known.place : typed;
    recordSource(context, { repo: place });
    const mine = known ?? db.insert(mines).values({ place }).returning().get();
    db.update(mines).set({ place }).where(eq(mines.id, mine.id)).run();
    audit(context, "mine.start", mine.id, { place, since, limit, reproduce });
    queueReading(context, { mine_id: mine.id, since, limit, reproduce });
    return request.follow === undefined ? findMine(context, mine.id) : follow(context, mine.id, request.follow);
  });
}

function nextReadAt(context: Context, { fixes_a_day, asked_at }: Mine): number | null {
  const { every_hours } = readSetting(context, DISCOVERY_RULES);
  return fixes_a_day > 0 && every_hours > 0 ? Date.parse(asked_at) + every_hours * HOUR_MS : null;
}

export function readFollowedIfDue(context: Context): void {
  const { db } = context;
  const isDue = (mine: Mine): boolean => (nextReadAt(context, mine) ?? Number.POSITIVE_INFINITY) <= Date.now();
  for (const { id, created_at } of db.select().from(mines).where(gt(mines.fixes_a_day, 0)).all().filter(isDue)) {
    atomically(context, () => {
      // Asked again under the write lock, so that two workers start one reading.
      if (!isDue(findMine(context, id))) return;
      // It goes back no further than a curator has asked for.
      const oldest = db
        .select({ at: min(minedCommits.committed_at) })
        .from(minedCommits)
        .where(eq(minedCommits.mine_id, id))
        .get();
      queueReading(context, { mine_id: id, since: oldest?.at ?? created_at, reproduce: false });
    });
  }
}

export function viewMine(context: Context, mine: Mine): MineView {
  const { id, place, repo, site, fixes_a_day } = mine;
  const [job] = newestJobs(context, and(eq(jobs.batch, BATCH.mine(id)), eq(jobs.kind, "mine")), 1);
  const next = nextReadAt(context, mine);
  const counts = context.db
    .select({ commits: count(), fixes: countDistinct(minedCommits.candidate_id) })
    .from(minedCommits)
    .where(eq(minedCommits.mine_id, id))
    .get();
  return {
    id,
    place,
    site,
    fixes_a_day,
    name: repo ?? place,
    next_read_at: next === null ? null : new Date(next).toISOString(),
    commits: counts?.commits ?? 0,
    fixes: counts?.fixes ?? 0,
    job: job ? viewJob(context, job) : null,
  };
}

/** The newest first. */
export function listMines(context: Context): MineView[] {
  authorise(context, "curator");
  return context.db
    .select()
    .from(mines)
    .all()
    .reverse()
    .map((mine) => viewMine(context, mine));
}
