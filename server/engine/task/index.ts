export { type Problem, problemSchema, savedImageSchema, sha256Schema } from "./archive";
export {
  type BugRequest,
  type BugRequestInput,
  bugRequestSchema,
  type Component,
  componentSchema,
  isRelease,
  relativePath,
  repository,
  revision,
} from "./bug-request";
export { type Changes, changesIn, changesSchema, isSourcePath } from "./changes";
export { type RoundEnding, type RoundOutcome, roundOutcomeSchema, type TestFile, type VersionDraft } from "./draft";
export {
  GRADER_VERSION,
  type Grade,
  type GradedTest,
  type GradeState,
  gradedTestSchema,
  gradeStateSchema,
  NO_PATCH,
  type Outcome,
  outcomeSchema,
  type Repeat,
  type RequiredTests,
  repeatSchema,
} from "./grading";
export { fixKeys, instanceId } from "./instance-id";
export { cleanTitle, LONGEST_TITLE, parseIssue } from "./issue";
export {
  type CallOutcome,
  type Cap,
  callOutcomeSchema,
  capReached,
  costOf,
  dollars,
  estimateUsage,
  type Message,
  type ModelSettings,
  messageSchema,
  NO_MODEL,
  type Prices,
  type Spending,
} from "./model";
export { type Narrowing, narrowingKey, narrowingSchema } from "./narrowing";
export {
  EDIT_KIND_LABELS,
  type EditKind,
  editedCode,
  editKindSchema,
  labelOfText,
  listParts,
  PART_LABELS,
  type Part,
  partOf,
  partSchema,
  partsIn,
  type Texts,
  testName,
  testPathOf,
  textsSchema,
} from "./parts";
export { abridge, type Prompt, renderPrompt } from "./prompt";
export { SCRIPTED_MODEL_FILES, type ScriptedModelLanguage, scriptedModelLanguageSchema } from "./scripted-model";
export {
  describeLeftOut,
  NO_SUITE,
  portableSuite,
  type StoredSuite,
  type Suite,
  type SuiteEvidence,
  storedSuiteSchema,
  suiteSchema,
  suiteTests,
  wholeLists,
  withSuiteFiles,
} from "./suite";
export {
  type BuildRecord,
  buildRecordSchema,
  describeEnding,
  failureOf,
  mayRevise,
  NEEDS_A_CONTAINER,
  type RunRecord,
  runRecordSchema,
  type SandboxKind,
  type SandboxStatus,
  sandboxKindSchema,
  sandboxStatusSchema,
  statusOf,
  type TestFailure,
  type TestReport,
  type TestStatus,
  testStatusSchema,
} from "./test-results";
export { type Finding, findingSchema, RUNS_PER_SIDE, type TestGroup, type TestRow, testsIn } from "./verification";
export { problemStatement, type Source, type VersionContent, versionContentSchema, withRelatedTests } from "./version";
export { formatFlagsFor, RELEASE_COMMIT_IDENTITY, WORKSPACE_EXCLUDES } from "./workspace-commit";
