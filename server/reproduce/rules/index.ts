export { markEdited, setupKey, withPartOf } from "./edited";
export { GROUPINGS, hasReached, type PipelineRow, type PipelineStage, type Spent, type Yield } from "./pipeline";
export {
  ACTION_LABELS,
  type Action,
  causeLabel,
  costLabel,
  durationLabel,
  isBrokenEnvironment,
  OUTCOME_LABELS,
  type StartingStage,
} from "./round";
