import { sha256 } from "../../base";
import type { UnusableFile } from "../../task/suite";
import { type Project, testsOfChange } from "./related-tests";
import type { Search } from "./suite-search";

// A whole hash would be taken for the name of a blob.
const hashOfText = async (project: Project, file: string): Promise<string> =>
  sha256((await project.read(file)) ?? "").slice(0, 16);

/** A file that is unusable only before the fix shows the bug, and says nothing of other commits. */
export function toRemember({ unusable_files }: Search, instance_id: string, project: Project): Promise<UnusableFile[]> {
  return Promise.all(
    unusable_files.map(async ({ side, ...found }) =>
      side === "after" ? { ...found, seen: { instance_id, text_hash: await hashOfText(project, found.file) } } : found,
    ),
  );
}

/**
 * Those of a suite's files that need not be tried again. One that has been edited since, or that tests the changed code,
 * is worth its time. What is recalled is not passed on, so no file stays out for ever on the word of one run.
 */
export async function stillUnusable(
  known: readonly UnusableFile[],
  files: readonly string[],
  project: Project,
  changed: readonly string[],
): Promise<UnusableFile[]> {
  const recalled = new Map<string, UnusableFile>();
  for (const { file, reason, log_blob, seen } of known) {
    if (recalled.has(file) || !files.includes(file) || seen?.text_hash !== (await hashOfText(project, file))) continue;
    recalled.set(file, { file, log_blob, reason: `Not tried, as it was unusable for ${seen.instance_id}. ${reason}` });
  }
  for (const file of await testsOfChange(project, [...recalled.keys()], changed)) recalled.delete(file);
  return [...recalled.values()];
}
