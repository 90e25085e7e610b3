import { desc, eq, ne } from "drizzle-orm";
import { minedCommits, mines } from "../../../db/schema";
import { CouldNotRun, fetchableUrl, LIMITS, messageOf, plural, withDeadline } from "../../engine/base";
import type { RepositoryLog, Task } from "../../engine/ports";
import { BATCH, type Context, defineStage, enqueue, type Ports, PRIORITY, type Stage } from "../../platform";
import { redact } from "../../platform/rules";
import { findMine, gitHubSites, queueReading, type Reading, readingSchema } from "../mining/mines";
import { type Sorted, sortHistory } from "../mining/sort-history";
import { forgetCommits, type MinedCommit, storeCommits } from "../mining/store";
import { findCandidate, findReportRow, readReport } from "../reports/store";
import { filesToRead, leadOfFix, titleOfLanded } from "../rules";

/** Storing them holds the write lock, so a long history takes several jobs. */
const FIXES_A_JOB = 300;
const SECONDS_FOR_GITHUB = 15;

interface MineInput extends Reading {
  place: string;
  sites: string[];
  /** What earlier readings found. */
  known: { commit: string; committed_at: string; is_fix: boolean }[];
  /** Each other mined repository, with its oldest and newest known commits. */
  others: { repo: string | null; place: string; commits: string[] }[];
}

interface Mined {
  repo: string;
  site: string | null;
  commits: MinedCommit[];
  gone: string[];
  more: boolean;
  github_answers: boolean;
}

/** Candidates and instances are named by their repository, so two with one name would take each other's place. */
function refuseNamesake({ repo, commits }: RepositoryLog, others: MineInput["others"]): void {
  const hashes = new Set(commits.map(({ commit }) => commit));
  const namesakes = others.filter((other) => other.repo === repo && other.commits.length > 0);
  if (!namesakes[0] || namesakes.some((other) => other.commits.some((commit) => hashes.has(commit)))) return;
  const advice = "Give this one another folder name, or an `origin` remote.";
  throw new CouldNotRun(
    "bad_input",
    `${namesakes[0].place} has another history, and is mined as ${repo} too. ${advice}`,
  );
}

/** A history that is cut short says nothing of what came before its start. */
function goneFrom({ commits }: RepositoryLog, sorted: readonly Sorted[], known: MineInput["known"]): string[] {
  const standing = new Set(commits.map(({ commit }) => commit));
  for (const { landed, passed_over } of sorted) if (passed_over === "reverted") standing.delete(landed.commit.commit);
  const start = commits.at(-1)?.committedAt ?? "";
  return known
    .filter(({ commit, committed_at }) => committed_at >= start && !standing.has(commit))
    .map(({ commit }) => commit);
}

function siteOfLog({ url, repo }: RepositoryLog, sites: readonly string[]): string | null {
  const address = fetchableUrl(url)?.toLowerCase();
  const site = sites.find((each) => address?.startsWith(`${each}/`));
  return site ? `${site}/${repo}` : null;
}

/** Mining needs only git, so any trouble here is a "no". */
async function gitHubKnows(repo: string, { github }: Ports, task: Task): Promise<boolean> {
  task.step("Asking whether GitHub has its issues", 0.9);
  try {
    const signal = withDeadline(task.signal, SECONDS_FOR_GITHUB);
    return (await github.getRepository(repo, { ...task, signal })) !== null;
  } catch (error) {
    task.signal.throwIfAborted();
    task.log(`GitHub gave no answer, so no issues are added. ${messageOf(error)}\n`);
    return false;
  }
}

function rowOf({ landed, position, passed_over }: Sorted): MinedCommit {
  const { commit, parents, committedAt } = landed.commit;
  const title = redact(titleOfLanded(landed));
  return {
    commit,
    base_commit: parents[0],
    pull: landed.pull,
    position,
    title,
    committed_at: committedAt,
    passed_over,
  };
}

function mine(input: MineInput, ports: Ports, task: Task): Promise<Mined> {
  const { place } = input;
  task.step(`Reading the history of ${place}`, 0.1);
  return ports.commits.withLog(place, task, async (log) => {
    if (log.commits.length === LIMITS.minedCommits)
      task.log(`Only its newest ${LIMITS.minedCommits} commits are read.\n`);
    const site = siteOfLog(log, input.sites);
    if (!site) refuseNamesake(log, input.others);
    task.step("Telling fixes from other commits", 0.4);
    const sorted = await sortHistory(log, input);
    const known = new Set(input.known.filter(({ is_fix }) => is_fix).map(({ commit }) => commit));
    const fixes = sorted.filter(({ passed_over }) => passed_over === null);
    const unknown = fixes.filter(({ landed }) => !known.has(landed.commit.commit));
    task.log(
      `${plural(fixes.length, "fix", "fixes")} among ${plural(sorted.length, "commit")}, ${unknown.length} of them new.\n`,
    );

    const now = unknown.slice(-FIXES_A_JOB);
    const later = new Set(unknown.slice(0, -FIXES_A_JOB));
    task.step(`Reading ${plural(now.length, "patch", "patches")}`, 0.6);
    const patches = await log.patchesOf(
      now.map(({ landed, files }) => ({ commit: landed.commit, files: filesToRead(files) })),
    );
    const leads = new Map(
      now.map((fix, index) => [fix, leadOfFix({ ...fix, patch: patches[index] ?? null }, log, { place, site })]),
    );
    const more = later.size > 0;
    return {
      repo: log.repo,
      site,
      more,
      gone: goneFrom(log, sorted, input.known),
      commits: sorted.filter((each) => !later.has(each)).map((each) => ({ ...rowOf(each), lead: leads.get(each) })),
      github_answers: !more && site !== null && fixes.length > 0 && (await gitHubKnows(log.repo, ports, task)),
    };
  });
}

function inputFor(context: Context, reading: Reading): MineInput {
  const { db } = context;
  const { commit, committed_at, candidate_id, position } = minedCommits;
  const rowsOf = (id: number) =>
    db.select({ commit, committed_at, candidate_id }).from(minedCommits).where(eq(minedCommits.mine_id, id));
  const endsOf = (id: number): string[] =>
    [position, desc(position)].flatMap((order) => rowsOf(id).orderBy(order).get()?.commit ?? []);
  const others = db.select().from(mines).where(ne(mines.id, reading.mine_id)).all();
  return {
    ...reading,
    place: findMine(context, reading.mine_id).place,
    sites: gitHubSites(context),
    known: rowsOf(reading.mine_id)
      .all()
      .map(({ candidate_id, ...row }) => ({ ...row, is_fix: candidate_id !== null })),
    others: others.map(({ id, repo, place }) => ({ repo, place, commits: endsOf(id) })),
  };
}

function askGitHub(context: Context, { mine_id, reproduce }: Reading, ids: readonly string[]): void {
  // Where they are to be verified, each one's issue should be there first.
  const priority = reproduce ? PRIORITY.background : PRIORITY.discovery + 4;
  for (const id of ids) {
    const { traced, fix, issues } = readReport(context, findReportRow(context, id));
    if (traced || (!fix?.pull && issues.length === 0)) continue;
    enqueue(context, {
      kind: "trace",
      subject: id,
      batch: BATCH.mine(mine_id),
      title: findCandidate(context, id).title,
      priority,
    });
  }
}

/** Makes candidates of the fixes in a repository's history. */
export const mineStageThen = (reproduce: (context: Context, ids: readonly string[]) => void): Stage<"mine", Reading> =>
  defineStage({
    kind: "mine",
    label: "Mine",
    needs: ["server"],
    priority: PRIORITY.background,
    subject: readingSchema,
    link: ({ subject }) => ({ noun: "repository", url: `/discover/${subject.mine_id}` }),
    prepare: (context, { subject }) => inputFor(context, subject),
    run: mine,
    commit(context, { subject: reading }, { repo, site, commits, gone, more, github_answers }) {
      context.db.update(mines).set({ repo, site }).where(eq(mines.id, reading.mine_id)).run();
      forgetCommits(context, reading.mine_id, gone);
      const ids = storeCommits(context, reading.mine_id, commits);
      if (more) return queueReading(context, reading);
      if (github_answers) askGitHub(context, reading, ids);
      if (reading.reproduce) reproduce(context, ids);
    },
  });
