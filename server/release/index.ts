export { addAuditCommands } from "./commands/audits";
export { addExportCommand, addImagesCommand } from "./commands/export";
export { addGuardCommand } from "./commands/guard";
export { addErrataCommands, addHealthCommands } from "./commands/health";
export { addPublishingCommands } from "./commands/push";
export { addChangesCommand, addDraftCommand } from "./commands/release";
export { writeExport } from "./commands/write-export";
export { catalogueOf, openDownload, withOwnChecksums } from "./downloads/read";
export { listErrata, openErrata, withOpenErratum } from "./errata/errata";
export { listSuspects, recordSuspicion, steadinessOf } from "./health/record";
export { startCheckIfDue } from "./health/schedule";
export { createHub } from "./hub/upload";
export { importRelease } from "./importing/release";
export { getOutlook } from "./releases/outlook";
export { advancePublication, releaseOf, startPublication } from "./releases/publication";
export {
  type ControlResult,
  controlOf,
  countControlsDone,
  type Member,
  predictionOf,
} from "./releases/publication-state";
export {
  findRelease,
  findReportedBoard,
  getRelease,
  getReleasedInstance,
  listMembers,
  listReleasedInstances,
  listReleaseNames,
  listReleases,
  memberships,
  sizeOfRelease,
} from "./releases/read";
export { idsFor, isSealed, isSealedSql, withheldFrom } from "./releases/sealed";
export { errata, guards, health } from "./routes/health";
export { bench, pushes } from "./routes/publishing";
export { audits, images, releases } from "./routes/releases";
export { checkHealthStage } from "./stages/check-health";
export { guardStage } from "./stages/guard";
export { imageStage } from "./stages/image";
export { pushStage } from "./stages/push";
export { restoreStage } from "./stages/restore";
export type * from "./views/health";
export { suspectView } from "./views/health";
export type * from "./views/releases";
export { outlookView } from "./views/releases";
