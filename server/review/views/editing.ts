import { z } from "zod";
import { editKindSchema, partSchema, textsSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { instanceStateSchema } from "../../platform/rules";

export const textsView = z.object({
  version: z.string(),
  texts: textsSchema,
  left_out: z.array(z.string()).describe("Texts that are binary or too large to edit. An edit keeps them as they are"),
});
export type TextsView = z.infer<typeof textsView>;

export const savedEditView = z.object({
  instance_id: z.string(),
  version: z.string(),
  parent: z.string(),
  parts: z.array(partSchema),
  merged: z.boolean().describe("The instance had moved on, and the edit was merged with that"),
  returns: z.boolean().describe("An earlier version has this very content, so its reviews apply again"),
});
export type SavedEditView = z.infer<typeof savedEditView>;

export const conflictView = z.object({
  version: z.string().describe("The current version. Name it as the base when saving again"),
  editor: z.string().nullable().describe("Who made it. Null for the pipeline"),
  texts: textsSchema.describe("The whole edit, with all of the other's changes that don't collide with it"),
  theirs: textsSchema.describe("Each text in conflict, with the other's lines where they collide"),
});
export type ConflictView = z.infer<typeof conflictView>;

const listChange = z.object({ added: z.array(z.string()), removed: z.array(z.string()) });

export const historyEntry = z.object({
  version: z.string(),
  candidate_id: z.string(),
  kind: editKindSchema,
  parent: z.string().nullable(),
  merged_from: z.string().nullable(),
  editor: z.string().nullable(),
  note: z.string(),
  created_at: z.string(),
  state: instanceStateSchema,
  returns: savedEditView.shape.returns,
  changes: z.array(z.object({ part: partSchema, blob: z.string().describe("A patch from the parent") })),
  replaced_edits: z.array(partSchema).describe("Parts in which the pipeline replaced a curator's text"),
  job: jobView.nullable(),
  verification: z.object({ id: z.int(), reason: z.string() }).nullable(),
  tests: z
    .object({ since: z.string(), FAIL_TO_PASS: listChange, PASS_TO_PASS: listChange })
    .nullable()
    .describe("How the lists differ from those of the last version before it that was run"),
});
export type HistoryEntry = z.infer<typeof historyEntry>;
