export { touchedScores } from "./boards/graded";
export { addBoardCommands, importBoard } from "./commands/boards";
export { addConfirmCommands, addEntryCommand } from "./commands/confirm";
export { addGradeCommands, finishCarrying, finishGrading } from "./commands/grade";
export {
  type Entering,
  IS_HIDDEN,
  isSameSystem,
  isShownTo,
  placeOf,
  requireOneEntry,
  settingsOf,
} from "./entries/entry";
export { boards, confirm, entries } from "./routes/boards";
export { predictions, submissions } from "./routes/submissions";
export { evaluateStageThen } from "./stages/evaluate";
export { measureStage, queueMeasuring } from "./stages/measure";
export { opineStage } from "./stages/opine";
export { countFlags } from "./submissions/flags";
export { adoptControls, carryOverSubmissions, submitControls } from "./submissions/on-release";
export { getSubmission, listSubmissions, results } from "./submissions/read";
export { queuePrediction } from "./submissions/record";
export { retryGradingIfAble, retrySubmission, storeSubmission, submissionSchema } from "./submissions/submit";
export type {
  BenchView,
  BoardSummary,
  ComparisonView,
  LeaderboardView,
  PairView,
  ReportedImportView,
  Sliced,
  SystemView,
  UnfinishedRun,
} from "./views/boards";
export type {
  FlagView,
  LocalisationRate,
  LookView,
  PredictionDetail,
  PredictionLink,
  PredictionView,
  PreviewView,
  SubmissionDetail,
  SubmissionSummary,
  SubmissionView,
  TrajectoryView,
  TryChoicesView,
} from "./views/grading";
