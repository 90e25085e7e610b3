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
export type * from "./views/boards";
export type * from "./views/grading";
