import { pick } from "../../engine/base";
import { partSchema } from "../../engine/task";
import { authorise, type Context, newestJobOn, viewJob } from "../../platform";
import {
  type Edit,
  editsOf,
  findVersion,
  listsOf,
  newestVerification,
  requiredTests,
  type Verification,
  versionsOf,
} from "../../reproduce";
import { getInstance } from "../instances/read";
import type { HistoryEntry } from "../views/instances";

type Step = Omit<Edit, "id" | "instance_id" | "parent"> & { parent: string | null };

/** Oldest first. An instance's first version has no row of its own, nor has one from before edits were recorded. */
function stepsOf(context: Context, id: string): Step[] {
  const recorded = editsOf(context, id).reverse();
  const isUnrecorded = (hash: string): boolean =>
    recorded.find(({ parent, version }) => parent === hash || version === hash)?.version !== hash;
  const unrecorded = versionsOf(context, id)
    .reverse()
    .filter(({ hash }) => isUnrecorded(hash))
    .map(({ hash, created_at }): Step => {
      const nothing = { parent: null, merged_from: null, editor: null, note: "", changes: {} };
      return { kind: "pipeline", version: hash, created_at, ...nothing };
    });
  return [...unrecorded, ...recorded];
}

function testChanges(before: Verification, after: Verification): HistoryEntry["tests"] {
  // A suite that is not worked out yet has not lost its tests.
  const haveSuites = before.suite !== null && after.suite !== null;
  const old = haveSuites ? listsOf(before) : requiredTests(before.finding);
  const now = haveSuites ? listsOf(after) : requiredTests(after.finding);
  const without = (tests: readonly string[], others: readonly string[]): string[] => {
    const known = new Set(others);
    return tests.filter((test) => !known.has(test));
  };
  const change = (list: keyof typeof old): { added: string[]; removed: string[] } => ({
    added: without(now[list], old[list]),
    removed: without(old[list], now[list]),
  });
  return { since: before.version, FAIL_TO_PASS: change("failToPass"), PASS_TO_PASS: change("passToPass") };
}

function historyOf(context: Context, id: string): HistoryEntry[] {
  const instance = getInstance(context, id);
  const states = new Map([instance, ...instance.other_versions].map(({ version, state }) => [version, state]));
  const seen = new Set<string>();
  let lastRun: Verification | null = null;

  const entries = stepsOf(context, id).map((step): HistoryEntry => {
    const { version, kind, parent, changes } = step;
    const { candidate_id, content } = findVersion(context, version);
    const verification = newestVerification(context, version);
    const job = newestJobOn(context, "verify", version);
    const editedBefore = (kind === "pipeline" && parent && findVersion(context, parent).content.edited) || [];
    const entry = {
      ...pick(step, "version", "kind", "parent", "merged_from", "editor", "note", "created_at"),
      candidate_id,
      state: states.get(version) ?? "error",
      returns: seen.has(version) || kind === "restore",
      changes: partSchema.options.flatMap((part) => (changes[part] ? { part, blob: changes[part] } : [])),
      replaced_edits: editedBefore.filter((part) => changes[part] && !content.edited?.includes(part)),
      job: job && viewJob(context, job),
      verification: verification && { id: verification.id, reason: verification.finding.reason },
      tests: lastRun && verification && testChanges(lastRun, verification),
    };
    seen.add(version);
    lastRun = verification ?? lastRun;
    return entry;
  });
  return entries.reverse();
}

/** Each step from one version to the next, newest first. Read at one moment, so that states and jobs agree. */
export function getHistory(context: Context, id: string): HistoryEntry[] {
  authorise(context, "curator");
  return context.db.transaction(() => historyOf(context, id));
}
