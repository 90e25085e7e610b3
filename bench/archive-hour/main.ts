// An hour of 200,000 events takes at most twice as long as `gzip -dc` of it, in under 250 MB,
// and memory is flat at ten times that.
import { execFileSync } from "node:child_process";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { MEGABYTE, megabytes } from "../../server/engine/base/limits";
import { median, report, runBundled, timed } from "../measure";
import type { Generated } from "./generate";
import type { Reading } from "./read";

const EVENTS = 200_000;
const ROUNDS = 3;
const COPIES = 10;
const MOST_RATIO = 2;
const MOST_BYTES = 250 * MEGABYTE;
/** The peak depends on when garbage is collected, so flat allows this much growth. */
const MOST_GROWTH = 1.25;
const HOUR = "hour.json.gz";
const LONG_HOUR = "long-hour.json.gz";

// Linux counts a parent's memory in its child's peak, so this process leaves the heavy work to others.
const { hour, unpackedBytes } = runBundled<Generated>("generate", HOUR, String(EVENTS));
console.log(`  ${EVENTS} events: ${megabytes(statSync(HOUR).size)}, or ${megabytes(unpackedBytes)} unpacked`);

// In turns, so that other work on the machine slows both alike.
const rounds = Array.from({ length: ROUNDS }, () => ({
  gzip: timed(() => execFileSync("gzip", ["-dc", HOUR], { stdio: ["ignore", "ignore", "inherit"] })),
  reader: timed(() => runBundled<Reading>("read", HOUR)),
}));
const gzipSeconds = median(rounds.map(({ gzip }) => gzip.seconds));
const readerSeconds = median(rounds.map(({ reader }) => reader.seconds));
const ratio = readerSeconds / gzipSeconds;
const peakBytes = Math.max(...rounds.map(({ reader }) => reader.result.peakBytes));

for (let copy = 0; copy < COPIES; copy++) {
  await pipeline(createReadStream(HOUR), createWriteStream(LONG_HOUR, { flags: "a" }));
}
const long = runBundled<Reading>("read", LONG_HOUR);

report(
  rounds.every(({ reader }) => isDeepStrictEqual(reader.result.hour, hour)) &&
    isDeepStrictEqual(long.hour, { ...hour, events: EVENTS * COPIES, closings: hour.closings * COPIES }),
  `the answer: every event, and the ${hour.repositories.length} repositories that were planted`,
);
report(
  ratio <= MOST_RATIO,
  `time: ${readerSeconds.toFixed(2)} s to gzip's ${gzipSeconds.toFixed(2)} s, a ratio of ${ratio.toFixed(2)} (at most ${MOST_RATIO})`,
);
report(peakBytes < MOST_BYTES, `peak RSS at 1x: ${megabytes(peakBytes)} (under ${megabytes(MOST_BYTES)})`);
const flatBytes = Math.min(MOST_BYTES, peakBytes * MOST_GROWTH);
report(
  long.peakBytes < flatBytes,
  `peak RSS at ${COPIES}x: ${megabytes(long.peakBytes)} (under ${megabytes(flatBytes)})`,
);
