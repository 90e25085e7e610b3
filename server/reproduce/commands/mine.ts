import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { gte } from "drizzle-orm";
import { minedCommits } from "../../../db/schema";
import { findMine, type MineView, startMining, viewMine } from "../../collect";
import { type MineRequest, mineRequestSchema, PASSED_OVER } from "../../collect/rules";
import { parseInput, plural, Refusal } from "../../engine/base";
import {
  atomically,
  BATCH,
  type Command,
  countActiveJobs,
  EXIT,
  fail,
  finishWork,
  listPauses,
  remarkOnPauses,
  type Session,
  wholeNumber,
} from "../../platform";
import { parseRepositoryAddress } from "../../platform/rules";
import { withMisses } from "../candidates/read";
import { fixesOf } from "../mined/fixes";
import { passedOverIn } from "../mined/funnel";
import { saysNothingOfTheFix } from "../rules";
import type { FunnelView } from "../views/funnel";
import { describeReproduction, finishReproductions } from "./reproduce";

type MineOptions = Partial<Pick<MineRequest, "since" | "limit" | "reproduce" | "follow">>;

type Read = Pick<MineView, "id" | "name" | "commits" | "fixes"> & Pick<FunnelView, "passed_over">;

function located(typed: string): string {
  if (existsSync(typed)) return resolve(typed);
  if (typed.includes(":") || (!/^[./]/.test(typed) && parseRepositoryAddress(typed))) return typed;
  throw new Refusal("not_found", `There is no folder ${typed}. Give a repository's folder or its git URL.`);
}

function describeRead({ name, commits, fixes, passed_over }: Read): string {
  return [
    `${name}: ${plural(fixes, "fix", "fixes")} among ${plural(commits, "commit")}.${passed_over.length > 0 ? " Passed over:" : ""}`,
    ...passed_over.map(({ why, count }) => `${String(count).padStart(7)}  ${PASSED_OVER[why]}`),
  ].join("\n");
}

/** Gives those whose history could be read. */
async function readHistories(session: Session, requests: readonly MineRequest[]): Promise<MineView[]> {
  const { context } = session;
  const ids = [...new Set(atomically(context, () => requests.map((request) => startMining(context, request).id)))];
  const batches = ids.map(BATCH.mine);
  await finishWork(session, batches, () => batches.map((batch) => Number(countActiveJobs(context, [batch]) === 0)));
  remarkOnPauses(listPauses(context, batches));
  return ids.flatMap((id) => {
    const mine = viewMine(context, findMine(context, id));
    if (mine.job?.state === "done") return mine;
    fail(
      mine.job?.error ?? `${mine.name} was not read.`,
      mine.job?.cause === "bad_input" ? EXIT.badInput : EXIT.couldNotRun,
    );
    return [];
  });
}

export function addMineCommand(program: Command): void {
  program
    .command("mine")
    .description("make candidates of the fixes in repositories' histories, with git alone")
    .argument("<repositories...>", "each a folder, a git URL, or owner/name on GitHub")
    .option("--since <date>", "leave out commits from before this date")
    .option("--limit <number>", "take only so many of each repository's newest fixes", wholeNumber)
    .option("--reproduce", "also verify each fix, without waiting for the judge or for triage")
    .option(
      "--follow <number>",
      "have `serve` read new fixes on a schedule, and verify so many a day (0 stops)",
      wholeNumber,
    )
    .action(async (typed: string[], options: MineOptions, command: Command) => {
      const requests = typed.map((each) => parseInput(mineRequestSchema, { ...options, repository: located(each) }));
      const session = command.open("create");
      const { context } = session;
      const mines = await readHistories(session, requests);
      const isRecent = gte(minedCommits.committed_at, requests[0]?.since ?? "");
      const found = mines.flatMap(({ id }) => fixesOf(context, id, isRecent).slice(0, options.limit));
      const fixes = [...new Map(found.map((fix) => [fix.candidate.id, fix])).values()];

      const status = process.exitCode;
      const started = options.reproduce ? fixes.map(({ candidate }) => candidate).filter(({ job }) => job) : [];
      // Narrowing only informs a curator, so it is left to the server.
      const results = await finishReproductions(session, started, (id) => [BATCH.candidate(id)]);
      // In any long history some fixes can't be built, which is an answer. An engine that is down is none.
      const ended = withMisses(
        context,
        results.map(({ candidate_id }) => candidate_id),
      );
      const isUnanswered = ended.some(({ miss, job }) => saysNothingOfTheFix(miss) || job?.state === "paused");
      process.exitCode = status ?? (isUnanswered ? EXIT.couldNotRun : EXIT.done);

      const candidates = fixes.map(({ candidate, commit, title }) => ({ id: candidate.id, fix: commit, title }));
      const repositories = mines.map(({ id, name, commits, fixes }) => ({
        id,
        name,
        commits,
        fixes,
        passed_over: passedOverIn(context, id),
      }));
      const verified = results.filter(({ state }) => state === "verified").length;
      const next = options.reproduce
        ? `${verified} of ${results.length} verified.`
        : `${plural(candidates.length, "candidate")}. Keep them in triage, or add --reproduce to verify them all.`;
      session.print({ candidates, results, repositories }, () =>
        [
          ...results.map(describeReproduction),
          ...repositories.map(describeRead),
          ...(candidates.length > 0 ? [next] : []),
        ].join("\n"),
      );
    });
}
