import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { jobs } from "../../../db/schema";
import { hashOf, listSome, parseInput, Refusal } from "../../engine/base";
import { labelOfText, type Texts, textsSchema } from "../../engine/task";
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
  type Ports,
} from "../../platform";
import {
  currentHash,
  editsOf,
  findNarrowing,
  type Occasion,
  recordAttempt,
  recordVersion,
  shareNarrowing,
  type Version,
  versionOf,
  versionsOf,
} from "../../reproduce";
import { setupKey } from "../../reproduce/rules";
import { requireNotReproducing } from "../instances/read";
import { rebase } from "../rules/merge";
import type { ConflictView, SavedEditView } from "../views/instances";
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

function commit(context: Context, parent: Version, { content, parts }: Prepared, occasion: Occasion): SavedEditView {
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
  if (narrowing && setupKey(content) === setupKey(parent.content) && !parts.includes("patch")) {
    shareNarrowing(context, content, narrowing);
  }
  verifyEdit(context, candidate_id, version, content.title);
  audit(context, "instance.edit", instance_id, { version, parent: parent.hash, parts, merged });
  return { instance_id, version, parent: parent.hash, parts, merged, returns };
}

/** Makes a new version of the texts, merged with whatever was saved since their base, and queues its verification. */
export async function saveEdit(context: Context, ports: Ports, input: unknown): Promise<SavedEditView> {
  authorise(context, "curator");
  const { id, base: baseName, texts, note } = parseInput(editSchema, input);
  const base = versionOf(context, id, baseName);
  const edit = tidyTexts(texts);
  // Preparing waits for git, and someone else may save meanwhile.
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const parent = versionOf(context, id);
    const prepared = await mergeAndPrepare(context, ports, base, parent, edit);
    const merged_from = base.hash === parent.hash ? null : base.hash;
    const occasion: Occasion = { kind: "edit", note, merged_from, diffs: prepared.diffs };
    const saved = atomically(context, () =>
      currentHash(context, id) === parent.hash ? commit(context, parent, prepared, occasion) : null,
    );
    if (saved) return saved;
  }
  throw new Refusal("conflict", `${id} keeps changing. Save again in a moment.`);
}
