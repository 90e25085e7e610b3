export { type DatasetRow, datasetRowSchema, imageName, platformOfImage } from "./dataset-row";
export {
  type Decider,
  type DiscoveryRules,
  type RepositoryState,
  repositoryStateSchema,
  type SourceKind,
  SUGGESTED_SEARCHES,
} from "./discovery";
export { type Claims, IMPORT_FORMATS, type ImportFormat } from "./imported";
export { containerOf } from "./imports/container";
export { readDate } from "./imports/dates";
export { readFields, refuse } from "./imports/fields";
export type { Item } from "./imports/items";
export { releaseItems } from "./imports/parquet-items";
export { rejectionFor } from "./imports/read-item";
export { isReleaseRow, readReleaseRow } from "./imports/release-row";
export type { Estimate } from "./judge/quality";
export type { Confidence, Verdict, Vote } from "./judge/votes";
export type { ReportedIssue } from "./lead";
export { FORMAT_WITH_SUITE, PASSPORT_FORMAT, type Passport, passportOf } from "./passport";
export {
  type ImportedMember,
  mustCarry,
  originOf,
  type ReleasePlan,
  type ReleaseRow,
  releaseNameSchema,
} from "./release-import";
export { hasText, needsTracingToReproduce, requestOf } from "./report";
export type { RepositoryFacts } from "./repository";
export { hashIn, isSameFix } from "./same-fix";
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
