import { versions } from "../../../db/schema";
import { orRefusal, Refusal } from "../../engine/base";
import { fixKeys, type VersionContent } from "../../engine/task";
import { type Context, derived, isAmong } from "../../platform";
import type { Split } from "../../platform/rules";
import { findVerification, findVersion } from "../../reproduce";
import { currentDossiers, unfairObjection } from "../../review";
import { erratumObjection } from "../errata/errata";
import { onePerFix } from "../rules/one-per-fix";
import { countChanges } from "../rules/release-difference";
import type { OutlookView, ReleaseMember } from "../views/releases";
import { approvalTimes, partsChanged } from "./difference";
import { repositoryKey, scheduleOf, splitsFor, storedSplits } from "./draft";
import { listMembers, listReleaseNames } from "./read";

/** An approved instance, against the latest release. */
interface Prospect {
  verification: { version: string };
  repo: string;
  change: "added" | "changed" | "unchanged";
  approved_at: string | null;
  /** For each of its fix's keys, how many prospects have it. */
  fixes: { holders: number }[];
  /** Read once it is found to share a fix. */
  content?: VersionContent;
}

interface Prospects {
  since: string | null;
  released: Map<string, ReleaseMember>;
  splits: Map<string, Split>;
  /** Every instance, oldest first, with null unless it is approved. */
  byId: Map<string, Prospect | null>;
  fixes: Map<string, { holders: number }>;
}

function takeIn(context: Context, prospects: Prospects, ids?: readonly string[]): Prospects {
  const { released, byId, fixes } = prospects;
  const dossiers = currentDossiers(context, ids);
  const approved = dossiers.flatMap(({ state, version }) => (state === "approved" ? version : []));
  const approvals = approvalTimes(context, new Date().toISOString(), approved);
  const contents = context.db.select().from(versions).where(isAmong(versions.hash, approved)).all();
  const contentOf = new Map(contents.map(({ hash, content }) => [hash, content]));

  function hold(key: string): { holders: number } {
    const fix = fixes.get(key) ?? { holders: 0 };
    fixes.set(key, fix);
    fix.holders++;
    return fix;
  }
  for (const { facts, verification_id } of dossiers) {
    const { instance_id, version, component } = facts;
    for (const fix of byId.get(instance_id)?.fixes ?? []) fix.holders--;
    byId.set(instance_id, null);
    const content = contentOf.get(version);
    if (!content || verification_id === null) continue;
    const mayBeUnfair = facts.lacks.includes("fair_tests");
    if (mayBeUnfair && unfairObjection(context, { content, verification: findVerification(context, verification_id) }))
      continue;
    const before = released.get(instance_id);
    const parts = before && partsChanged(context, before, { version, verification_id, component });
    byId.set(instance_id, {
      verification: { version },
      repo: repositoryKey(facts),
      change: !parts ? "added" : parts.length > 0 ? "changed" : "unchanged",
      approved_at: approvals.get(version) ?? null,
      fixes: fixKeys(content).map(hold),
    });
  }
  return prospects;
}

const prospectsOf = derived<Prospects>({
  build(context) {
    const since = listReleaseNames(context)[0] ?? null;
    const members = since ? listMembers(context, since) : [];
    const released = new Map(members.map((member) => [member.instance_id, member]));
    return takeIn(context, { since, released, splits: storedSplits(context), byId: new Map(), fixes: new Map() });
  },
  builtFrom: ["release"],
  settings: ["review_policy"],
  follows: { topic: "instance", update: takeIn },
});

function canBeSplit(members: readonly Prospect[], stored: ReadonlyMap<string, Split>): boolean {
  const repos = members.map(({ repo }) => repo);
  const splits = orRefusal(() => splitsFor(repos, stored));
  return !(splits instanceof Refusal) && splits.size > 0;
}

/** What the overview says of the next release. It counts what `planRelease` would plan, without reading every version. */
export function getOutlook(context: Context): OutlookView {
  const { since, released, splits, byId } = prospectsOf(context);
  const object = erratumObjection(context);
  const kept: Record<Prospect["change"], Prospect[]> = { added: [], changed: [], unchanged: [] };
  const rivals: (Prospect & { content: VersionContent })[] = [];
  for (const prospect of byId.values()) {
    if (!prospect || object(prospect)) continue;
    if (prospect.fixes.some(({ holders }) => holders > 1)) {
      prospect.content ??= findVersion(context, prospect.verification.version).content;
      rivals.push({ ...prospect, content: prospect.content });
    } else kept[prospect.change].push(prospect);
  }
  for (const prospect of onePerFix(rivals).kept) kept[prospect.change].push(prospect);

  const { added, changed, unchanged } = kept;
  const dropped = { length: released.size - changed.length - unchanged.length };
  const awaiting_release = added.length + changed.length;
  if (awaiting_release + dropped.length === 0 || !canBeSplit(added.concat(changed, unchanged), splits)) {
    return { awaiting_release: 0, release_due: null };
  }
  const { suggested_name: name, due_on, is_due } = scheduleOf(context, { since, added });
  return {
    awaiting_release,
    release_due: is_due ? { name, due_on, changes: countChanges({ added, changed, dropped }) } : null,
  };
}
