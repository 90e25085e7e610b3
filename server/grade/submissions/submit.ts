import { z } from "zod";
import { LIMITS, parseInput, Refusal, unixText, visible } from "../../engine/base";
import { atomically, authorise, type Context } from "../../platform";
import { CONTROL_SUFFIX } from "../../platform/rules";
import { redactConfiguration } from "../rules/agent-run";
import { cutoffSchema } from "../rules/board/cutoff";
import { isResultPatch, type SubmittedFile } from "../rules/submitted-files";
import type { SubmissionDetail } from "../views/grading";
import type { PreviewView } from "../views/submitting";
import { getSubmissionDetail } from "./detail";
import { limitQueue } from "./limit-queue";
import { type Plan, planSubmission, previewSchema } from "./preview";
import { reuseSchema } from "./reuse";
import { storeSubmission } from "./store";
import { limitSealedUploads } from "./withhold";

const label = z
  .string()
  .trim()
  .regex(/^[^\t\r\n]{0,200}$/u, "must be up to 200 characters on one line")
  .optional();

const flag = z.union([z.boolean(), z.stringbool()], "must be true or false").default(false);

export const submissionSchema = previewSchema.extend({
  name: z
    .string()
    .trim()
    .regex(/^[^\t\r\n]{1,100}$/u, "must be 1 to 100 characters on one line")
    .refine((name) => !name.toLowerCase().endsWith(CONTROL_SUFFIX), `can't end in "${CONTROL_SUFFIX.trim()}"`)
    .describe("The system's name on the leaderboard"),
  agent: label.describe("Like the next two, it wins over what the files say"),
  model: label,
  configuration: z.string().max(LIMITS.configurationBytes).optional(),
  cost_usd: z
    .union(
      [
        z.number().min(0),
        z
          .string()
          .regex(/^\d{1,9}(\.\d+)?$/)
          .transform(Number),
      ],
      "must be dollars, such as 12.50",
    )
    .optional()
    .describe("What the whole run cost"),
  training_cutoff: cutoffSchema.optional(),
  private: flag.describe("Keep the entry from the public until you publish it"),
  replace: flag.describe("Withdraw the name's earlier runs on this release, instead of adding to them"),
  reuse: reuseSchema,
});

/** The predictions file as it came. Where there were many files, one that holds all their patches. */
function fileToKeep({ sources: [first, second], all }: Plan): Uint8Array {
  if (first && !second && !isResultPatch(first.name)) return first.bytes;
  return Buffer.concat(
    all.map(({ instanceId, patch }) =>
      Buffer.from(`${JSON.stringify({ instance_id: instanceId, model_patch: patch })}\n`),
    ),
  );
}

/** Checks every file first, so that one which is malformed anywhere stores nothing. */
export function submitPredictions(
  context: Context,
  input: unknown,
  files: SubmittedFile | readonly SubmittedFile[],
  trajectories: readonly SubmittedFile[] = [],
): SubmissionDetail & { preview: PreviewView } {
  authorise(context, "submitter");
  const { release, split, reuse, ...given } = parseInput(submissionSchema, input);
  const plan = planSubmission(context, { release, split }, [files].flat(), trajectories);
  const { obstacle, unknown_ids, system } = plan.preview;
  if (obstacle) throw new Refusal("bad_input", `${obstacle} Nothing was stored.`);

  // Redacting and writing take a while, so they are done before the database is locked.
  const file_blob = context.blobs.put(fileToKeep(plan));
  const matched = plan.matched.map((each) => ({
    ...each,
    trajectory_blob: each.trajectory && context.blobs.put(each.trajectory()),
  }));
  // A form sends line ends of its own, which must not make another entry of it.
  const configuration = given.configuration?.trim()
    ? redactConfiguration(unixText(given.configuration))
    : system.configuration;
  // Spelled out once, so that no page, terminal or file has to.
  const identity = {
    agent: given.agent ? visible(given.agent) : system.agent,
    model: given.model ? visible(given.model) : system.model,
    configuration_blob: configuration && context.blobs.put(configuration),
  };

  const id = atomically(context, () => {
    limitQueue(context, "submission", matched.length);
    limitSealedUploads(
      context,
      matched.map(({ member }) => member.instance_id),
    );
    return storeSubmission(context, { ...given, ...identity, release, split, name: visible(given.name) }, matched, {
      reuse,
      file_blob,
      ignored_ids: unknown_ids,
      stated_cost_usd: given.cost_usd,
    });
  });
  return { ...getSubmissionDetail(context, id), preview: plan.preview };
}
