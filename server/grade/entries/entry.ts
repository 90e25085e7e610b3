import { and, eq, getTableColumns, isNull, not, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { entries, submissions, withdrawals } from "../../../db/schema";
import { LIMITS, parseInput, pick, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, isCurator, mayManage } from "../../platform";
import type { Split } from "../../platform/rules";
import { cutoffSchema } from "../rules/board/board";
import type { EntryView } from "../views/boards";
import type { SubmissionView } from "../views/grading";

// Conditions on the table `submissions`.
export const IS_WITHDRAWN = sql`exists (select 1 from withdrawals
  where withdrawals.submission_id = coalesce(submissions.carried_from, submissions.id))`;
export const IS_PRIVATE = sql`exists (select 1 from entries where entries.name = submissions.name and entries.private)`;
export const IS_HIDDEN = sql`(${IS_WITHDRAWN} or ${IS_PRIVATE})`;

export function isShownTo(context: Context): SQL | undefined {
  return isCurator(context)
    ? undefined
    : or(not(IS_HIDDEN), eq(submissions.account_id, context.caller.account_id ?? ""));
}

export function visibilityOf({ db }: Context, { id }: { id: number }): SubmissionView["visibility"] {
  const holds = (condition: SQL): boolean =>
    db.get(sql`select 1 from submissions where id = ${id} and ${condition}`) !== undefined;
  return holds(IS_WITHDRAWN) ? "withdrawn" : holds(IS_PRIVATE) ? "private" : "public";
}

export type Upload = typeof submissions.$inferSelect & { withdrawn: boolean };
export type Settings = Omit<typeof entries.$inferSelect, "name">;

/** What was uploaded under a name, in any letter case, oldest first. */
function uploadsNamed({ db }: Context, name: string): Upload[] {
  const isUpload = and(isNull(submissions.control), isNull(submissions.carried_from));
  return db
    .select({ ...getTableColumns(submissions), withdrawn: sql`${IS_WITHDRAWN}`.mapWith(Boolean) })
    .from(submissions)
    .where(and(isUpload, sql`lower(${submissions.name}) = lower(${name})`))
    .orderBy(submissions.id)
    .all();
}

export function settingsOf({ db }: Context, name: string): Settings {
  const row = db.select().from(entries).where(eq(entries.name, name)).get();
  return { private: row?.private ?? false, training_cutoff: row?.training_cutoff ?? null };
}

/** What is undefined stays as it is. */
function changeSettings(context: Context, name: string, change: Partial<Settings>): void {
  const before = settingsOf(context, name);
  const { private: isPrivate = before.private, training_cutoff = before.training_cutoff } = change;
  if (isPrivate === before.private && training_cutoff === before.training_cutoff) return;
  const after = { private: isPrivate, training_cutoff };
  context.db
    .insert(entries)
    .values({ name, ...after })
    .onConflictDoUpdate({ target: entries.name, set: after })
    .run();
  audit(context, "entry.change", name, after);
}

function setWithdrawn(context: Context, uploads: readonly Upload[], withdrawn: boolean): void {
  const { db } = context;
  for (const { id, name } of uploads.filter((upload) => upload.withdrawn !== withdrawn)) {
    if (withdrawn) db.insert(withdrawals).values({ submission_id: id }).run();
    else db.delete(withdrawals).where(eq(withdrawals.submission_id, id)).run();
    audit(context, withdrawn ? "submission.withdraw" : "submission.restore", id, { name });
  }
}

const IDENTITY = ["agent", "model", "configuration_blob"] as const;
type Identity = Pick<Upload, (typeof IDENTITY)[number]>;

export interface Entering extends Identity {
  name: string;
  release: string;
  split?: Split;
  private: boolean;
  replace: boolean;
  training_cutoff?: string;
}

/** What one of them leaves unsaid is no difference. */
export const isSameSystem = (a: Identity, b: Identity): boolean =>
  IDENTITY.every((part) => !a[part] || !b[part] || a[part] === b[part]);

/** Refuses runs that could not stand under one name together. */
export function requireOneEntry(name: string, standing: readonly (Identity & { release: string })[]): void {
  if (!standing.every((run) => standing.every((other) => isSameSystem(run, other)))) {
    throw new Refusal("conflict", `The runs of "${name}" would differ in agent, model or configuration.`);
  }
  const countOn = (release: string): number => standing.filter((run) => run.release === release).length;
  if (standing.some(({ release }) => countOn(release) > LIMITS.entryRuns)) {
    throw new Refusal("conflict", `An entry takes ${LIMITS.entryRuns} runs on a release. Withdraw one of "${name}".`);
  }
}

interface Place {
  name: string;
  isPrivate: boolean;
  /** All that was uploaded under that name, then those of them that stay and those that make way. */
  earlier: Upload[];
  standing: Upload[];
  replaced: Upload[];
}

/**
 * Where an upload would stand, or its refusal. It is a further run of the entry with the name it asks for, unless it is
 * another agent, model or configuration: that is an entry of its own, "NAME #2". This changes nothing.
 */
export function placeOf(context: Context, upload: Entering): Place {
  const isReplaced = ({ release, split }: Upload): boolean =>
    upload.replace && release === upload.release && (!upload.split || split === upload.split);
  let isPrivate = upload.private;

  for (let number = 1; ; number++) {
    const asked = number === 1 ? upload.name : `${upload.name} #${number}`;
    const earlier = uploadsNamed(context, asked);
    const [first] = earlier;
    if (first && !mayManage(context, first)) {
      throw new Refusal("conflict", `Someone else submits as "${first.name}". Choose another name.`);
    }
    const name = first?.name ?? asked;
    const standing = earlier.filter((run) => !run.withdrawn && !isReplaced(run));
    const wasPrivate = settingsOf(context, name).private;
    if (!standing.every((run) => isSameSystem(run, upload))) {
      // A variant of a private entry must not come out by surprise.
      isPrivate ||= wasPrivate;
      continue;
    }
    if (isPrivate && !wasPrivate && standing.length > 0) {
      throw new Refusal("conflict", `"${name}" is public. Make it private first, or choose another name.`);
    }
    const whole = upload.replace && standing.find(({ release, split }) => release === upload.release && !split);
    if (whole) {
      const advice = "Replace it with an upload to the whole release, or withdraw it first.";
      throw new Refusal("conflict", `"${name}" has a run on both splits, which one can't replace. ${advice}`);
    }
    requireOneEntry(name, [...standing, upload]);
    return { name, isPrivate, earlier, standing, replaced: earlier.filter(isReplaced) };
  }
}

/** Gives the name that an upload stands under, in the transaction that stores it. */
export function enter(context: Context, upload: Entering): string {
  const { name, isPrivate, earlier, standing, replaced } = placeOf(context, upload);
  setWithdrawn(context, replaced, true);
  // A cutoff is a model's, and must not pass to another that takes over its name.
  const lastModel = earlier.findLast((run) => run.model)?.model;
  const isNewModel = standing.length === 0 && upload.model && lastModel && upload.model !== lastModel;
  const training_cutoff = upload.training_cutoff ?? (isNewModel ? null : undefined);
  changeSettings(context, name, { private: isPrivate || undefined, training_cutoff });
  return name;
}

export const entryChangeSchema = z.object({
  name: z.string(),
  private: z.boolean().optional().describe("False publishes it"),
  training_cutoff: cutoffSchema.nullable().optional(),
  withdrawn: z.boolean().optional().describe("False restores what was withdrawn"),
  run: z.int().optional().describe("The one upload to withdraw or restore. By default, all"),
});

function ownUploads(context: Context, name: string): [Upload, ...Upload[]] {
  const [first, ...later] = uploadsNamed(context, name);
  if (!first || !mayManage(context, first)) throw new Refusal("not_found", `You have no entry "${name}".`);
  return [first, ...later];
}

export function getEntry(context: Context, name: string): EntryView {
  authorise(context, "submitter");
  const uploads = ownUploads(context, name);
  return {
    name: uploads[0].name,
    ...settingsOf(context, uploads[0].name),
    uploads: uploads.map((upload) => pick(upload, "id", "release", "split", "withdrawn", "created_at")),
  };
}

/** An entry is private or public as a whole, so that nobody can publish only its best run unnoticed. */
export function changeEntry(context: Context, input: unknown): EntryView {
  authorise(context, "submitter");
  const { name, withdrawn, run, ...settings } = parseInput(entryChangeSchema, input);
  return atomically(context, () => {
    const uploads = ownUploads(context, name);
    const chosen = uploads.filter(({ id }) => run === undefined || id === run);
    if (chosen.length === 0) throw new Refusal("not_found", `"${name}" has no upload ${run}.`);
    if (withdrawn === false) {
      requireOneEntry(
        name,
        uploads.filter((upload) => !upload.withdrawn || chosen.includes(upload)),
      );
    }
    if (withdrawn !== undefined) setWithdrawn(context, chosen, withdrawn);
    changeSettings(context, uploads[0].name, settings);
    return getEntry(context, name);
  });
}
