export {
  type Access,
  allows,
  type CredentialKind,
  INVITATION_DAYS,
  NOBODY,
  OPERATOR,
  PASSWORD_LENGTH,
  type Role,
} from "./accounts";
export { COLUMNS, type Column, columnsOf, LATER_COLUMNS, only, type Row } from "./columns";
export {
  isRepositoryName,
  parseFileAddress,
  parseIssueAddress,
  parseRepositoryAddress,
  repositoriesIn,
  siteOf,
} from "./github-address";
export { ERROR_FINDER, type Finder, findIn, LONGEST_SEARCH, matchingRows, searchLog, textFinder } from "./logs/search";
export {
  bytesOfText,
  COLOUR_CODE,
  countWindows,
  indexLines,
  type LogBytes,
  lastDrawn,
  linesIn,
  plainLines,
  readWindow,
  WINDOW_BYTES,
  windowOfLine,
} from "./logs/windows";
export { homeOf, mayOpen, pageAccess, returnPath, signInUrl } from "./pages";
export { REDACTED, redact, redactPatch } from "./redact";
export { LONGEST_PAUSE_MS, retryAfterMs, waitUntil } from "./retry-after";
export {
  ACTIVE_STATES,
  CONTROL_SUFFIX,
  type Control,
  candidateStateSchema,
  controlSchema,
  type Decision,
  decisionSchema,
  type InstanceState,
  instanceState,
  instanceStateSchema,
  isActive,
  isOpen,
  type JobKind,
  type JobState,
  jobStateSchema,
  MAX_ATTEMPTS,
  OPEN_STATES,
  reproductionStateSchema,
  type Split,
  splitSchema,
} from "./states";
export { sum } from "./statistics/binomial";
export {
  ASSUMED_LOSSES,
  type Contrast,
  type Effect,
  effectOf,
  fewestWins,
  holm,
  oneSidedTest,
  smallestGain,
} from "./statistics/contrast";
export { bootstrapIntervals, type Interval, RESAMPLES, wilsonInterval, Z_95 } from "./statistics/intervals";
export {
  ALPHA,
  type Detectable,
  detectable,
  detectableSchema,
  differencesOf,
  pairedTest,
  passAtK,
  type Scores,
  SMALLEST_LEAD,
} from "./statistics/paired";
export { rankLabel, rankSystems } from "./statistics/ranks";
export {
  BACKUP_FORMAT,
  backupVersionSchema,
  FILES,
  GRACE_MS,
  isPastGrace,
  JOB_LOG_DAYS,
  type Manifest,
  manifestSchema,
  noDatabaseIn,
  type Setting,
  type StoredFile,
} from "./storage";
export { messagesOf, stepsOf, valueAt } from "./trajectory";
export { byUsageField, mergeUsage, type System, systemSchema, USAGE_FIELDS, type Usage, usageSchema } from "./usage";
export type { DeliveryFailure, DeliveryState, EventType } from "./webhook";
export { modelLabel, WORKER_API, workerNameSchema } from "./workers/protocol";
export { isLocked, LOCKED } from "./write-lock";
