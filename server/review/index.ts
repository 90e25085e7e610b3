export { addEditingCommands } from "./commands/editing";
export { addQualityCommands, importSheetAt } from "./commands/quality";
export { addReviewCommands } from "./commands/review";
export {
  countInstances,
  countMyTurns,
  currentDossiers,
  currentInstances,
  isRejected,
  type UnderReview,
  underReview,
} from "./instances/dossiers";
export { getInstance, listInstances, replacedApproval } from "./instances/read";
export { checklist, editing, instances, quality, reviews } from "./routes/review";
export type * from "./views/instances";
export type * from "./views/quality";
