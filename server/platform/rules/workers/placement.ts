import { hashOf } from "../../../engine/base";
import type { SandboxStatus } from "../../../engine/task";
import type { JobKind } from "../states";

/** A stage that fetches needs the server, which has the local repositories, git's credentials and GitHub's token. */
export type Need = "server" | "sandbox" | "model";

type Stages = readonly { kind: JobKind; needs: readonly Need[] }[];

interface Abilities {
  sandbox: SandboxStatus | null;
  model: string | null;
}

/** The server's opt-in is for its own machine, so a worker runs code unisolated only by its own setting. */
export const runsCode = (sandbox: SandboxStatus | null): boolean =>
  sandbox?.ready === true && (sandbox.kind !== "local" || sandbox.chosen_by_setting);

export const hasModelOf = (serverModel: string | null, { model }: Abilities): boolean =>
  serverModel === null || model === serverModel;

export function kindsForWorker(stages: Stages, worker: Abilities, serverModel: string | null): JobKind[] {
  const has = { server: false, sandbox: runsCode(worker.sandbox), model: hasModelOf(serverModel, worker) };
  return stages.filter(({ needs }) => needs.every((need) => has[need])).map(({ kind }) => kind);
}

/** The server does what no worker can, except run a project's code for them: that waits. */
export function kindsForServer(stages: Stages, workers: readonly Abilities[], serverModel: string | null): JobKind[] {
  const taken = new Set(workers.flatMap((worker) => kindsForWorker(stages, worker, serverModel)));
  return stages.filter(({ kind, needs }) => !taken.has(kind) && !needs.includes("sandbox")).map(({ kind }) => kind);
}

interface Offer {
  kind: JobKind;
  /** The names of the machines that have its image. */
  holders: ReadonlySet<string>;
  /** How often a later job has gone before it. */
  passed: number;
  needsContainer: boolean;
  /** The worker that had an attempt at it, and gave no answer. */
  triedOn: string | null;
}

interface Taker {
  name: string;
  kinds: readonly JobKind[];
  hasContainers: boolean;
  free: number;
}

export const MOST_PASSES = 8;

function preferring<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** A job waits for a busy worker sooner than go to one where it is likely to fail. */
function takersOf<Worker extends Taker>(offer: Offer, workers: readonly Worker[]): Worker[] {
  const able = workers.filter(({ kinds }) => kinds.includes(offer.kind));
  const suited = preferring(able, ({ hasContainers }) => hasContainers || !offer.needsContainer);
  return preferring(suited, ({ name }) => name !== offer.triedOn);
}

/**
 * Pairs one of the next jobs with a free worker: the first job that has its image on one, else the first that one can
 * take. Of those that will do, the least busy worker gets it.
 */
export function place<Job extends Offer, Worker extends Taker>(
  offers: readonly Job[],
  workers: readonly Worker[],
): { offer: Job; worker: Worker } | null {
  const byRoom = workers.toSorted((a, b) => b.free - a.free);
  const pairs = offers.flatMap((offer) => {
    const able = takersOf(offer, byRoom).filter(({ free }) => free > 0);
    const holder = able.find(({ name }) => offer.holders.has(name));
    const worker = holder ?? able[0];
    return worker ? [{ offer, worker, isDue: holder !== undefined || offer.passed >= MOST_PASSES }] : [];
  });
  return pairs.find(({ isDue }) => isDue) ?? pairs[0] ?? null;
}

const HASH = /^[0-9a-f]{64}$/;

function* entriesIn(value: unknown, key = ""): Generator<[string, unknown]> {
  yield [key, value];
  if (value === null || typeof value !== "object") return;
  for (const [inner, item] of Object.entries(value)) yield* entriesIn(item, inner);
}

/** Every value of a stage's input that could name a blob, but workspaces, which are large and fetched when needed. */
export function hashesIn(input: unknown): string[] {
  const hashes = new Set<string>();
  for (const [key, value] of entriesIn(input)) {
    if (key !== "workspace_blob" && typeof value === "string" && HASH.test(value)) hashes.add(value);
  }
  return [...hashes];
}

/** Names the image that a stage will run in, as far as that can be told away from the machine that has it. */
export function environmentIn(input: unknown): string | null {
  for (const [, value] of entriesIn(input)) {
    if (value !== null && typeof value === "object" && "dockerfile" in value && "base_commit" in value) {
      return hashOf([value.dockerfile, value.base_commit]);
    }
  }
  return null;
}

/** The local sandbox runs no revised Dockerfile. */
export const hasRevisedRecipe = (input: unknown): boolean =>
  [...entriesIn(input)].some(([key, value]) => key === "revised" && Boolean(value));
