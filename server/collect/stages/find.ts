import { eq } from "drizzle-orm";
import { z } from "zod";
import { discoverySources } from "../../../db/schema";
import { CouldNotRun, HOUR_MS, plural } from "../../engine/base";
import type { Task } from "../../engine/ports";
import { defineStage, type Ports, PRIORITY, readSetting, type Stage } from "../../platform";
import { parseFileAddress, repositoriesIn } from "../../platform/rules";
import { readArchiveHour } from "../discovery/event-archive";
import { noteRepository } from "../discovery/repositories";
import { type DiscoverySource, findSource, labelOf, queueSource } from "../discovery/sources";
import {
  archiveHourUrl,
  DISCOVERY_RULES,
  type DiscoveryRules,
  describeEvents,
  isArchiveFile,
  narrowedSearch,
  type RepositoryFacts,
} from "../rules/discovery";

type FindInput = Pick<DiscoverySource, "kind" | "value" | "cursor"> & { rules: DiscoveryRules };

interface Found {
  /** A name, or all the facts where the source gave them. */
  repositories: (string | RepositoryFacts)[];
  cursor: string | null;
  more: boolean;
  /** What an hour of the archive held. */
  archive?: { events: number; closings: number };
}

/** An hour is published soon after it ends. One that is still missing this much later was never written. */
const HOURS_UNTIL_LOST = 6;
const HOURS_BACK_AT_FIRST = 3;

async function search({ value, cursor, rules }: FindInput, { github }: Ports, task: Task): Promise<Found> {
  // A walk keeps the query that it began with, though the rules may change under it.
  const walk: { query: string; next: string | null } = cursor
    ? JSON.parse(cursor)
    : { query: narrowedSearch(value, rules), next: null };
  task.step(`Searching for ${walk.query}`, 0.3);
  const { repositories, next } = await github.searchRepositories(walk.query, walk.next, task);
  return { repositories, cursor: next && JSON.stringify({ ...walk, next }), more: next !== null };
}

async function readList({ value }: FindInput, { github }: Ports, task: Task): Promise<Found> {
  task.step(`Reading ${value}`, 0.3);
  const file = parseFileAddress(value);
  // Asking for the repository first refuses a private one.
  const text = file && (await github.getRepository(file.repo, task)) && (await github.readFile(file, task));
  if (!file || text === null) throw new CouldNotRun("bad_input", `GitHub has no list at ${value}.`);
  const repositories = repositoriesIn(text).filter((name) => name.toLowerCase() !== file.repo.toLowerCase());
  return { repositories, cursor: null, more: false };
}

type HourFound = Pick<Found, "repositories" | "archive">;

async function readHour(location: string, { value, rules }: FindInput, task: Task): Promise<HourFound | null> {
  task.step(`Reading ${location}`, 0.3);
  const hour = await readArchiveHour(location, rules.archive_keywords, task, task.addressRuleFor?.(value));
  if (!hour) {
    task.log("It is not there.\n");
    return null;
  }
  const { events, closings, unreadable, repositories } = hour;
  task.log(`It holds ${describeEvents(hour)}, and ${plural(unreadable, "unreadable line")}.\n`);
  return { repositories, archive: { events, closings } };
}

async function readArchive(input: FindInput, _ports: Ports, task: Task): Promise<Found> {
  const { value, cursor } = input;
  if (isArchiveFile(value)) {
    const found = await readHour(value, input, task);
    if (!found) throw new CouldNotRun("bad_input", `There is no file at ${value}.`);
    return { ...found, cursor: null, more: false };
  }

  const thisHour = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
  const hour = cursor ? Date.parse(cursor) : thisHour - HOURS_BACK_AT_FIRST * HOUR_MS;
  const found = hour < thisHour ? await readHour(archiveHourUrl(value, hour), input, task) : null;
  const isPast = found !== null || thisHour - hour >= HOURS_UNTIL_LOST * HOUR_MS;
  const next = isPast ? hour + HOUR_MS : hour;
  return { repositories: [], ...found, cursor: new Date(next).toISOString(), more: isPast && next < thisHour };
}

/** One step through a source: a page of a search, a list, or an hour of the archive. */
export const findStage: Stage<"find", number> = defineStage({
  kind: "find",
  label: "Find",
  needs: ["server"],
  priority: PRIORITY.discovery + 2,
  subject: z.int(),
  link: () => ({ noun: "source", url: "/discover" }),
  prepare(context, job) {
    const { kind, value, cursor } = findSource(context, job.subject);
    return { kind, value, cursor, rules: readSetting(context, DISCOVERY_RULES) };
  },
  async run(input, ports, task) {
    const found = await { search, list: readList, archive: readArchive }[input.kind](input, ports, task);
    task.log(`It names ${plural(found.repositories.length, "repository", "repositories")}.\n`);
    return found;
  },
  commit(context, job, { repositories, cursor, more, archive }) {
    const source = findSource(context, job.subject);
    for (const seen of repositories) noteRepository(context, seen, labelOf(source));
    const read_at = more ? source.read_at : new Date().toISOString();
    const events = source.events + (archive?.events ?? 0);
    const closings = source.closings + (archive?.closings ?? 0);
    context.db
      .update(discoverySources)
      .set({ cursor, read_at, events, closings })
      .where(eq(discoverySources.id, source.id))
      .run();
    if (more) queueSource(context, source);
  },
});
