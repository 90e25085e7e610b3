import { MEGABYTE } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";
import { remembered } from "../../platform";
import { type Column, columnsOf, type Row } from "../../platform/rules";
import type { Labels } from "../rules/downloads";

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
