import { clip, Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { stepsOf } from "../../platform/rules";
import { isSealed } from "../../release";
import type { TrajectoryView } from "../views/submitting";
import { findPrediction, getPrediction } from "./read";

const PAGE = 100;
const LONGEST_STEP = 20_000;

/** It is as public as its prediction, unless the instance is sealed. */
function trajectoryBlob(context: Context, predictionId: number): string {
  authorise(context, "public");
  const { trajectory_blob, instance_id, submission_id } = findPrediction(context, predictionId);
  if (submission_id !== null || trajectory_blob) getPrediction(context, predictionId);
  if (submission_id !== null && isSealed(context, instance_id)) authorise(context, "curator");
  if (!trajectory_blob) throw new Refusal("not_found", `Prediction ${predictionId} came with no trajectory.`);
  return trajectory_blob;
}

export function openTrajectory(context: Context, predictionId: number): Promise<Blob> {
  const blob = trajectoryBlob(context, predictionId);
  return context.blobs.open(blob);
}

export function getTrajectory(context: Context, predictionId: number, offset = 0): TrajectoryView {
  const blob = trajectoryBlob(context, predictionId);
  const steps = stepsOf(JSON.parse(context.blobs.readText(blob)));
  return {
    total: steps.length,
    next_offset: offset + PAGE < steps.length ? offset + PAGE : null,
    steps: steps.slice(offset, offset + PAGE).map(({ role, text }, index) => ({
      number: offset + index + 1,
      role: clip(role, 40),
      text: clip(text, LONGEST_STEP),
      clipped: text.length > LONGEST_STEP,
    })),
  };
}
