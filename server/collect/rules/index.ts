export {
  type Decider,
  type DiscoveryRules,
  type RepositoryFacts,
  type RepositoryState,
  repositoryStateSchema,
  type SourceKind,
  SUGGESTED_SEARCHES,
} from "./discovery";
export { releaseItems } from "./imports/data-files";
export { readDate } from "./imports/dates";
export { readFields, refuse } from "./imports/fields";
export { containerOf } from "./imports/files";
export type { Item } from "./imports/items";
export { rejectionFor } from "./imports/records";
export { isReleaseRow, readReleaseRow } from "./imports/release-row";
export type { Confidence, Estimate, Verdict, Vote } from "./judge";
export { type Claims, IMPORT_FORMATS, type ImportFormat, type ReportedIssue, UNKNOWN_FIX, UNKNOWN_ISSUE } from "./lead";
export {
  type DatasetRow,
  datasetRowSchema,
  FORMAT_WITH_SUITE,
  type ImportedMember,
  imageName,
  mustCarry,
  originOf,
  PASSPORT_FORMAT,
  type Passport,
  passportOf,
  platformOfImage,
  type ReleasePlan,
  type ReleaseRow,
  releaseNameSchema,
} from "./release-rows";
export { hasText, needsTracingToReproduce, requestOf } from "./report";
export {
  awaitsKeeping,
  MOST_IN_TRIAGE,
  type Origin,
  originSchema,
  type TriageDecision,
  triageShowSchema,
  verdictFilterSchema,
} from "./triage";
export { isWanted, type Profile } from "./triage-index";
