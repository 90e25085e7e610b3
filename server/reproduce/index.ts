export { hasCandidates, queueReproduction, reproduceCandidate, seedEmptyDataFolder } from "./candidates/add";
export {
  describeReports,
  getCandidate,
  getCandidateRequest,
  isDropped,
  listCandidates,
  listStarters,
} from "./candidates/read";
export { addMineCommand } from "./commands/mine";
export { addReproduceCommands, describeReproduction, finishReproductions } from "./commands/reproduce";
export { addRoundCommands } from "./commands/rounds";
export { catchUpOnIssue, lacksStatement, reproduceMined, verifyFollowed } from "./mined/queue";
export { BudgetSpent, withinBudget } from "./revise/within-budget";
export { mayAskModel } from "./rounds/advance";
export { recordAttempt } from "./rounds/record";
export { candidates, funnels, rounds } from "./routes/candidates";
export { assembleStage, reviseStage } from "./stages/assemble";
export { narrowStage, suiteStageThen, targetOf, verifyStage } from "./stages/verify";
export {
  findVerification,
  findVersion,
  isReleased,
  lacksSuite,
  listsOf,
  newestVerification,
  queueSuite,
  requiredTests,
  type Verification,
  type Version,
  verificationToShow,
  viewVerification,
} from "./versions/evidence";
export {
  currentHash,
  type Edit,
  editsOf,
  findNarrowing,
  type Occasion,
  recordVersion,
  shareNarrowing,
  versionOf,
  versionsOf,
} from "./versions/record";
export type * from "./views/candidates";
export { verificationView } from "./views/candidates";
export type { FunnelView } from "./views/funnel";
