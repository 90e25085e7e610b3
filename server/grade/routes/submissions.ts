import { z } from "zod";
import { byNumber, download, downloadSchema, get, getFile, post } from "../../platform";
import type { SubmittedFile } from "../rules/submitted-files";
import { getPredictionDetail, getRunReport, getSubmissionDetail } from "../submissions/detail";
import { flagsSchema, listFlags, lookSchema, markLookedAt } from "../submissions/flags";
import { previewPredictions, previewSchema } from "../submissions/preview";
import { getTrajectory, listRecentTries, openTrajectory } from "../submissions/read";
import { retrySubmission, submissionSchema, submitPredictions } from "../submissions/submit";
import { readUploaded } from "../submissions/submitted-files";
import { summariseSubmissions } from "../submissions/summaries";
import { listTryChoices, tryChoicesSchema, tryPatch, tryPatchSchema } from "../submissions/try-patch";
import {
  flagsView,
  flagView,
  predictionDetail,
  predictionView,
  previewView,
  resultView,
  runReportView,
  submissionDetail,
  submissionSummary,
  submissionView,
  trajectoryView,
  tryChoicesView,
} from "../views/grading";

const files = z.union([z.file(), z.array(z.file()).min(1)], "must be a file. With curl, put @ before its path");
const paths = z
  .union([z.string().max(4096), z.array(z.string().max(4096))])
  .optional()
  .describe("Each file's place in a folder, where it has one");

const uploadFields = {
  file: files.describe("A predictions file, an archive, or the files of a folder"),
  paths,
  trajectories: files.optional(),
  trajectory_paths: paths,
};

/** The predictions' files and the trajectories', with archives unpacked. */
async function readUploads(
  input: z.infer<z.ZodObject<typeof uploadFields>>,
): Promise<[SubmittedFile[], SubmittedFile[]]> {
  return [await readUploaded(input.file, input.paths), await readUploaded(input.trajectories, input.trajectory_paths)];
}

export const submissions = {
  summaries: get("/submission-summaries", "List submissions without their results")
    .input(z.object({ release: z.string().optional(), only: z.literal("controls").optional() }))
    .output(z.array(submissionSummary))
    .handler(({ context, input }) => summariseSubmissions(context.services, input.release, input.only === "controls")),
  create: post("/submissions", "Upload predictions and start to grade them", 202)
    .meta({ postedBy: "submitter" })
    .input(submissionSchema.extend(uploadFields))
    .output(submissionDetail.extend({ preview: previewView }))
    .handler(async ({ context, input }) => submitPredictions(context.services, input, ...(await readUploads(input)))),
  preview: post("/submissions/preview", "Check predictions, and store and grade nothing")
    .meta({ postedBy: "submitter" })
    .input(previewSchema.extend(uploadFields))
    .output(previewView)
    .handler(async ({ context, input }) => previewPredictions(context.services, input, ...(await readUploads(input)))),
  get: get("/submissions/{id}", "Get a submission and its results")
    .input(byNumber)
    .output(submissionDetail)
    .handler(({ context, input }) => getSubmissionDetail(context.services, input.id)),
  report: get("/submissions/{id}/report", "Get a submission as SWE-bench's run report")
    .input(byNumber)
    .output(runReportView)
    .handler(({ context, input }) => getRunReport(context.services, input.id)),
  retry: post("/submissions/{id}/retry", "Grade again what could not run", 202)
    .meta({ postedBy: "submitter" })
    .input(byNumber)
    .output(submissionView)
    .handler(({ context, input }) => retrySubmission(context.services, input.id)),
};

export const predictions = {
  try: post("/instances/{id}/tries", "Grade one patch on one instance", 202)
    .meta({ postedBy: "submitter" })
    .input(tryPatchSchema)
    .output(predictionView)
    .handler(({ context, input }) => tryPatch(context.services, input)),
  choices: get("/instances-to-try", "Search the instances that you can try a patch on")
    .input(tryChoicesSchema)
    .output(tryChoicesView)
    .handler(({ context, input }) => listTryChoices(context.services, input)),
  tries: get("/tries", "List the latest single patches")
    .output(z.array(resultView))
    .handler(({ context }) => listRecentTries(context.services)),
  get: get("/predictions/{id}", "Get a patch's outcome with its evidence")
    .input(byNumber)
    .output(predictionDetail)
    .handler(({ context, input }) => getPredictionDetail(context.services, input.id)),
  trajectory: get("/predictions/{id}/trajectory", "Read a trajectory, a page at a time")
    .input(byNumber.extend({ offset: z.coerce.number<number>().int().min(0).optional() }))
    .output(trajectoryView)
    .handler(({ context, input }) => getTrajectory(context.services, input.id, input.offset)),
  trajectoryFile: getFile("/predictions/{id}/trajectory/file", "Download a trajectory, with its keys redacted")
    .input(byNumber)
    .output(downloadSchema)
    .handler(async ({ context, input: { id } }) =>
      download(await openTrajectory(context.services, id), `prediction-${id}.traj.json`, "application/json"),
    ),
  flagged: get("/flagged-predictions", "List predictions suspected of tampering")
    .input(flagsSchema)
    .output(flagsView)
    .handler(({ context, input }) => listFlags(context.services, input)),
  look: post("/predictions/{id}/looks", "Mark a flagged prediction as looked at")
    .input(lookSchema)
    .output(flagView)
    .handler(({ context, input }) => markLookedAt(context.services, input)),
};
