export { addDiscoverCommand } from "./commands/discover";
export { addJudgeCommand } from "./commands/judge";
export { createEventArchive } from "./discovery/event-archive";
export { startDiscoveryIfDue } from "./discovery/run";
export { createGitHub } from "./github/github";
export { archiveFolders } from "./imports/files/archive";
export { refuseUnreadable, walk } from "./imports/files/disk";
export { LINK_NOT_FOLLOWED, type Listing } from "./imports/files/folder";
export { createImportFiles } from "./imports/files/import-files";
export { importRecords } from "./imports/import";
export { feedJudge } from "./judge/queue";
export { type Candidate, findCandidate, findReportRow, readReport } from "./reports/read";
export { absorb } from "./reports/record-lead";
export { saveReport } from "./reports/save";
export { discovery, imports } from "./routes/discovery";
export { judge, triage } from "./routes/triage";
export { findStage } from "./stages/find";
export { judgeStage } from "./stages/judge";
export { scanStage } from "./stages/scan";
export { judgeRepositoryStage, screenStage } from "./stages/screen";
export { traceStageThen } from "./stages/trace";
export { profilesOf } from "./triage/profiles";
export { countOpen } from "./triage/queue";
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
