import { groupBy, hashOf, listSome, MEGABYTE, parseInput, Refusal } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";
import { authorise, type Context, derived, isCurator, remembered } from "../../platform";
import { type Column, columnsOf, LATER_COLUMNS, type Row, type Split } from "../../platform/rules";
import { findRelease } from "../releases/read";
import { idsFor, sealedInstances, withheldFrom } from "../releases/sealed";
import { type Bench, DEFAULT_BENCH } from "../rules/bench";
import {
  type DownloadRequest,
  downloadPath,
  downloadRequestSchema,
  extensionOf,
  fileNameOf,
  isFiltered,
  type Labels,
  matching,
} from "../rules/downloads";
import { AGENT_SAFE_COLUMNS, agentSafe, sealedRow } from "../rules/exports/agent-safe";
import { type Bytes, type Checksum, type FolderEntry, measure } from "../rules/exports/bytes";
import { jsonLine } from "../rules/exports/jsonl";
import { renderFile, renderFolder, type Selection } from "../rules/exports/render";
import type { DownloadFiltersView, DownloadView, ReleaseSummary } from "../views/releases";

/** A row's labels, and where its line lies in the release's JSONL. */
export interface Listed extends Labels {
  source_licence: string | null;
  fairness?: string | null;
  start: number;
  end: number;
}

interface Catalogue {
  columns: Column[];
  rows: Listed[];
}

const NEWLINE = 0x0a;
const catalogues = remembered<Catalogue>(8);

const parseRow = (line: Uint8Array): Row => JSON.parse(new TextDecoder().decode(line));

async function* linesOf(blobs: BlobStore, blob: string): AsyncGenerator<Buffer> {
  const size = blobs.sizeOf(blob);
  const pieces: Uint8Array[] = [];
  for (let start = 0; start < size; start += MEGABYTE) {
    let rest = await blobs.readRange(blob, start, Math.min(size, start + MEGABYTE));
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      yield Buffer.concat([...pieces.splice(0), rest.subarray(0, end + 1)]);
      rest = rest.subarray(end + 1);
    }
    pieces.push(rest);
  }
}

/** One pass over a release, after which any of its rows can be read alone. */
export function catalogueOf(blobs: BlobStore, blob: string): Promise<Catalogue> {
  return catalogues(blob, async () => {
    const catalogue: Catalogue = { columns: [], rows: [] };
    let start = 0;
    for await (const line of linesOf(blobs, blob)) {
      const row = parseRow(line);
      const { instance_id, split, component, language, repo, source_kind, created_at, source_licence } = row as Listed;
      const labels = { instance_id, split, component, language, repo, source_kind, created_at, source_licence };
      if (start === 0) catalogue.columns = columnsOf(row);
      catalogue.rows.push({ ...labels, fairness: row.fairness, start, end: start + line.length });
      start += line.length;
    }
    return catalogue;
  });
}

/** A row is `sealed` to this caller, and `withheld` also where they asked for it agent-safe. */
export type Chosen = Listed & { sealed: boolean; withheld: boolean };

function requireKnown(name: string, what: string, wanted: readonly string[] | undefined, known: string[]): void {
  const present = new Set(known.map((each) => each.toLowerCase()));
  const unknown = wanted?.filter((each) => !present.has(each.toLowerCase())) ?? [];
  if (unknown.length > 0) throw new Refusal("not_found", `Release ${name} has no ${what} ${listSome(unknown)}.`);
}

/** A release as one caller may have it. It is plain data, so that a job can take it along. */
export interface Offered {
  name: string;
  all_blob: string;
  created_at: string;
  bench: Bench;
  /** The public ids of the instances whose answers are withheld, by their own. */
  aliases: Record<string, string>;
}

export function offeredTo(context: Context, release: string): Offered {
  const { name, all_blob, created_at, bench } = findRelease(context, release);
  const { shown } = idsFor(context);
  const aliases = Object.fromEntries([...withheldFrom(context)].map((id) => [id, shown(id)]));
  return { name, all_blob, created_at, bench: bench ?? DEFAULT_BENCH, aliases };
}

/** The rows that a request asks for, as this caller may have them. Every format and checksum reads them from here. */
export async function select(context: Context, request: DownloadRequest): Promise<Selection<Chosen>> {
  return selectFrom(context.blobs, offeredTo(context, request.name), request);
}

export async function selectFrom(
  blobs: BlobStore,
  release: Offered,
  request: DownloadRequest,
): Promise<Selection<Chosen>> {
  const { name, all_blob, bench } = release;
  const { columns, rows: listed } = await catalogueOf(blobs, all_blob);
  const aliases = new Map(Object.entries(release.aliases));
  const all = listed.map((row): Chosen => {
    const sealed = aliases.has(row.instance_id);
    const created_at = sealed ? release.created_at : row.created_at;
    const instance_id = aliases.get(row.instance_id) ?? row.instance_id;
    return { ...row, instance_id, created_at, sealed, withheld: request.agent_safe || sealed };
  });
  const values = (label: "instance_id" | "repo"): string[] => all.map((row) => row[label]);
  requireKnown(name, "instance", request.ids, values("instance_id"));
  requireKnown(name, "repository", request.repo, values("repo"));

  // All that is told of a sealed fix's date is that it came by its release's, so it is never after a given day.
  const rows = all.filter(matching(request)).filter(({ sealed }) => !(sealed && request.since));
  const isAllSafe = request.agent_safe || (rows.length > 0 && rows.every((row) => row.withheld));
  const frozenLine = ({ start, end }: Chosen): Promise<Uint8Array> => blobs.readRange(all_blob, start, end);
  const read: Selection<Chosen>["read"] = async (row) => {
    const whole = parseRow(await frozenLine(row));
    if (row.sealed) return sealedRow(whole, row.instance_id, release);
    return row.withheld ? agentSafe(whole, name) : whole;
  };
  // A release keeps its bytes, so it gains no column that came after it.
  const safeColumns = AGENT_SAFE_COLUMNS.filter((each) => columns.includes(each) || !LATER_COLUMNS.includes(each));
  return {
    bench,
    release: name,
    total: all.length,
    columns: isAllSafe ? safeColumns : columns,
    rows,
    read,
    line: async (row) => (row.withheld ? Buffer.from(jsonLine(await read(row))) : frozenLine(row)),
  };
}

/** An empty split is an empty file, but a filter that leaves nothing is a mistake. */
function requireRows(request: DownloadRequest, { rows }: Selection<Chosen>): void {
  if (rows.length === 0 && isFiltered(request)) {
    throw new Refusal("not_found", `No instance of release ${request.name} matches all of these filters.`);
  }
}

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
    bench: selection.bench.name,
    file_name: fileNameOf(selection.bench.name, request),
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
