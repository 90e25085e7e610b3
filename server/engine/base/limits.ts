export const MEGABYTE = 1024 * 1024;

/** Every size limit in one place; docs/settings.md states them. */
export const LIMITS = {
  /** From someone who has not signed in. */
  signedOutRequestBytes: MEGABYTE / 16,
  /** Uploads are read this many at a time. One sender may have so many more waiting, for so long. */
  uploadsAtOnce: 2,
  uploadsWaiting: 16,
  uploadWaitSeconds: 120,
  /** What one submitter may have waiting to be graded. */
  queuedPredictions: 20_000,
  queuedTries: 20,
  /** One upload of predictions and trajectories, as it is sent. */
  predictionsFileBytes: 64 * MEGABYTE,
  /** The predictions or the trajectories of one submission, unpacked. */
  submissionBytes: 256 * MEGABYTE,
  submissionRows: 100_000,
  trajectoryBytes: 32 * MEGABYTE,
  configurationBytes: MEGABYTE / 4,
  /** Localisation parses this many files of this size for a prediction, in this much time and memory. */
  localisedFiles: 100,
  parsedFileBytes: 4 * MEGABYTE,
  /** Of what a patch does to one such file. Its syntax tree takes a hundred times as much. */
  parsedChangeBytes: MEGABYTE / 4,
  parserSeconds: 30,
  parserMemoryBytes: 512 * MEGABYTE,
  /** In one JSON document or line. Parsed, a tiny value takes twenty times its text. */
  jsonValues: 2_000_000,
  jsonDepth: 200,
  modelReplyBytes: 32 * MEGABYTE,
  patchBytes: 16 * MEGABYTE,
  /** The files of a project that are read to fit one patch to it. */
  fittedBytes: 32 * MEGABYTE,
  /** Mining reads this many of a history's newest commits, and keeps a fix's patch for the judge up to this size. */
  minedCommits: 50_000,
  minedPatchBytes: MEGABYTE,
  issueBytes: 2 * MEGABYTE,
  testFileBytes: MEGABYTE,
  /** A statement, gold patch or Dockerfile that a curator edits. */
  editedTextBytes: 2 * MEGABYTE,
  /** The texts of one edit, and the files of an edited gold patch. */
  editedTexts: 200,
  wheelBytes: 256 * MEGABYTE,
  unpackedPackageBytes: 1024 * MEGABYTE,
  /** The archive of a workspace that has no URL, which its exported Dockerfile carries. It takes a layer each 80 KB. */
  carriedWorkspaceBytes: 4 * MEGABYTE,
  /** All such archives of one release. */
  carriedPerReleaseBytes: 128 * MEGABYTE,
  /** A blob or a call from a worker on another machine. */
  workerRequestBytes: 128 * MEGABYTE,
  runOutputBytes: 8 * MEGABYTE,
  runReportBytes: 32 * MEGABYTE,
  /** One event in a GH Archive hour. A longer line is skipped. */
  archiveLineBytes: 4 * MEGABYTE,
  labelSheetBytes: 16 * MEGABYTE,
  /** Rows in a label sheet, and also the reviews in them. */
  labelSheetRows: 50_000,
  labelSheetColumns: 200,
  /** Of one version. Agreement compares every two of them. */
  labelSheetReviewers: 100,
  /** One file of reported results, and also all of one upload. */
  resultsBytes: 64 * MEGABYTE,
  /** In one such file. */
  resultsRows: 1_000_000,
  /** In any one table, empty ones too. Each takes memory. */
  tableCells: 20_000_000,
  /** On one reported board: its systems, its instances, and its runs times its instances. */
  boardSystems: 500,
  boardInstances: 50_000,
  boardCells: 2_000_000,
  /** Of one entry on one board. */
  entryRuns: 32,
  skillBytes: MEGABYTE / 8,
  /** Instances times arms times repeats. Up to here, every paired test is exact. */
  experimentRuns: 5000,
  experimentArms: 15,
  /** They travel in one variable, whose length the system limits. */
  agentFlagsBytes: 30_000,
  importUploadBytes: 256 * MEGABYTE,
  /** One data file or archive. Node holds no string much longer. */
  importFileBytes: 500 * MEGABYTE,
  /** The files of one instance folder together. */
  importInstanceBytes: 64 * MEGABYTE,
  /** What one archive or Parquet file unpacks to. */
  importUnpackedBytes: 2048 * MEGABYTE,
  /** In one archive or upload. */
  importEntries: 100_000,
  /** Folders above an entry of an archive or upload. */
  importDepth: 64,
  /** In one data file. */
  importRecords: 1_000_000,
  /** Different values in the inject blocks of one instance folder. Each is looked for in all its files. */
  importInjectedValues: 200,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}
