export {
  type DownloadInput,
  type DownloadRequest,
  downloadRequestSchema,
  type ExportFormat,
  exportFormatSchema,
} from "./downloads";
export { packed } from "./exports/archive";
export { type FolderEntry, textEntry } from "./exports/bytes";
export type { GuardResult } from "./guard/result";
export type { Fault, StepKind, Verdict } from "./health/check";
export { type Absence, byMonth, CHANGE_LABELS, countChanges, dayName } from "./release-difference";
export { DEFAULT_MARGIN, sampleSizeFor } from "./sample-size";
export { SEALED_UPLOADS_A_DAY } from "./sealing";
export { alreadyPublicWarning, sealingCaveats, unsealWarning } from "./sealing-words";
export { datasetsSnippet, miniSweAgentSnippet, swebenchSnippet } from "./snippets";
