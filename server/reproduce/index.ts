export { hasCandidates, queueReproduction, reproduceCandidate, seedEmptyDataFolder } from "./candidates/add";
export { describeReports, getCandidate, getCandidateRequest, listCandidates, listStarters } from "./candidates/read";
export { addReproduceCommands } from "./commands/reproduce";
export { describeReproduction, finishReproductions } from "./commands/reproductions";
export { addRoundCommands } from "./commands/rounds";
export { recordAttempt } from "./rounds/record";
export { candidates, rounds } from "./routes/candidates";
export { assembleStage, reviseStage } from "./stages/assemble";
export { targetOf } from "./stages/target";
export { narrowStage, suiteStageThen, verifyStage } from "./stages/verify";
export { currentHash, type Edit, editsOf, type Occasion, versionOf, versionsOf } from "./versions/edits";
export {
  findVerification,
  findVersion,
  listsOf,
  newestVerification,
  requiredTests,
  type Verification,
  type Version,
  viewVerification,
} from "./versions/evidence";
export { findNarrowing, shareNarrowing } from "./versions/narrowing";
export { recordVersion } from "./versions/record";
export { isReleased, lacksSuite, queueSuite, verificationToShow } from "./versions/suite";
export type { PipelineView, RoundView, TimelineView } from "./views/candidates";
export { type VerificationView, verificationView } from "./views/rounds";
