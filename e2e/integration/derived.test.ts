import { cpSync } from "node:fs";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { Random } from "../../bench/random";
import { triageFilterSchema } from "../../server/collect/rules/triage";
import { findRepositories, listTriage } from "../../server/collect/triage/read";
import { Refusal } from "../../server/engine/base/errors";
import { browseBench } from "../../server/grade/boards/bench";
import { getLeaderboard } from "../../server/grade/boards/leaderboard";
import { listSubmissions } from "../../server/grade/submissions/read";
import { summariseSubmissions } from "../../server/grade/submissions/summaries";
import { listTryChoices } from "../../server/grade/submissions/try-patch";
import { getOverview, getStatus } from "../../server/main/system/overview";
import { atomically, type Context } from "../../server/platform/context";
import { isActive } from "../../server/platform/rules/states";
import { getDraft } from "../../server/release/releases/draft";
import { listReleaseNames, listReleases } from "../../server/release/releases/read";
import { countChanges } from "../../server/release/rules/release-difference";
import { listCandidates } from "../../server/reproduce/candidates/read";
import { findVersion, newestVerification } from "../../server/reproduce/versions/evidence";
import { findDuplicates } from "../../server/review/checklist/duplicates";
import { getInstance, listInstances } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { getQueue } from "../../server/review/reviews/queue";
import { isMyTurn, queueRequestSchema } from "../../server/review/rules/turn";
import { temporaryFolder } from "../support/cli";
import { withCopies } from "../support/copies";
import { nodeBugRepository } from "../support/repositories";
import { JUDGES, randomChanges, WORDS } from "./derived-changes";
import { Installation, LOCAL } from "./installation";
import { member } from "./team";

const ID = "local__harness-7";
const ROUNDS = 6;
const DAY_MS = 86_400_000;
const seed = new Installation();

beforeAll(async () => {
  await seed.reproduce(nodeBugRepository("harness"), "--whole-patch");
  seed.open().context.db.$client.pragma("wal_checkpoint(truncate)");
});
afterEach(() => vi.useRealTimers());

function installation() {
  const copy = new Installation(LOCAL, temporaryFolder());
  cpSync(seed.data, copy.data, { recursive: true });
  return copy;
}

const as = (context: Context, actor: string, role = "curator") => ({
  ...context,
  actor,
  caller: { role, account_id: actor },
});
const queueOf = (context: Context, request = {}) => getQueue(context, queueRequestSchema.parse(request));
const idsIn = ({ groups }: ReturnType<typeof queueOf>) =>
  groups.flatMap(({ instances }) => instances.map(({ instance_id }) => instance_id));

/** All that is kept in memory, as a curator and a submitter see it. */
function answers(curator: Context) {
  const submitter = as(curator, "submitter", "submitter");
  const triage = (filter: object) => listTriage(curator, triageFilterSchema.parse(filter));
  return {
    triage: [{}, { show: "all" }, { show: "all", ...JUDGES[0] }, { repo: "lab/repo-1", q: WORDS[0] }].map(triage),
    repositories: findRepositories(curator),
    queue: queueOf(curator),
    status: getStatus(curator),
    overview: getOverview(curator),
    releases: listReleases(curator),
    choices: [curator, submitter].map((reader) => listTryChoices(reader, { q: "" })),
    submissions: summariseSubmissions(curator),
    benches: listReleaseNames(curator)
      .slice(0, 2)
      .flatMap((name) => [browseBench(submitter, { name }), browseBench(curator, { name, q: WORDS[1] })]),
    boards: listReleaseNames(curator)
      .slice(0, 2)
      .flatMap((name) => [getLeaderboard(submitter, { name }), getLeaderboard(curator, { name, split: "test" })]),
  };
}

/** Against the services that read every row. */
function expectAsListed(curator: Context, { queue, status, overview, submissions }: ReturnType<typeof answers>) {
  const instances = listInstances(curator);
  const queued = queue.groups.flatMap((group) => group.instances);
  expect(new Set(queued)).toEqual(new Set(instances));
  expect(status.awaiting_review).toBe(instances.filter(({ progress }) => isMyTurn(progress.turn)).length);

  const wanted = listCandidates(curator).filter(({ job }) => job !== null);
  const { difference, is_due, due_on, suggested_name: name } = getDraft(curator);
  expect(overview).toMatchObject({
    candidates: wanted,
    under_way: wanted.filter(({ state }) => isActive(state)).length,
    awaiting_release: difference ? difference.added.length + difference.changed.length : 0,
    release_due: difference && is_due ? { name, due_on, changes: countChanges(difference) } : null,
  });
  expect(submissions).toMatchObject(
    listSubmissions(curator).map(({ id, state, total, resolved }) => {
      return { id, state, total, resolved: state === "graded" ? resolved : null };
    }),
  );
}

test("after random changes, what a process keeps equals what is derived afresh", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const random = new Random(0x3c6ef362);
  const app = installation();
  // The reader has a connection of its own, so it learns of a change only as another process would.
  const [writer, reader] = [app.open().context, app.open().context];
  writer.db.$client.pragma("synchronous = OFF");
  const names = ["a", "b"].map((name) => member(writer, "curator", name).email);
  const original = newestVerification(writer, getInstance(writer, ID).version);
  const curators = names.map((name) => as(writer, name));
  const changes = Object.entries(randomChanges(random, writer, curators, original));
  const often = changes.filter(([name]) => ["discover", "addInstance", "moveJobs"].includes(name));
  const made = new Set<string>();

  for (let round = 0; round < ROUNDS; round++) {
    const shuffled = [...changes, ...often].map((change) => ({ change, at: random.fraction() }));
    for (const [name, change] of shuffled.sort((a, b) => a.at - b.at).map((each) => each.change)) {
      try {
        change();
        made.add(name);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        continue;
      }
      // Leases lapse and releases fall due, though nothing is written.
      if (random.below(10) === 0) vi.setSystemTime(Date.now() + 20 * DAY_MS);
      const curator = as(reader, random.pick(names));
      const kept = answers(curator);
      // Nothing is kept for a transaction.
      const afresh = atomically(curator, () => answers(curator));
      expect(kept, `after ${name}`).toEqual(afresh);
      expectAsListed(curator, kept);
    }
    const { content } = findVersion(reader, random.pick(listInstances(reader)).version);
    expect(await findDuplicates(reader, content)).toEqual(await findDuplicates(app.open().context, content));
  }
  expect(made.size).toBeGreaterThan(changes.length * 0.8);
});

test("a command's review shows at once in another process, and one that was rolled back never does", async () => {
  const app = installation();
  const { context } = app.open();
  expect(getStatus(context).awaiting_review).toBe(1);
  const reviewThenFail = () => {
    reviewInstance(context, { id: ID, decision: "approve" });
    expect(getStatus(context).awaiting_review).toBe(0);
    throw new Error("Rolled back");
  };
  expect(() => atomically(context, reviewThenFail)).toThrow("Rolled back");
  expect(getStatus(context).awaiting_review).toBe(1);

  await app.run("review", ID, "approve");
  expect(getStatus(context).awaiting_review).toBe(0);
  expect(getOverview(context)).toMatchObject({ funnel: { approved: 1 }, awaiting_release: 1 });
});

test("the queue's pages add up to the queue, and one can be asked for around an instance", () => {
  const { context } = installation().open();
  const ids = withCopies(context, ID, 120);
  for (const id of ids.slice(0, 30)) reviewInstance(context, { id, decision: "approve" });
  const inOrder = [...ids.slice(30), ...ids.slice(0, 30)];

  expect([0, 50, 100].flatMap((offset) => idsIn(queueOf(context, { offset })))).toEqual(inOrder);
  expect(queueOf(context, { around: inOrder[84] })).toMatchObject({
    ...{ offset: 60, total: 120, first_waiting: inOrder.slice(0, 10) },
    groups: [
      { title: "To review", offset: 0, total: 90, instances: { length: 30 } },
      { title: "Approved", offset: 90, total: 30, instances: { length: 20 } },
    ],
  });
  expect(idsIn(queueOf(context, { show: "approved", q: "COPY 29)", around: ids[100] }))).toEqual([ids[29]]);
});
