export { createAgents } from "./agents/harness/run-agent";
export { addAgentCommands } from "./commands/agents";
export { addExperimentCommands } from "./commands/experiments";
export { addLoopCommands } from "./commands/loop";
export { addSkillCommands } from "./commands/skills";
export { advanceLoop } from "./loops/advance";
export { startLoopsIfDue } from "./loops/start";
export { agents, experiments, loops, skills } from "./routes/lab";
export { attemptStage, trialStage } from "./stages/attempt";
export { distilStage, proposeStage } from "./stages/learn";
export type {
  AgentRunSummary,
  AgentRunView,
  AttemptView,
  CurrentView,
  DistillationView,
  ExperimentSummary,
  ExperimentView,
  LoopView,
  PointView,
  RulingView,
  SkillSummary,
  SkillView,
  TrialView,
} from "./views/learning";
