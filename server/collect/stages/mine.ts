import { and, eq, isNotNull, sql } from "drizzle-orm";
import { valuesIn } from "../../../db/rows";
import { minedCommits, mines } from "../../../db/schema";
import { fetchableUrl, LIMITS, messageOf, plural } from "../../engine/base";
import type { RepositoryLog, Task } from "../../engine/ports";
import { BATCH, type Context, defineStage, enqueue, type Ports, PRIORITY, type Stage } from "../../platform";
import { redact } from "../../platform/rules";
import { findMine, gitHubSites, queueReading, type Reading, readingSchema } from "../mining/mines";
import { type Sorted, sortHistory } from "../mining/sort-history";
import { recordLead } from "../reports/record-lead";
import { findCandidate, findReportRow, readReport } from "../reports/store";
import { filesToRead, type Lead, leadOfFix, titleOfLanded } from "../rules";

/** Storing them holds the write lock, so a long history takes several jobs. */
const FIXES_A_JOB = 300;
const SECONDS_FOR_GITHUB = 15;

interface MineInput extends Reading {
  place: string;
  sites: string[];
  /** The commits that are candidates already. */
  known: string[];
}

type Row = Omit<typeof minedCommits.$inferInsert, "mine_id">;

interface Mined {
  repo: string;
  site: string | null;
  commits: (Row & { lead?: Lead })[];
  more: boolean;
  github_answers: boolean;
}

function siteOfLog({ url, repo }: RepositoryLog, sites: readonly string[]): string | null {
  const address = fetchableUrl(url)?.toLowerCase();
  const site = sites.find((each) => address?.startsWith(`${each}/`));
  return site ? `${site}/${repo}` : null;
}

/** Mining needs only git, so any trouble here is a "no". */
async function gitHubKnows(repo: string, { github }: Ports, task: Task): Promise<boolean> {
  task.step("Asking whether GitHub has its issues", 0.9);
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(new Error("It took too long.")), SECONDS_FOR_GITHUB * 1000);
  try {
    return (
      (await github.getRepository(repo, { ...task, signal: AbortSignal.any([task.signal, impatience.signal]) })) !==
      null
    );
  } catch (error) {
    task.signal.throwIfAborted();
    task.log(`GitHub gave no answer, so no issues are added. ${messageOf(error)}\n`);
    return false;
  } finally {
    clearTimeout(timer);
  }
}

function rowOf({ landed, position, passed_over }: Sorted): Row {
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
    task.step("Telling fixes from other commits", 0.4);
    const sorted = await sortHistory(log, input);
    const known = new Set(input.known);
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
    const site = siteOfLog(log, input.sites);
    const leads = new Map(
      now.map((fix, index) => [fix, leadOfFix({ ...fix, patch: patches[index] ?? null }, log, { place, site })]),
    );
    const more = later.size > 0;
    return {
      repo: log.repo,
      site,
      more,
      commits: sorted.filter((each) => !later.has(each)).map((each) => ({ ...rowOf(each), lead: leads.get(each) })),
      github_answers: !more && site !== null && fixes.length > 0 && (await gitHubKnows(log.repo, ports, task)),
    };
  });
}

/** Gives the candidates of these commits, the newest first. */
function store(context: Context, mine_id: number, commits: Mined["commits"]): string[] {
  const { placeholder } = sql;
  const upsert = context.db
    .insert(minedCommits)
    .values({
      mine_id,
      commit: placeholder("commit"),
      base_commit: placeholder("base_commit"),
      pull: placeholder("pull"),
      position: placeholder("position"),
      title: placeholder("title"),
      committed_at: placeholder("committed_at"),
      passed_over: placeholder("passed_over"),
      candidate_id: placeholder("candidate_id"),
    })
    .onConflictDoUpdate({
      target: [minedCommits.mine_id, minedCommits.commit],
      set: {
        position: sql`excluded.position`,
        candidate_id: sql`coalesce(candidate_id, excluded.candidate_id)`,
        passed_over: sql`iif(candidate_id is null, excluded.passed_over, null)`,
      },
    })
    .returning({ id: minedCommits.candidate_id })
    .prepare();
  return commits.toReversed().flatMap(({ lead, base_commit = null, ...row }) => {
    const candidate_id = lead ? recordLead(context, lead, { origin: "mined" }).id : null;
    const id = upsert.get({ ...row, base_commit, candidate_id })?.id;
    return id && !row.passed_over ? findReportRow(context, id).candidate_id : [];
  });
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
    prepare(context, { subject }) {
      const isCandidate = and(eq(minedCommits.mine_id, subject.mine_id), isNotNull(minedCommits.candidate_id));
      const known = valuesIn(context.db, minedCommits.commit, isCandidate);
      return { ...subject, known, place: findMine(context, subject.mine_id).place, sites: gitHubSites(context) };
    },
    run: mine,
    commit(context, { subject: reading }, { repo, site, commits, more, github_answers }) {
      context.db.update(mines).set({ repo, site }).where(eq(mines.id, reading.mine_id)).run();
      const ids = store(context, reading.mine_id, commits);
      if (more) return queueReading(context, reading);
      if (github_answers) askGitHub(context, reading, ids);
      if (reading.reproduce) reproduce(context, ids);
    },
  });
