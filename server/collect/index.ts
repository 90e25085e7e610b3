export { addDiscoverCommand } from "./commands/discover";
export { addJudgeCommand } from "./commands/judge";
export { startDiscoveryIfDue } from "./discovery/sources";
export { GitHub } from "./github/github";
export { archiveFolders } from "./imports/files/archive";
export { LINK_NOT_FOLLOWED, type Listing, refuseUnreadable, walk } from "./imports/files/folder";
export { readPaths } from "./imports/files/read";
export { importRecords } from "./imports/import";
export { feedJudge } from "./judge/queue";
export { absorb } from "./reports/record-lead";
export { type Candidate, findCandidate, findReportRow, readReport, saveReport } from "./reports/store";
export { discovery, imports, judge, triage } from "./routes/collect";
export { findStage } from "./stages/find";
export { judgeStage } from "./stages/judge";
export { judgeRepositoryStage, scanStage, screenStage } from "./stages/repository";
export { traceStageThen } from "./stages/trace";
export { profilesOf, settledComponent } from "./triage/profiles";
export { countOpen } from "./triage/read";
export type { DiscoveryView, ImportedView, ImportView, RepositoryView } from "./views/discovery";
export {
  type CandidateView,
  candidateView,
  type JudgingView,
  type JudgmentView,
  type QualityView,
  type TriageItem,
  type TriageListView,
  type TriageView,
} from "./views/triage";
