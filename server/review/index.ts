export { addEditingCommands } from "./commands/editing";
export { addFairnessCommands } from "./commands/fairness";
export { addQualityCommands, importSheetAt } from "./commands/quality";
export { addReviewCommands } from "./commands/review";
export { noteJudgedPatch } from "./fairness/actions";
export { assessFairness } from "./fairness/assess";
export { figuresFor, unfairObjection } from "./fairness/evidence";
export {
  countInstances,
  countMyTurns,
  currentDossiers,
  currentInstances,
  decisionOn,
  isRejected,
  type UnderReview,
  underReview,
} from "./instances/dossiers";
export { getInstance, listInstances, replacedApproval } from "./instances/read";
export { fairness } from "./routes/fairness";
export { checklist, editing, instances, quality, reviews } from "./routes/review";
export { hardenStage, solveStage } from "./stages/harden";
export { probeStage } from "./stages/probe";
export { readStatementStage, restateStage } from "./stages/restate";
export type * from "./views/fairness";
export type * from "./views/instances";
export type * from "./views/quality";
