export { markEdited, setupKey, withPartOf } from "./edited";
export { ACTION_LABELS, causeLabel, costLabel, durationLabel, OUTCOME_LABELS } from "./labels";
export { GROUPINGS, hasReached, type PipelineRow, type PipelineStage, type Spent, type Yield } from "./pipeline";
export { type Action, isBrokenEnvironment, type StartingStage } from "./round";
