import { ok, deepStrictEqual as same } from "node:assert";
import { componentSchema } from "../../server/engine/task/bug-request";
import type { ApiClient } from "../../server/main/router";
import type { Random } from "../random";
import { candidateId, RELEASE, rankOfWord, repositoryOf, type Seeded, WORDS } from "./corpus";

/** One round's worth of requests to one server. */
export interface Visit {
  seeded: Seeded;
  random: Random;
  curator: ApiClient;
  submitter: ApiClient;
  visitor: ApiClient;
  time<Answer>(name: string, request: () => Promise<Answer>): Promise<Answer>;
}

/** Commoner words, which are in a fifth of all issues or more, are those that nobody looks for. */
const FIRST_SEARCHED = 50;
const TRIAGE_PAGE = { limit: 100, with_repos: false };

async function triage({ seeded, random, curator, time }: Visit): Promise<void> {
  const list = await time("triage: list", () => curator.triage.list(TRIAGE_PAGE));
  same([list.total, list.items.length, list.items[0]?.split], [seeded.open_in_triage, 100, true]);

  const component = random.pick(componentSchema.options);
  const some = await time("triage: filter", () => curator.triage.list({ ...TRIAGE_PAGE, show: "all", component }));
  ok(some.items.length > 0 && some.items.every((item) => item.component === component));
  const repo = repositoryOf(random.below(1e6), seeded.candidates / 50);
  const own = await time("triage: one repository", () => curator.triage.list({ ...TRIAGE_PAGE, show: "all", repo }));
  same(own.total, 50);
  const { total } = await time("triage: repositories", () => curator.triage.repositories({}));
  ok(total >= seeded.candidates / 50);

  const search = (name: string, q: string) => time(name, () => curator.triage.list({ ...TRIAGE_PAGE, show: "all", q }));
  const [rank, other] = [rankOfWord(random, FIRST_SEARCHED), rankOfWord(random, FIRST_SEARCHED)];
  const word = WORDS[rank] as string;
  const found = await search("triage: search a word", word);
  same(found.total, seeded.issues_with[rank]);
  ok((await search("triage: search two words", `${word} ${WORDS[other]}`)).total <= found.total);
  ok((await search("triage: search three letters", word.slice(0, 3))).total >= found.total);

  const { id } = random.pick(list.items);
  same((await time("triage: open", () => curator.triage.get({ id }))).id, id);
  const action = await time("triage: decide", () => curator.triage.decide({ ids: [id], decision: "drop" }));
  same((await time("triage: list", () => curator.triage.list(TRIAGE_PAGE))).total, seeded.open_in_triage - 1);
  await curator.triage.undo({ id: action.action_id });
}

async function review({ seeded, random, curator, time }: Visit): Promise<void> {
  const id = random.pick(seeded.to_review.slice(0, -1));
  const waiting = seeded.to_review.length;
  const queue = await time("review: queue", () => curator.instances.queue({ around: id }));
  same([queue.total, queue.groups[0]?.total], [seeded.instances, waiting]);
  ok(queue.groups[0]?.instances.some(({ instance_id }) => instance_id === id));
  same((await time("review: team", () => curator.reviews.team())).turns.pending, waiting);

  const { version, title } = await time("review: open", () => curator.instances.get({ id }));
  const q = title.split(" ").slice(0, 3).join(" ");
  ok((await time("review: search", () => curator.instances.queue({ q }))).total > 0);
  same((await time("review: comments", () => curator.reviews.comments({ id }))).hidden, 0);
  const checked = random.below(5) === 0 ? seeded.twins[1] : id;
  const { duplicates, compared_with } = await time("review: checklist", () => curator.checklist.get({ id: checked }));
  same(compared_with, seeded.instances - 1);
  same(
    duplicates.map(({ instance_id }) => instance_id),
    checked === id ? [] : [seeded.twins[0]],
  );
  ok((await time("review: lease", () => curator.reviews.lease({ id }))).until);
  const decided = await time("review: decide", () => curator.instances.review({ id, version, decision: "approve" }));
  same(decided.state, "approved");

  // Each of these is the first after a change.
  const overview = await time("overview", () => curator.system.overview({ limit: 25 }));
  const { wanted, instances, approved, released } = seeded;
  same(overview.funnel, { candidates: wanted + 1, verified: instances, approved: approved + 1, released });
  same([overview.awaiting_release, overview.awaiting_review], [approved + 1 - released, waiting - 1]);
  same(overview.candidates.at(-1)?.id, candidateId(wanted - 1));
  await time("review: undo", () => curator.reviews.undo({ id }));
  const status = await time("status", () => curator.system.status());
  same(
    [status.awaiting_review, status.awaiting_triage, status.active_jobs],
    [waiting, seeded.open_in_triage, released],
  );
}

async function browse({ seeded, random, visitor, time }: Visit): Promise<void> {
  const name = RELEASE;
  same((await time("boards", () => visitor.boards.list()))[0]?.instances, seeded.released);
  const offset = 50 * random.below(seeded.released / 50);
  const page = await time("released: browse", () => visitor.boards.instances({ name, offset }));
  same([page.matching, page.systems], [seeded.released, seeded.submissions - 1]);
  const repo = repositoryOf(random.below(1e6), seeded.instances / 25);
  const some = await time("released: filter", () => visitor.boards.instances({ name, repo }));
  ok(some.matching > 0 && some.instances.every((instance) => instance.repo === repo));
  const rank = rankOfWord(random, FIRST_SEARCHED);
  const found = await time("released: search", () => visitor.boards.instances({ name, q: WORDS[rank] }));
  same(found.matching, seeded.statements_with[rank]);
}

async function lists({ seeded, curator, submitter, visitor, time }: Visit): Promise<void> {
  same((await time("jobs", () => curator.jobs.list({ limit: 40 }))).length, 80);
  same((await time("releases", () => visitor.releases.list()))[0]?.instances, seeded.released);
  const [newest, graded] = await time("submissions", () => curator.submissions.summaries({}));
  same([newest?.state, graded?.resolved], ["grading", seeded.resolved[graded?.name ?? ""]]);
  const controls = await time("controls", () => visitor.submissions.summaries({ release: RELEASE, only: "controls" }));
  same(
    controls.map(({ resolved }) => resolved),
    [0, seeded.released],
  );
  same((await time("instances to try", () => curator.predictions.choices({}))).total, seeded.instances);
  same(await time("tries", () => submitter.predictions.tries()), []);
}

/** The requests that the pages make, each with its answer checked. A round leaves the counts as it found them. */
export const PAGES = [triage, review, browse, lists];
