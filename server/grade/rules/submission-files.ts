import { decodeUtf8, LIMITS, listSome, megabytes, orElse, parseJson, Refusal } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import { messagesOf, valueAt } from "../../platform/rules";
import { agentRunOf, type StatedRun } from "./agent-run";
import { harborTrialSchema, requireWholeJob, runOfTrial } from "./harbor-job";
import { type Prediction, parsePredictions, TOO_MANY_ROWS } from "./predictions";
import { isJsonName, isPatchName, isResultPatch, isTrajectoryName, type SubmittedFile } from "./submitted-files";

export type PlacedPrediction = Omit<Prediction, "line" | "run"> & { file: string; line?: number; run?: StatedRun };

interface PlacedTrajectory {
  file: string;
  /** What its instance may be called, the likeliest first. */
  names: string[];
  run: StatedRun;
}

interface SubmissionFiles {
  predictions: PlacedPrediction[];
  trajectories: PlacedTrajectory[];
  /** The files that the predictions came from. */
  sources: SubmittedFile[];
  passedOver: string[];
}

const USUAL_NAME = /(?:^|\/)(?:[^/]*pred[^/]*|output\.jsonl)$/i;

function parsing<Result>(file: SubmittedFile, limit: number, parse: (text: string) => Result): Result {
  if (file.bytes.length > limit)
    throw new Refusal("bad_input", `${file.name} is over the limit of ${megabytes(limit)}.`);
  const text = decodeUtf8(file.bytes, file.name);
  try {
    return parse(text);
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal("bad_input", `${file.name}, ${error.message}. Nothing was stored.`)
      : error;
  }
}

const folderOf = (path: string): string => (path.split("/").at(-2) ?? "").replace(/^result_/i, "");

function predictionsIn(file: SubmittedFile, isAlone: boolean): PlacedPrediction[] {
  // A patch that is given by itself is most likely a mistake, which the reader of predictions explains.
  if (!isResultPatch(file.name) && (isAlone || !isPatchName(file.name))) {
    return parsing(file, LIMITS.submissionBytes, parsePredictions).map((each) => ({ ...each, file: file.name }));
  }
  const instanceId = isResultPatch(file.name) ? folderOf(file.name) : file.name.replace(/^.*\/|\.\w+$/g, "");
  if (!instanceId) {
    throw new Refusal("bad_input", `${file.name} names no instance. Give the folder that holds the result_ folders.`);
  }
  return [{ instanceId, file: file.name, ...parsing(file, LIMITS.patchBytes, repairPrediction) }];
}

function trajectoryIn(file: SubmittedFile): PlacedTrajectory | null {
  const record = parsing(file, LIMITS.submissionBytes, parseJson);
  if (!messagesOf(record)) return null;
  const stated = valueAt(record, "instance_id");
  const stem = (file.name.split("/").at(-1) ?? "").replace(/(?:[._-]traj(?:ectory)?)?(?:\.json)?$/i, "");
  const names = typeof stated === "string" ? [stated.trim()] : [stem, folderOf(file.name)];
  return { file: file.name, names, run: agentRunOf(record, record) };
}

/** An agent's output folder also holds settings, reports and logs, so the predictions are told by their names. */
function sourcesAmong(files: readonly SubmittedFile[]): SubmittedFile[] {
  if (files.every(({ name }) => isTrajectoryName(name))) {
    throw new Refusal(
      "bad_input",
      `${files[0]?.name} is a trajectory. Give the predictions, and trajectories beside them.`,
    );
  }
  if (files.length === 1) return [...files];
  const patches = files.filter(({ name }) => isResultPatch(name));
  if (patches.length > 0) return patches;
  const json = files.filter(({ name }) => isJsonName(name) && !isTrajectoryName(name));
  const usual = json.filter(({ name }) => USUAL_NAME.test(name));
  const named = files.filter(({ name }) => isPatchName(name));
  if (usual.length > 0) return usual;
  if (json.length === 1 || (json.length === 0 && named.length > 0)) return json.length === 1 ? json : named;
  throw new Refusal(
    "bad_input",
    `Can't tell which of ${listSome(files.map(({ name }) => name))} holds the predictions. ` +
      "Give that file by itself, or name it predictions.jsonl.",
  );
}

/** Null unless the files hold the trials of a Harbor job. */
function readHarborJob(files: readonly SubmittedFile[]): SubmissionFiles | null {
  const byName = new Map(files.map((file) => [file.name, file]));
  const trials = files.flatMap((file) => {
    const folder = /^(.*\/)?result\.json$/.exec(file.name)?.[1];
    const trial =
      folder && orElse(() => harborTrialSchema.parse(parsing(file, LIMITS.submissionBytes, parseJson)), null);
    if (!trial) return [];
    const patch = byName.get(`${folder}verifier/model.patch`);
    return { file, trial, patch, hasPatch: Boolean(patch), trajectory: byName.get(`${folder}agent/trajectory.json`) };
  });
  if (trials.length === 0) return null;
  if (trials.length > LIMITS.submissionRows) throw new Refusal("bad_input", `There are ${TOO_MANY_ROWS}.`);
  const ended = new Set(trials.map(({ file }) => file.name.replace(/result\.json$/, "config.json")));
  const depth = trials[0]?.file.name.split("/").length;
  const unended = files.filter(
    ({ name }) => name.endsWith("/config.json") && name.split("/").length === depth && !ended.has(name),
  );
  requireWholeJob(
    trials,
    unended.map(({ name }) => folderOf(name)),
  );
  const predictions = trials.map(({ file, trial, patch, trajectory }) => ({
    // A task from a registry is named with its owner.
    instanceId: trial.task_name.replace(/^.*\//, ""),
    file: (patch ?? file).name,
    ...(patch ? parsing(patch, LIMITS.patchBytes, repairPrediction) : repairPrediction("")),
    run: runOfTrial(trial, trajectory && parsing(trajectory, LIMITS.submissionBytes, parseJson)),
  }));
  return { predictions, trajectories: [], sources: trials.map(({ file, patch }) => patch ?? file), passedOver: [] };
}

/** Reads a predictions file, `result_…` folders or a Harbor job, and the trajectories that lie among them or are given beside. */
export function readSubmissionFiles(
  files: readonly SubmittedFile[],
  beside: readonly SubmittedFile[],
): SubmissionFiles {
  const job = readHarborJob(files);
  if (job) return job;
  const sources = sourcesAmong(files);
  const predictions: PlacedPrediction[] = [];
  for (const source of sources) {
    for (const prediction of predictionsIn(source, files.length === 1 && !source.name.includes("/")))
      predictions.push(prediction);
    if (predictions.length > LIMITS.submissionRows) throw new Refusal("bad_input", `There are ${TOO_MANY_ROWS}.`);
  }
  const used = new Set(sources);
  const others = files.filter((file) => !used.has(file));
  const candidates = [
    ...others.filter(({ name }) => isTrajectoryName(name)),
    ...beside.filter(({ name }) => !isPatchName(name) && !/\.(?:jsonl|ndjson)$/i.test(name)),
  ];
  const trajectories = candidates.flatMap((file) => trajectoryIn(file) ?? []);
  if (beside.length > 0 && trajectories.length === 0) {
    throw new Refusal(
      "bad_input",
      `There is no trajectory in ${listSome(beside.map(({ name }) => name))}. ` +
        "One is a JSON list of messages, or an object with such a list as messages or history.",
    );
  }
  const read = new Set(trajectories.map(({ file }) => file));
  const passedOver = [...others, ...beside].map(({ name }) => name).filter((name) => !read.has(name));
  return { predictions, trajectories, sources, passedOver };
}
