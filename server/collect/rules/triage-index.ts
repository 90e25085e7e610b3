import type { Changes, Component } from "../../engine/task";
import type { Confidence, Verdict } from "./judge";
import type { Origin, TriageDecision, TriageFilter } from "./triage";

/** All that lists filter, rank and count a candidate by. Many candidates share one, so a rule is applied to few. */
export interface Profile {
  origin: Origin;
  changes: Changes;
  verdict: Verdict | null;
  confidence: Confidence | null;
  component: Component | null;
  decision: TriageDecision | null;
  /** Null unless it is due for the judge. */
  judging: "waiting" | "failed" | null;
  split: Bit;
  audited: Bit;
  wanted: Bit;
  dismissed: Bit;
  merged: Bit;
  /** Its reproduction has an open job. */
  under_way: Bit;
}
type Bit = 0 | 1;

// One that was pasted, and turned out not to exist, is dismissed before anyone wanted it.
const isListed = ({ merged, wanted, dismissed }: Profile): boolean => !merged && Boolean(wanted || !dismissed);

export const isWanted = ({ merged, wanted, dismissed }: Profile): boolean => Boolean(wanted && !dismissed && !merged);

const isWorthALook = ({ verdict, split, origin }: Profile): boolean =>
  (verdict !== "not_harness_bug" || Boolean(split)) && origin !== "added";

const SHOWN: Record<TriageFilter["show"], (profile: Profile) => boolean> = {
  open: (profile) => profile.decision === null && (isWorthALook(profile) || Boolean(profile.audited)),
  kept: ({ decision }) => decision === "keep",
  dropped: ({ decision }) => decision === "drop",
  unusable: ({ decision }) => decision === "unusable",
  undecided: ({ decision }) => decision === null,
  all: () => true,
};

function hasVerdict(profile: Profile, verdict: NonNullable<TriageFilter["verdict"]>): boolean {
  if (verdict === "split" || verdict === "audited") return Boolean(profile[verdict]);
  return (profile.verdict ?? "unjudged") === verdict;
}

export function isInTriage(profile: Profile, filter: Pick<TriageFilter, "show"> & Partial<TriageFilter>): boolean {
  const { show, verdict, component, changes, origin } = filter;
  return (
    isListed(profile) &&
    SHOWN[show](profile) &&
    (!verdict || hasVerdict(profile, verdict)) &&
    (!component || profile.component === component) &&
    (!changes || profile.changes === changes) &&
    (!origin || profile.origin === origin)
  );
}

const firstOrSecond = <Value>(value: Value, first: Value, second: Value): number =>
  value === first ? 0 : value === second ? 1 : 2;

/** Lower goes first. Split votes need a person most, and then come those likeliest to end as instances. */
export function triageRank({ split, verdict, judging, changes, confidence }: Profile): number {
  return [
    Number(!split),
    firstOrSecond(verdict, "harness_bug", "not_harness_bug"),
    // Neither judged nor due for it: there is no text to read yet.
    Number(verdict === null && judging === null),
    Number(changes === "no_source"),
    firstOrSecond(confidence, "high", "medium"),
    firstOrSecond(changes, "source_and_tests", "source_only"),
  ].reduce((rank, digit) => rank * 3 + digit);
}

export interface Selection {
  /** A small whole number, or null to leave the profile out. Within a rank, the highest id goes first. */
  rankOf(profile: Profile): number | null;
  repo?: string;
  /** The only ids that may be chosen, in rising order. */
  among?: readonly number[];
  offset: number;
  limit: number;
}

/** Numbers values from 1, and counts how many ids hold each. */
class Column<Value> {
  readonly values: { value: Value; code: number; holders: number }[] = [];
  /** By id, and 0 for none. */
  codes = new Uint32Array(1024);
  private readonly byKey = new Map<string, number>();

  constructor(private readonly parse: (key: string) => Value) {}

  /** Says whether a value gained its first holder or lost its last. */
  set(id: number, key: string | null): boolean {
    if (id >= this.codes.length) {
      const larger = new Uint32Array(id * 2);
      larger.set(this.codes);
      this.codes = larger;
    }
    if (key !== null && !this.byKey.has(key)) {
      this.byKey.set(key, this.values.push({ value: this.parse(key), code: this.values.length + 1, holders: 0 }));
    }
    const code = key === null ? 0 : (this.byKey.get(key) as number);
    const before = this.values[(this.codes[id] as number) - 1];
    const after = this.values[code - 1];
    this.codes[id] = code;
    const isGained = after !== undefined && ++after.holders === 1;
    const isLost = before !== undefined && --before.holders === 0;
    return isGained || isLost;
  }

  /** By code, with -1 for null and for none. */
  table(numberOf: (value: Value) => number | null): Int16Array {
    const table = new Int16Array(this.values.length + 1).fill(-1);
    for (const { value, code, holders } of this.values) if (holders > 0) table[code] = numberOf(value) ?? -1;
    return table;
  }
}

/** Every candidate, by its report's id, in eight bytes. */
export class TriageIndex {
  private readonly profiles = new Column<Profile>(JSON.parse);
  private readonly repos = new Column((name) => ({ name, key: name.toLowerCase() }));
  private sortedRepos: string[] | null = null;
  private highestId = 0;

  set(id: number, profileJson: string, repo: string | null): void {
    this.profiles.set(id, profileJson);
    if (this.repos.set(id, repo)) this.sortedRepos = null;
    this.highestId = Math.max(this.highestId, id);
  }

  count(isCounted: (profile: Profile) => boolean): number {
    return this.profiles.values.reduce((sum, { value, holders }) => (isCounted(value) ? sum + holders : sum), 0);
  }

  repositories(): readonly string[] {
    this.sortedRepos ??= this.repos.values
      .flatMap(({ value, holders }) => (holders > 0 ? value : []))
      .sort((a, b) => ((a.key === b.key ? a.name < b.name : a.key < b.key) ? -1 : 1))
      .map(({ name }) => name);
    return this.sortedRepos;
  }

  select({ rankOf, repo, among, offset, limit }: Selection): { ids: number[]; total: number } {
    const ranks = this.profiles.table(rankOf);
    const wanted = repo?.toLowerCase();
    const repos = wanted ? this.repos.table(({ key }) => (key === wanted ? 0 : null)) : null;
    const profileCodes = this.profiles.codes;
    const repoCodes = this.repos.codes;
    const end = offset + limit;
    const byRank = Array.from({ length: ranks.reduce((a, b) => Math.max(a, b)) + 1 }, (): number[] => []);
    let total = 0;
    for (let at = among ? among.length - 1 : this.highestId; at >= 0; at--) {
      const id = among ? (among[at] as number) : at;
      const rank = ranks[profileCodes[id] ?? 0] as number;
      if (rank < 0 || (repos && repos[repoCodes[id] as number] !== 0)) continue;
      const ids = byRank[rank] as number[];
      if (ids.length < end) ids.push(id);
      total++;
    }
    return { ids: ([] as number[]).concat(...byRank).slice(offset, end), total };
  }
}
