import { randomBytes } from "node:crypto";
import { asc, eq } from "drizzle-orm";
import { z } from "zod";
import { finderOf } from "../../../db/rows";
import { auditVerdicts, releaseAudits } from "../../../db/schema";
import { groupBy, parseInput, plural, Refusal } from "../../engine/base";
import { atomically, audit, authorise, byNumber, type Context } from "../../platform";
import { wilsonInterval } from "../../platform/rules";
import { listMembers } from "../releases/read";
import { DEFAULT_MARGIN, drawSample, isSound, sampleSizeFor, soundInPopulation } from "../rules";
import type { AuditSummary, AuditView } from "../views/releases";

type Draw = typeof releaseAudits.$inferSelect;

export const drawSchema = z
  .object({
    release: z.string(),
    size: z.int().min(1).optional(),
    margin: z
      .number()
      .min(0.01, "must be from 0.01 to 0.5, such as 0.1 for ten points")
      .max(0.5, "must be from 0.01 to 0.5, such as 0.1 for ten points")
      .optional()
      .describe(`Sets the size, to be within this of the truth at 95%. The default is ${DEFAULT_MARGIN}`),
  })
  .refine(({ size, margin }) => !size || !margin, "Give a size or a margin, not both.");

export const soundnessSchema = byNumber.extend({
  instance_id: z.string(),
  sound: z.boolean(),
  note: z.string().trim().max(4000).default("").describe("Required if it is not sound"),
});

const findDraw = finderOf(releaseAudits, "audit");

function verdictsIn({ db }: Context, { id }: Draw): Map<string, (typeof auditVerdicts.$inferSelect)[]> {
  const rows = db.select().from(auditVerdicts).where(eq(auditVerdicts.audit_id, id)).orderBy(asc(auditVerdicts.id));
  return groupBy(rows.all(), ({ instance_id }) => instance_id);
}

const allDraws = ({ db }: Context): Draw[] => db.select().from(releaseAudits).orderBy(asc(releaseAudits.id)).all();

function summarise(context: Context, draw: Draw, all: readonly Draw[]): AuditSummary {
  const { sample, ...facts } = draw;
  const ofRelease = all.filter(({ release }) => release === draw.release);
  const verdicts = [...verdictsIn(context, draw).values()];
  const checked = verdicts.length;
  const sound = verdicts.filter(isSound).length;
  const finished = checked === sample.length;
  return {
    ...facts,
    draw: ofRelease.findIndex(({ id }) => id === draw.id) + 1,
    draws: ofRelease.length,
    sample_size: sample.length,
    checked,
    sound,
    finished,
    precision: checked > 0 ? { value: sound / checked, ...wilsonInterval(sound, checked) } : null,
    sound_in_release: finished ? soundInPopulation(sound, checked, draw.population) : null,
  };
}

/** Newest first. */
export function listAudits(context: Context): AuditSummary[] {
  authorise(context, "curator");
  const all = allDraws(context);
  return all.map((draw) => summarise(context, draw, all)).reverse();
}

export function getAudit(context: Context, id: number): AuditView {
  authorise(context, "curator");
  const draw = findDraw(context, id);
  const all = allDraws(context);
  const verdicts = verdictsIn(context, draw);
  const members = groupBy(listMembers(context, draw.release), ({ instance_id }) => instance_id);
  return {
    ...summarise(context, draw, all),
    sample: draw.sample
      .flatMap((drawn) => members.get(drawn) ?? [])
      .map(({ instance_id, verification_id, title }) => {
        const own = verdicts.get(instance_id) ?? [];
        return { instance_id, verification_id, title, sound: isSound(own), verdicts: own };
      }),
    other_draws: all
      .filter((other) => other.release === draw.release && other.id !== id)
      .map((other) => summarise(context, other, all)),
  };
}

/** Nobody chooses the seed, as that would be choosing the sample. */
export function drawAudit(context: Context, input: unknown): AuditView {
  authorise(context, "curator");
  const { release, size, margin = DEFAULT_MARGIN } = parseInput(drawSchema, input);
  return atomically(context, () => {
    const ids = listMembers(context, release).map(({ instance_id }) => instance_id);
    if (size && size > ids.length) {
      throw new Refusal(
        "bad_input",
        `${release} has only ${plural(ids.length, "instance")}, so ${size} can't be drawn.`,
      );
    }
    const seed = randomBytes(8).toString("hex");
    const sample = drawSample(ids, seed, size ?? sampleSizeFor(margin, ids.length));
    const { id } = context.db
      .insert(releaseAudits)
      .values({ release, seed, population: ids.length, sample, drawn_by: context.actor })
      .returning()
      .get();
    audit(context, "release_audit.draw", release, { audit: id, seed, size: sample.length });
    return getAudit(context, id);
  });
}

export function giveVerdict(context: Context, input: unknown): AuditView {
  authorise(context, "curator");
  const { id, instance_id, sound, note } = parseInput(soundnessSchema, input);
  if (!sound && note === "") throw new Refusal("bad_input", "Say in a note why it is not sound.");
  return atomically(context, () => {
    if (!findDraw(context, id).sample.includes(instance_id)) {
      throw new Refusal("bad_input", `"${instance_id}" is not in the sample of audit ${id}.`);
    }
    context.db.insert(auditVerdicts).values({ audit_id: id, instance_id, sound, note, auditor: context.actor }).run();
    audit(context, "release_audit.verdict", instance_id, { audit: id, sound });
    return getAudit(context, id);
  });
}
