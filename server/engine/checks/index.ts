export { ASSERTION, breakageOf, isDescribed } from "./failures/breakage";
export { quotedLine } from "./failures/issue-facts";
export type { FailureMatch } from "./failures/match";
export { isStockLine } from "./failures/stock-text";
export {
  filesToFind,
  grammarOf,
  type Level,
  type Localisation,
  localisationSchema,
  type TouchedFile,
} from "./localisation/score";
export { DISK_FULL } from "./machine-trouble";
export { NEAR_COPY } from "./near-copy";
export { checkTest, type Repair } from "./tests";
export { changedSources } from "./tests/changed-code";
export { isUnsound, rejectionOf, type TestFlag, testFlagSchema } from "./tests/flags";
