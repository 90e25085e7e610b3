import { z } from "zod";
import { parseInput, pick, Refusal } from "../../engine/base";
import { atomically, authorise, type Context, mayManage } from "../../platform";
import { cutoffSchema } from "../rules/board/cutoff";
import type { EntryView } from "../views/boards";
import { requireOneEntry } from "./enter";
import { changeSettings, settingsOf, setWithdrawn, type Upload, uploadsNamed } from "./settings";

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
