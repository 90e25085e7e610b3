import { assemble } from "../../server/engine/assemble/assemble";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import type { VersionContent } from "../../server/engine/task/version";
import type { Ports } from "../../server/platform/context";
import { datasetRow } from "../../server/release/rules/exports/dataset";

export const quietTask = { signal: new AbortController().signal, log() {}, step() {} };

/** What rules make of a fix, with no test run, and the row that it would be exported as after these changes. */
export async function assembled(ports: Ports, source: object, more: object = {}) {
  const request = bugRequestSchema.parse({ source, issue: "# A bug\n\nIt is wrong.", ...more });
  const { draft } = await assemble({ request, written: null }, ports, quietTask);
  const { content, workspace_blob } = draft;
  const rowWith = (changes: Partial<VersionContent> = {}, required = { failToPass: [], passToPass: [] }) =>
    datasetRow({
      content: { ...content, ...changes },
      version: "1",
      split: "test",
      goldPatch: ports.blobs.readText(content.gold_patch_blob),
      testPatch: ports.blobs.readText(content.test_patch_blob),
      required,
      readWorkspace: () => ports.blobs.read(workspace_blob),
    });
  return { content, workspace_blob, rowWith };
}
