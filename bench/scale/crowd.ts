import { setTimeout } from "node:timers/promises";
import type { ApiClient } from "../../server/main/router";
import { report } from "../measure";
import { Random } from "../random";
import { RELEASE, rankOfWord, WORDS } from "./corpus";
import { clientOf, headersOf, type Installation } from "./installation";

const READERS = 50;
const LASTS_MS = 60_000;
/** On average, between one person's steps. */
const PAUSE_MS = 2000;
/** More than can be graded meanwhile. */
const PATCHES = 3000;

type Step = () => Promise<unknown>;

function readerSteps(site: Installation, random: Random, ids: readonly string[], session?: string): Step[] {
  const api = clientOf(site, session);
  const open = (path: () => string) => async (): Promise<void> => {
    const response = await fetch(site.url + path(), { headers: headersOf(site.url, session) });
    if (!(await response.text()).includes("</html>") || !response.ok)
      throw new Error(`A page gave ${response.status}.`);
  };
  return [
    open(() => "/leaderboard"),
    open(() => "/instances"),
    () => api.boards.instances({ name: RELEASE, q: WORDS[rankOfWord(random)] }),
    () => api.boards.instances({ name: RELEASE, offset: 50 * random.below(50) }),
    open(() => `/instances/${random.pick(ids)}`),
    open(() => "/releases"),
    () => api.submissions.summaries({ release: RELEASE, only: "controls" }),
  ];
}

/** Each has instances and candidates of their own, as a refusal of what another has decided would be no error. */
function curatorSteps(api: ApiClient, random: Random, mine: string[], number: number): Step[] {
  async function review(): Promise<void> {
    const id = mine.pop();
    if (!id) return;
    const [{ version }] = await Promise.all([
      api.instances.get({ id }),
      api.checklist.get({ id }),
      api.instances.queue({ around: id }),
      api.reviews.lease({ id }),
    ]);
    const { state } = await api.instances.review({ id, version, decision: "approve", only_if_open: true });
    if (state !== "approved") throw new Error(`An approval left ${id} ${state}.`);
  }
  async function triage(): Promise<void> {
    const { items } = await api.triage.list({ repo: `lab/harness-${number}`, with_repos: false });
    for (const { id } of items.slice(0, 1)) await api.triage.decide({ ids: [id], decision: "drop" });
  }
  const status: Step = () => api.system.status();
  const search: Step = () => api.triage.list({ q: WORDS[rankOfWord(random)], with_repos: false });
  return [
    review,
    status,
    triage,
    search,
    review,
    () => api.system.overview({ limit: 25 }),
    () => api.jobs.list({ limit: 40 }),
  ];
}

/** Readers, half of them signed in, and curators are at work while the server's worker grades real patches. */
export async function runCrowd(site: Installation): Promise<void> {
  const { seeded } = site;
  const curators = seeded.curators.map((session) => clientOf(site, session));
  const uploader = curators[0] as ApiClient;
  const ids = (await uploader.releases.get({ name: RELEASE })).members.map(({ instance_id }) => instance_id);
  const lines = ids
    .slice(0, PATCHES)
    .map((instance_id) => JSON.stringify({ instance_id, model_patch: seeded.right_patch }));
  const file = new File([lines.join("\n")], "predictions.jsonl");
  const { id } = await uploader.submissions.create({ release: RELEASE, name: "under load", file, reuse: false });

  const [errors, times, end] = [[] as string[], [] as number[], Date.now() + LASTS_MS];
  async function keepAt(steps: readonly Step[], random: Random): Promise<void> {
    for (let at = random.below(steps.length); Date.now() < end; at++) {
      await setTimeout(random.below(2 * PAUSE_MS));
      const start = performance.now();
      await steps[at % steps.length]?.().catch((error) => errors.push(`${error} ${error.cause ?? ""}`));
      times.push(performance.now() - start);
    }
  }
  const randomFor = (number: number): Random => new Random(Math.imul(number + 1, 0x9e3779b1));
  await Promise.all([
    ...Array.from({ length: READERS }, (_, number) => {
      const random = randomFor(number);
      return keepAt(readerSteps(site, random, ids, seeded.submitters[number]), random);
    }),
    ...curators.map((api, number) => {
      const random = randomFor(READERS + number);
      const mine = seeded.to_review.filter((_id, at) => at % curators.length === number);
      return keepAt(curatorSteps(api, random, mine, number), random);
    }),
  ]);

  times.sort((a, b) => a - b);
  const took = (share: number): string => `${times[Math.floor(times.length * share)]?.toFixed(0)} ms`;
  report(
    errors.length === 0,
    `${READERS} readers and ${curators.length} curators: ${errors.length} errors in ${times.length} steps; median ${took(0.5)}, 95th percentile ${took(0.95)}`,
  );
  for (const error of new Set(errors)) console.log(`       ${error}`);
  const { resolved, state, results } = await uploader.submissions.get({ id });
  const wrong = results.filter((each) => !["resolved", "queued", "running", "no_patch"].includes(each.state));
  report(
    resolved > 0 && state === "grading" && wrong.length === 0,
    `Grading went on throughout: ${resolved} right patches resolved, and ${wrong.length} did not`,
  );
}
