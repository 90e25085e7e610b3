// Writes an hour of so many events to a path, and prints what a reader must find in it.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { ArchiveHour } from "../../server/collect/rules/github/archive-hour";
import { makeEvent } from "./events";

export interface Generated {
  hour: ArchiveHour;
  unpackedBytes: number;
}

const BATCH_CHARACTERS = 500_000;
const [path = "", count] = process.argv.slice(2);
const events = Number(count);
const repositories = new Set<string>();
let closings = 0;

function* batches(): Generator<string> {
  let batch = "";
  for (let made = 1; made <= events; made++) {
    const { line, isClosing, wanted } = makeEvent();
    if (isClosing) closings++;
    if (wanted) repositories.add(wanted);
    batch += `${line}\n`;
    if (batch.length < BATCH_CHARACTERS && made < events) continue;
    yield batch;
    batch = "";
  }
}

const gzip = createGzip({ chunkSize: BATCH_CHARACTERS });
await pipeline(batches(), gzip, createWriteStream(path));
const hour = { events, closings, unreadable: 0, repositories: [...repositories] };
console.log(JSON.stringify({ hour, unpackedBytes: gzip.bytesWritten } satisfies Generated));
