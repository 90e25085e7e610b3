export {
  BUILT_IN,
  CURRENT,
  configurationOf,
  DEFAULT_LIMITS,
  type Definition,
  flagsFrom,
  type Limits,
  MINI,
} from "./agents/definition";
export type { Finding } from "./experiments/findings";
export type { Ruling } from "./experiments/gate";
export { LOOP_DEFAULTS, type LoopSettings, type Step } from "./experiments/loop";
export { type ArmRequest, type ExperimentRequest, METRICS, type Metric, type Plan } from "./experiments/plan";
export { FORECAST_ASSUMES, forecastInWords, gridFrom, STEP_TITLES, signed, spentInWords } from "./experiments/words";
export type { Lesson } from "./skills/skill";
