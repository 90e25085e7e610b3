import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { jobs } from "../../../db/schema";
import { CouldNotRun, clip, hashOf, listSome, orRefusal, parseInput, pick, Refusal } from "../../engine/base";
import { cleanTitle, labelOfText, partSchema, runKey, type Texts, textsSchema } from "../../engine/task";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  cancelJob,
  enqueue,
  isOpenJob,
  newestJobIn,
  newestJobOn,
  type Ports,
  viewJob,
} from "../../platform";
import {
  currentHash,
  type Edit,
  editsOf,
  findNarrowing,
  findVersion,
  lacksStatement,
  listsOf,
  newestVerification,
  type Occasion,
  recordAttempt,
  recordVersion,
  requiredTests,
  shareNarrowing,
  type Verification,
  type Version,
  versionOf,
  versionsOf,
} from "../../reproduce";
import { getInstance, requireNotReproducing } from "../instances/read";
import { rebase } from "../rules/merge";
import type { ConflictView, HistoryEntry, SavedEditView } from "../views/instances";
import { DoesNotApply } from "./edit-code";
import { type Prepared, prepareEdit } from "./prepare";
import { readTexts, tidyTexts, versionName, withDesk } from "./texts";

export const editSchema = z.object({
  id: z.string(),
  base: versionName.describe("The version that the texts were edited from"),
  texts: textsSchema,
  note: z.string().trim().max(4000).default(""),
});

export class EditConflict extends Refusal {
  constructor(readonly view: ConflictView) {
    const where = listSome(Object.keys(view.theirs).map(labelOfText));
    super("conflict", `Not saved: ${view.editor ?? "the pipeline"} changed the same lines of ${where} meanwhile.`);
  }
}

const MOST_TRIES = 5;
const LONGEST_OPENING = 100;

async function mergeAndPrepare(
  context: Context,
  ports: Ports,
  base: Version,
  parent: Version,
  edit: Texts,
): Promise<Prepared> {
  const names = Object.keys(edit);
  const older =
    base.hash === parent.hash
      ? null
      : await withDesk(context, ports, base, (desk) => readTexts(desk, base.content, names));
  return withDesk(context, ports, parent, async (desk) => {
    const current = await readTexts(desk, parent.content, names);
    const { texts, theirs } = rebase(edit, older ?? current, current);
    const conflict = (sides: Pick<ConflictView, "texts" | "theirs">): EditConflict => {
      const editor = editsOf(context, parent.instance_id).find(({ version }) => version === parent.hash)?.editor;
      return new EditConflict({ version: parent.hash, editor: editor ?? null, ...sides });
    };
    if (Object.keys(theirs).length > 0) throw conflict({ texts, theirs });
    try {
      return await prepareEdit(desk, parent, texts);
    } catch (error) {
      // Two patches can merge as text into one that doesn't apply.
      if (!(error instanceof DoesNotApply) || texts.patch === edit.patch) throw error;
      throw conflict({ texts: { ...texts, patch: edit.patch ?? null }, theirs: { patch: current.patch ?? null } });
    }
  });
}

/** In an attempt of its own that only verifies, so that no model's round can follow. */
function verifyEdit(context: Context, candidate_id: string, version: string, title: string): void {
  const batch = BATCH.candidate(candidate_id);
  const superseded = context.db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(eq(jobs.batch, batch), isOpenJob));
  for (const { id } of superseded.all()) cancelJob(context, id);
  enqueue(context, { kind: "verify", subject: version, batch, title });
  const first_job_id = newestJobIn(context, batch)?.id ?? 0;
  recordAttempt(context, { candidate_id, stage: "verify", asked_by: context.actor, first_job_id });
}

export function commitEdit(
  context: Context,
  parent: Version,
  { content, parts }: Omit<Prepared, "diffs">,
  occasion: Occasion,
): SavedEditView {
  const { instance_id, candidate_id, workspace_blob } = parent;
  const merged = Boolean(occasion.merged_from);
  const version = hashOf(content);
  if (version === parent.hash) {
    const why = merged ? "The current version already has all of this edit" : "The edit changes nothing";
    throw new Refusal("bad_input", `${why}, so there is no new version to make.`);
  }
  requireNotReproducing(context, instance_id, BATCH.candidate(candidate_id));
  const returns = versionsOf(context, instance_id).some(({ hash }) => hash === version);
  recordVersion(context, candidate_id, content, workspace_blob, occasion);
  const narrowing = findNarrowing(context, parent.content);
  if (narrowing && runKey(content) === runKey(parent.content)) {
    shareNarrowing(context, content, narrowing);
  }
  verifyEdit(context, candidate_id, version, content.title);
  audit(context, "instance.edit", instance_id, { version, parent: parent.hash, parts, merged });
  return { instance_id, version, parent: parent.hash, parts, merged, returns };
}

/** For a job's commit. Gives the failure that the job should end with, where someone else's edit came first. */
export function commitModelEdit(
  context: Context,
  base: string,
  edit: Omit<Prepared, "diffs">,
  occasion: Occasion,
): CouldNotRun | undefined {
  const parent = findVersion(context, base);
  if (hashOf(edit.content) === base) return undefined;
  if (currentHash(context, parent.instance_id) !== base) {
    return new CouldNotRun(
      "refused",
      `${parent.instance_id} was edited while the model worked, so the model's version is not saved. Ask again.`,
    );
  }
  const saved = orRefusal(() => commitEdit(context, parent, edit, occasion));
  return saved instanceof Refusal ? new CouldNotRun("refused", saved.message) : undefined;
}

/** A mined fix's title is its commit's subject, which tells of the fix. Its first statement's opening takes that place. */
function retitled(context: Context, base: Version, edit: Texts): Texts {
  const keepsTitle = (edit.title ?? base.content.title) === base.content.title;
  if (!keepsTitle || !edit.statement || !lacksStatement(context, base)) return edit;
  const [opening = "A bug"] = /[\p{L}\p{N}`].*?(?=[.:!?](\s|$)|$)/mu.exec(edit.statement.slice(0, 1000)) ?? [];
  return { ...edit, title: cleanTitle(clip(opening, LONGEST_OPENING)) };
}

/** Makes a new version of the texts, merged with whatever was saved since their base, and queues its verification. */
export async function saveEdit(context: Context, ports: Ports, input: unknown): Promise<SavedEditView> {
  authorise(context, "curator");
  const { id, base: baseName, texts, note } = parseInput(editSchema, input);
  const base = versionOf(context, id, baseName);
  const edit = retitled(context, base, tidyTexts(texts));
  // Preparing waits for git, and someone else may save meanwhile.
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const parent = versionOf(context, id);
    const prepared = await mergeAndPrepare(context, ports, base, parent, edit);
    const merged_from = base.hash === parent.hash ? null : base.hash;
    const occasion: Occasion = { kind: "edit", note, merged_from, diffs: prepared.diffs };
    const saved = atomically(context, () =>
      currentHash(context, id) === parent.hash ? commitEdit(context, parent, prepared, occasion) : null,
    );
    if (saved) return saved;
  }
  throw new Refusal("conflict", `${id} keeps changing. Save again in a moment.`);
}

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
