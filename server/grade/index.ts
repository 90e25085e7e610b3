export { touchedScores } from "./boards/erratum-scores";
export { queueMeasuring } from "./boards/sizes";
export { addBoardCommands } from "./commands/boards";
export { addConfirmCommands, addEntryCommand } from "./commands/confirm";
export { addGradeCommands, finishCarrying, finishGrading } from "./commands/grade";
export { importBoard } from "./commands/import-board";
export { type Entering, isSameSystem, placeOf, requireOneEntry } from "./entries/enter";
export { settingsOf } from "./entries/settings";
export { IS_HIDDEN, isShownTo } from "./entries/visibility";
export { boards, confirm, entries } from "./routes/boards";
export { predictions, submissions } from "./routes/submissions";
export { evaluateStageThen } from "./stages/evaluate";
export { measureStage } from "./stages/measure";
export { opineStage } from "./stages/opine";
export { carryOverSubmissions } from "./submissions/carry-over";
export { adoptControls, submitControls } from "./submissions/controls";
export { countFlags } from "./submissions/flags";
export { getSubmission, listSubmissions, results } from "./submissions/read";
export { queuePrediction } from "./submissions/record";
export { retryGradingIfAble, retrySubmission } from "./submissions/retry";
export { storeSubmission } from "./submissions/store";
export { submissionSchema } from "./submissions/submit";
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
  PredictionDetail,
  PredictionView,
  SubmissionDetail,
  SubmissionSummary,
  SubmissionView,
} from "./views/grading";
export type {
  FlagView,
  LocalisationRate,
  LookView,
  PredictionLink,
  PreviewView,
  TrajectoryView,
  TryChoicesView,
} from "./views/submitting";
