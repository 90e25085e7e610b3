import { resolve } from "node:path";
import { parseInput, plural } from "../../engine/base";
import {
  atomically,
  BATCH,
  type Command,
  type Context,
  collect,
  countActiveJobs,
  EXIT,
  finishWork,
  remark,
  remarkOnPauses,
  type Session,
  wholeNumber,
} from "../../platform";
import { parseRepositoryAddress } from "../../platform/rules";
import { getDiscovery, listFailures, newestJobId } from "../discovery/read";
import { type RepositoryRow, repositoryNamed } from "../discovery/repositories";
import {
  addIssue,
  addSource,
  changeRules,
  type NewSource,
  newSourceSchema,
  startDiscovery,
} from "../discovery/sources";
import { describeEvents, discoveryRulesSchema } from "../rules/discovery";
import { getTriage } from "../triage/read";

interface DiscoverOptions {
  search?: string[];
  list?: string[];
  repo?: string[];
  archive?: string[];
  issue?: string[];
  minStars?: number;
  since?: string;
}

function sourcesIn({ search = [], list = [], repo = [], archive = [] }: DiscoverOptions): NewSource[] {
  const located = archive.map((place) => (/^https?:\/\//i.test(place) ? place : resolve(place)));
  return Object.entries({ search, list, repository: repo, archive: located }).flatMap(([kind, values]) =>
    values.map((value) => parseInput(newSourceSchema, { kind, value })),
  );
}

/** Queues the work, or nothing if any option is wrong. Gives the candidates of the issues that were named. */
function start({ context }: Session, options: DiscoverOptions): string[] {
  const sources = sourcesIn(options);
  const rules = parseInput(discoveryRulesSchema.partial(), {
    min_stars: options.minStars,
    issues_since: options.since,
  });
  return atomically(context, () => {
    if (Object.values(rules).some((value) => value !== undefined)) changeRules(context, rules);
    for (const source of sources) addSource(context, source);
    const pasted = (options.issue ?? []).map((url) => addIssue(context, url));
    if (pasted.length === 0 || sources.length > 0) startDiscovery(context);
    return pasted;
  });
}

function namedRepositories(context: Context, { repo = [] }: DiscoverOptions): RepositoryRow[] {
  return repo.flatMap((typed) => repositoryNamed(context, parseRepositoryAddress(typed) ?? "") ?? []);
}

export function addDiscoverCommand(program: Command): void {
  program
    .command("discover")
    .description("find fixed issues of agent projects, from where the last run stopped")
    .option("--search <query>", "add a GitHub repository search (repeatable)", collect)
    .option("--list <url>", "add a curated list on GitHub: a repository or a file (repeatable)", collect)
    .option("--repo <owner/name>", "add a repository, whatever the rules and the judge say (repeatable)", collect)
    .option("--archive <places...>", "add GH Archive hours: .json.gz files or URLs, or a base URL to follow")
    .option("--issue <url>", "make a candidate of this issue or pull request (repeatable)", collect)
    .option("--min-stars <number>", "change the rule on stars", wholeNumber)
    .option("--since <yyyy-mm-dd>", "change the day before which issues are passed over")
    .run(async (session, options: DiscoverOptions) => {
      const { context } = session;
      const before = { ...getDiscovery(context), jobId: newestJobId(context) };
      const pasted = start(session, options);
      if (!before.has_token)
        remark("There is no GITHUB_TOKEN, and none is connected, so GitHub allows only 60 requests an hour.");
      // How much there is to do shows only as it is done.
      await finishWork(session, [BATCH.discovery], () => {
        const left = countActiveJobs(context, [BATCH.discovery]);
        return Array.from({ length: Math.max(newestJobId(context) - before.jobId, left, 1) }, (_, index) =>
          Number(index >= left),
        );
      });

      const { repositories, candidates, paused, archive: inAll } = getDiscovery(context);
      const failed = listFailures(context, before.jobId).map(({ title, error }) => ({ where: title, reason: error }));
      const issues = pasted
        .map((id) => getTriage(context, id))
        .map(({ id, report }) => ({ id, why_no_fix: report.why_no_fix }));
      for (const { where, reason } of failed) remark(`${where}: ${reason}`);
      for (const { name, state, reason } of namedRepositories(context, options))
        if (state === "dropped") remark(`${name}: ${reason}`);
      remarkOnPauses(paused);
      if (failed.length + paused.length > 0) process.exitCode = EXIT.couldNotRun;

      const new_candidates = Math.max(candidates - before.candidates, 0);
      const archive = {
        events: inAll.events - before.archive.events,
        closings: inAll.closings - before.archive.closings,
      };
      const { kept, dropped, found, awaiting_judge } = repositories;
      session.print({ new_candidates, repositories, archive, issues, failed, paused }, () =>
        [
          ...issues.map(({ id, why_no_fix }) => `${id}${why_no_fix ? `: ${why_no_fix}` : ""}`),
          ...(archive.events > 0 ? [`GH Archive: ${describeEvents(archive)}.`] : []),
          `Repositories: ${kept} kept, ${dropped} dropped, ${found + awaiting_judge} waiting.`,
          `${plural(new_candidates, "new candidate")}.${new_candidates > 0 ? " `bugsmith judge` judges them." : ""}`,
        ].join("\n"),
      );
    }, "create");
}
