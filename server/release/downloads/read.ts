import { groupBy, hashOf, parseInput } from "../../engine/base";
import { authorise, type Context, derived, isCurator, remembered } from "../../platform";
import type { Split } from "../../platform/rules";
import { idsFor } from "../releases/public-ids";
import { findRelease } from "../releases/read";
import { sealedInstances } from "../releases/sealed";
import { type DownloadRequest, downloadPath, downloadRequestSchema, extensionOf, fileNameOf } from "../rules/downloads";
import { type Bytes, type Checksum, type FolderEntry, measure } from "../rules/exports/bytes";
import { renderFile, renderFolder, type Selection } from "../rules/exports/render";
import type { DownloadFiltersView, DownloadView } from "../views/downloads";
import type { ReleaseSummary } from "../views/releases";
import { catalogueOf, requireRows, select } from "./select";

const measures = remembered<Checksum>(1000);

type Counts = Pick<DownloadView, "instances" | "withheld">;

function countsOf({ rows }: Selection): Counts {
  return { instances: rows.length, withheld: rows.filter((row) => row.withheld).length };
}

/** Rendering it once without keeping it gives the checksum, and finds any fault before a byte is sent. */
async function describe(context: Context, request: DownloadRequest, selection: Selection): Promise<DownloadView> {
  const rows = selection.rows.map(({ instance_id, withheld }) => [instance_id, withheld]);
  const { name, all_blob } = findRelease(context, request.name);
  const key = hashOf([name, all_blob, request.format, extensionOf(request), selection.columns, rows]);
  const sealed = new Set([...sealedInstances(context)].map(idsFor(context).shown));
  const ofSplit = (split: Split): DownloadView["splits"][Split] => {
    const ids = selection.rows.flatMap((row) => (row.split === split ? row.instance_id : []));
    return { instances: ids.length, sealed: ids.filter((id) => sealed.has(id)).length };
  };
  return {
    ...countsOf(selection),
    splits: { train: ofSplit("train"), test: ofSplit("test") },
    path: downloadPath(request),
    file_name: fileNameOf(request),
    ...(await measures(key, () => measure(renderFile(request, selection)()))),
  };
}

export async function describeDownload(context: Context, input: unknown): Promise<DownloadView> {
  authorise(context, "public");
  const request = parseInput(downloadRequestSchema, input);
  return describe(context, request, await select(context, request));
}

export async function openDownload(context: Context, input: unknown): Promise<DownloadView & { read: Bytes }> {
  authorise(context, "public");
  const request = parseInput(downloadRequestSchema, input);
  const selection = await select(context, request);
  requireRows(request, selection);
  return { ...(await describe(context, request, selection)), read: renderFile(request, selection) };
}

export type Exported = Counts & ({ file: AsyncIterable<Uint8Array> } | { folder: AsyncIterable<FolderEntry> });

/** For writing to disk, where a folder needn't be packed and the checksum is taken on the way. */
export async function exportRelease(context: Context, input: unknown, asFolder: boolean): Promise<Exported> {
  authorise(context, "public");
  const request = parseInput(downloadRequestSchema, input);
  const selection = await select(context, request);
  requireRows(request, selection);
  return asFolder && request.format !== "jsonl"
    ? { ...countsOf(selection), folder: renderFolder(request.format, selection) }
    : { ...countsOf(selection), file: renderFile(request, selection)() };
}

export async function listDownloadFilters(context: Context, name: string): Promise<DownloadFiltersView> {
  authorise(context, "public");
  const { rows } = await catalogueOf(context.blobs, findRelease(context, name).all_blob);
  const counted = (label: keyof DownloadFiltersView): DownloadFiltersView["repo"] =>
    [...groupBy(rows, (row) => row[label] ?? "")]
      .flatMap(([value, { length }]) => (value ? { value, instances: length } : []))
      .sort((a, b) => a.value.localeCompare(b.value, "en"));
  return {
    component: counted("component"),
    language: counted("language"),
    repo: counted("repo"),
    source_kind: counted("source_kind"),
  };
}

/** A later release can unseal some of it. A failure is not kept. */
const publicChecksums = derived({ build: () => remembered<string>(1000), builtFrom: ["release"] });

/** A sealed release's checksums, as those of the files that this caller gets. */
export async function withOwnChecksums<Summary extends ReleaseSummary>(
  context: Context,
  summary: Summary,
): Promise<Summary> {
  if (isCurator(context) || !findRelease(context, summary.name).sealed) return summary;
  const checksum = (split?: Split): Promise<string> =>
    publicChecksums(context)(
      JSON.stringify([summary.name, split]),
      async () => (await describeDownload(context, { name: summary.name, split })).sha256,
    );
  const test = { ...summary.splits.test, sha256: await checksum("test") };
  return { ...summary, sha256: await checksum(), splits: { ...summary.splits, test } };
}
