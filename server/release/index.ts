export { addAuditCommands } from "./commands/audits";
export { addErrataCommands } from "./commands/errata";
export { addExportCommand } from "./commands/export";
export { addGuardCommand } from "./commands/guard";
export { addHealthCommands } from "./commands/health";
export { addImagesCommand } from "./commands/images";
export { addChangesCommand, addDraftCommand } from "./commands/release";
export { writeExport } from "./commands/write-export";
export { catalogueOf } from "./downloads/frozen";
export { openDownload, withOwnChecksums } from "./downloads/read";
export { openErrata, withOpenErratum } from "./errata/open";
export { listErrata } from "./errata/read";
export { startCheckIfDue } from "./health/schedule";
export { listSuspects, recordSuspicion, steadinessOf } from "./health/suspicion";
export { importRelease } from "./importing/release";
export { type ControlResult, controlOf, type Member, predictionOf } from "./releases/controls";
export { getReleasedInstance, listReleasedInstances, memberships } from "./releases/instances";
export { getOutlook } from "./releases/outlook";
export { idsFor } from "./releases/public-ids";
export { advancePublication, releaseOf, startPublication } from "./releases/publication";
export { countControlsDone } from "./releases/publication-state";
export {
  findRelease,
  findReportedBoard,
  getRelease,
  listMembers,
  listReleaseNames,
  listReleases,
  sizeOfRelease,
} from "./releases/read";
export { isSealed, isSealedSql, withheldFrom } from "./releases/sealed";
export { audits } from "./routes/audits";
export { images } from "./routes/downloads";
export { errata, guards, health } from "./routes/health";
export { releases } from "./routes/releases";
export { checkHealthStage } from "./stages/check-health";
export { guardStage } from "./stages/guard";
export { imageStage } from "./stages/image";
export { restoreStage } from "./stages/restore";
export type { AuditSummary, AuditView } from "./views/audits";
export type { DownloadFiltersView, DownloadView, ImageBuildsView, ImageView } from "./views/downloads";
export {
  type CheckView,
  type ErratumSummary,
  type ErratumView,
  type GuardView,
  type StandingView,
  suspectView,
  type TouchedScore,
} from "./views/health";
export {
  type DifferenceView,
  type DraftView,
  outlookView,
  type PublicationView,
  type PublishedView,
  type ReleasedInstanceView,
  type ReleaseMember,
  type ReleaseSummary,
  type ReleaseView,
} from "./views/releases";
