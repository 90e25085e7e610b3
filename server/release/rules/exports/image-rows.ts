import { z } from "zod";
import { datasetRowSchema, releaseItems } from "../../../collect/rules";
import { describeIssues, Refusal } from "../../../engine/base";

/** The columns that a build needs, which an agent-safe download has too. */
export const imageRowSchema = datasetRowSchema
  .pick({ instance_id: true, language: true, split: true })
  .extend({ dockerfile: z.string().nullable(), image: z.string().nullish() });
export type ImageRow = z.infer<typeof imageRowSchema>;

export async function readImageRows(name: string, bytes: Uint8Array): Promise<ImageRow[]> {
  const rows = new Map<string, ImageRow>();
  let place = name;
  try {
    for await (const { where, value } of releaseItems(name, bytes)) {
      place = where;
      const { data: row, error } = imageRowSchema.safeParse(value());
      if (error) throw new Refusal("bad_input", `it is not a row of a release (${describeIssues(error.issues)})`);
      if (rows.has(row.instance_id)) throw new Refusal("bad_input", `it repeats ${row.instance_id}`);
      rows.set(row.instance_id, row);
      place = name;
    }
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal("bad_input", `${place}: ${error.message.replace(/\.?$/, ".")}`)
      : error;
  }
  return [...rows.values()];
}
