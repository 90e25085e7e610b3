import { groupBy, LIMITS, listSome, plural, Refusal } from "../../../engine/base";
import { type Board, type BoardInstance, type CellState, LETTERS, type Measure, type Run } from "./board";

const INSTANCE_LABELS = ["component", "language", "repo", "fixed_on"] as const;
export type InstanceLabel = (typeof INSTANCE_LABELS)[number];

export interface ReportedResult extends Partial<Record<Measure, number>>, Partial<Record<InstanceLabel, string>> {
  instance_id: string;
  state: CellState;
}

/** One run of one system, as a file reports it. Its results are in the order of their ids. */
export interface ReportedRun {
  system: string;
  /** Tells a system's repeated runs apart. */
  run: string;
  agent?: string;
  model?: string;
  training_cutoff?: string;
  results: ReportedResult[];
  stated_instances?: number;
  discrepancies: string[];
}

export type SourcedRun = ReportedRun & Pick<Run, "source" | "created_at">;

type Labelled = Pick<ReportedResult, "instance_id" | InstanceLabel>;
type LaidRun = Pick<Run, "source" | "created_at" | "discrepancies"> & Pick<Run["sheet"], "outcomes" | Measure>;

/** A reported board as it is stored. */
export interface Layout {
  instances: Labelled[];
  systems: (Pick<ReportedRun, "system" | "agent" | "model" | "training_cutoff"> & { runs: LaidRun[] })[];
  notes: string[];
}

export const byText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** SWE-bench's ids begin with their repository. */
const repoOf = (id: string): string | undefined =>
  /^(?:instance_)?([\w.-]+?)__(.+?)-(?:\d+|[\da-f]{7,40})(?:-|$)/.exec(id)?.slice(1).join("/");

function requireWithin(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  const [had, most] = [count, limit].map((number) => number.toLocaleString("en"));
  throw new Refusal("bad_input", `The board would have ${had} ${what}, and the limit is ${most}. Nothing was stored.`);
}

/** Every instance that any run names, in any letter case, with the labels that the first to have them gives. */
function namedInstances(runs: readonly ReportedRun[]): Labelled[] {
  const instances = new Map<string, Labelled>();
  for (const { results } of runs) {
    for (const result of results) {
      const key = result.instance_id.toLowerCase();
      const instance = instances.get(key) ?? { instance_id: result.instance_id };
      for (const label of INSTANCE_LABELS) instance[label] ??= result[label];
      instances.set(key, instance);
    }
  }
  for (const instance of instances.values()) instance.repo ??= repoOf(instance.instance_id);
  return [...instances].sort(([a], [b]) => byText(a, b)).map(([, instance]) => instance);
}

/** What lowers a rate though no file says so. An id that is spelled two ways, or a file of another bench, shows here. */
function notesOn(bySystem: readonly (readonly ReportedRun[])[], named: number, total: number): string[] {
  const lacking = bySystem.flatMap((own) => {
    const lacks = named - Math.min(...own.map(({ results }) => results.length));
    return lacks > 0 ? `${own[0]?.system} lacks ${lacks}` : [];
  });
  return [
    total > named &&
      `A file states ${total} instances, but no file names ${total - named} of them. Those count as unresolved.`,
    lacking.length > 0 &&
      `The files name ${plural(named, "instance")}, and what a system lacks counts as unresolved: ${listSome(lacking)}.`,
  ].filter((note) => note !== false);
}

/** Puts all runs over the same instances, so that leaving one out never raises a rate. */
export function layOut(given: readonly SourcedRun[]): Layout {
  const runs = given.toSorted(
    (a, b) => byText(a.system, b.system) || a.run.localeCompare(b.run, "en", { numeric: true }),
  );
  const named = namedInstances(runs);
  const total = Math.max(named.length, ...runs.map((run) => run.stated_instances ?? 0));
  const bySystem = [...groupBy(runs, (run) => run.system.toLowerCase()).values()];
  requireWithin(bySystem.length, LIMITS.boardSystems, "systems");
  requireWithin(Math.max(...bySystem.map((own) => own.length)), LIMITS.entryRuns, "runs of one system");
  requireWithin(total, LIMITS.boardInstances, "instances");
  requireWithin(total * runs.length, LIMITS.boardCells, "results");

  const unnamed = Array.from({ length: total - named.length }, (_unused, at) => ({
    instance_id: `(unnamed ${at + 1})`,
  }));
  const instances = [...named, ...unnamed];
  const keys = instances.map(({ instance_id }) => instance_id.toLowerCase());
  const lay = ({ results, source, created_at, discrepancies }: SourcedRun): LaidRun => {
    const byId = new Map(results.map((result) => [result.instance_id.toLowerCase(), result]));
    const inOrder = keys.map((key) => byId.get(key));
    const figures = (measure: Measure): (number | null)[] | null =>
      results.some((result) => result[measure] !== undefined)
        ? inOrder.map((result) => result?.[measure] ?? null)
        : null;
    return {
      source,
      created_at,
      discrepancies,
      outcomes: inOrder.map((result) => LETTERS[result?.state ?? "no_prediction"]).join(""),
      cost_usd: figures("cost_usd"),
      tokens: figures("tokens"),
      seconds: figures("seconds"),
    };
  };
  const stated = (own: readonly ReportedRun[], part: "agent" | "model" | "training_cutoff"): string | undefined =>
    own.find((run) => run[part])?.[part];
  return {
    instances,
    systems: bySystem.map((own) => ({
      system: (own[0] as SourcedRun).system,
      agent: stated(own, "agent"),
      model: stated(own, "model"),
      training_cutoff: stated(own, "training_cutoff"),
      runs: own.map(lay),
    })),
    notes: notesOn(bySystem, named.length, total),
  };
}

const UNKNOWN_OF_REPORTED = {
  verification_id: null,
  title: null,
  split: null,
  repo_size: null,
  patch_size: null,
  source_kind: null,
  had_tests: null,
  hardened: null,
  withheld: false,
};

export function boardOfLayout(name: string, { instances, systems, notes }: Layout): Board & Pick<Layout, "notes"> {
  return {
    name,
    kind: "reported",
    notes,
    instances: instances.map(
      ({ instance_id, component = null, language = null, repo = null, fixed_on = null }): BoardInstance => ({
        ...UNKNOWN_OF_REPORTED,
        instance_id,
        component,
        language,
        repo,
        fixed_on,
      }),
    ),
    entries: systems.map(({ system, agent = null, model = null, training_cutoff = null, runs }) => ({
      name: system,
      agent,
      model,
      training_cutoff,
      control: null,
      configuration_blob: null,
      private: false,
      withdrawn_runs: 0,
      may_manage: false,
      runs: runs.map(({ source, created_at, discrepancies, ...figures }, index) => ({
        id: index + 1,
        source,
        created_at,
        discrepancies,
        carried_from: null,
        stated_cost: null,
        sheet: { ...figures, located: "", prediction_ids: [], near_copies: [] },
        verdicts: new Map(),
      })),
    })),
  };
}
