import { listSome, MEGABYTE, Refusal } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";
import { type Context, remembered } from "../../platform";
import { type Column, columnsOf, LATER_COLUMNS, type Row } from "../../platform/rules";
import { idsFor } from "../releases/public-ids";
import { findRelease } from "../releases/read";
import { withheldFrom } from "../releases/sealed";
import { type DownloadRequest, isFiltered, type Labels, matching } from "../rules/downloads";
import { AGENT_SAFE_COLUMNS, agentSafe } from "../rules/exports/agent-safe";
import { jsonLine } from "../rules/exports/jsonl";
import type { Selection } from "../rules/exports/render";
import { sealedRow } from "../rules/exports/sealed-row";

/** A row's labels, and where its line lies in the release's JSONL. */
export interface Listed extends Labels {
  source_licence: string | null;
  start: number;
  end: number;
}

export interface Catalogue {
  columns: Column[];
  rows: Listed[];
}

const NEWLINE = 0x0a;
const catalogues = remembered<Catalogue>(8);

export const parseRow = (line: Uint8Array): Row => JSON.parse(new TextDecoder().decode(line));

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
      catalogue.rows.push({ ...labels, start, end: start + line.length });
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

/** The rows that a request asks for, as this caller may have them. Every format and checksum reads them from here. */
export async function select(context: Context, request: DownloadRequest): Promise<Selection<Chosen>> {
  const release = findRelease(context, request.name);
  const { name, all_blob } = release;
  const { blobs } = context;
  const { columns, rows: listed } = await catalogueOf(blobs, all_blob);
  const withheld = withheldFrom(context);
  const { on } = idsFor(context);
  const all = listed.map((row): Chosen => {
    const sealed = withheld.has(row.instance_id);
    const created_at = sealed ? release.created_at : row.created_at;
    return { ...on(row), created_at, sealed, withheld: request.agent_safe || sealed };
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
    release: name,
    total: all.length,
    columns: isAllSafe ? safeColumns : columns,
    rows,
    read,
    line: async (row) => (row.withheld ? Buffer.from(jsonLine(await read(row))) : frozenLine(row)),
  };
}

/** An empty split is an empty file, but a filter that leaves nothing is a mistake. */
export function requireRows(request: DownloadRequest, { rows }: Selection<Chosen>): void {
  if (rows.length === 0 && isFiltered(request)) {
    throw new Refusal("not_found", `No instance of release ${request.name} matches all of these filters.`);
  }
}
