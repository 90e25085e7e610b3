export const MEGABYTE = 1024 * 1024;

/** Every size limit in one place; docs/settings.md states them. */
export const LIMITS = {
  predictionsFileBytes: 64 * MEGABYTE,
  /** In one JSON document or line. Parsed, a tiny value takes twenty times its text. */
  jsonValues: 2_000_000,
  jsonDepth: 200,
  patchBytes: 16 * MEGABYTE,
  issueBytes: 2 * MEGABYTE,
  testFileBytes: MEGABYTE,
  unpackedPackageBytes: 1024 * MEGABYTE,
  runOutputBytes: 8 * MEGABYTE,
  runReportBytes: 32 * MEGABYTE,
  /** One event in a GH Archive hour. A longer line is skipped. */
  archiveLineBytes: 4 * MEGABYTE,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}
