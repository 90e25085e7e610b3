// A 100 MB log opens no more than twice as slowly as a 100 kB one. The server keeps nothing of a log between
// requests and each browser is new, so every opening is a first one.
import { MEGABYTE, megabytes } from "../../server/engine/base/limits";
import { median, report } from "../measure";
import { newDataFolder, verifyInstance } from "../support/data";
import { type Site, timeKey, withSite } from "../support/site";
import { FAILURE, OPENING, storeLog, verificationWith } from "./logs";

const ROUNDS = 7;
const MOST_RATIO = 2;
/** A server that held the log would grow by all of it. */
const MOST_GROWTH = 50 * MEGABYTE;
/** Of a whole scan's time, the most that another request may wait. */
const MOST_WAIT_SHARE = 0.2;
const TABS = { runs: "4", build: "7" };

const data = newDataFolder();
const instance = verifyInstance(data, "logs");

async function logOf(bytes: number, separator?: string): Promise<{ blob: string; lines: number; path: string }> {
  const log = await storeLog(data, bytes, separator);
  return { ...log, path: `/review/${instance}?verification=${verificationWith(data, log.blob)}&tab=issue` };
}
const small = await logOf(100 * 1024);
const big = await logOf(100 * MEGABYTE);
const oneLine = await logOf(100 * MEGABYTE, " ");

/** From the key that chooses the log's tab. */
function timeUntil({ visit }: Site, path: string, tab: keyof typeof TABS, text: string): Promise<number> {
  return visit(path, async (page) => {
    await page.getByRole("article").waitFor();
    await page.waitForTimeout(500);
    return timeKey(page, TABS[tab], ".line", text);
  });
}

async function compareOpenings(site: Site, name: string, path: string, tab: keyof typeof TABS): Promise<void> {
  const times: [number[], number[]] = [[], []];
  // In turns, so that other work on the machine slows both alike.
  for (let round = 0; round < ROUNDS; round++) {
    times[0].push(await timeUntil(site, small.path, tab, "ms)"));
    times[1].push(await timeUntil(site, path, tab, "ms)"));
  }
  const [smallMs, bigMs] = [median(times[0]), median(times[1])];
  const ratio = bigMs / smallMs;
  report(
    ratio <= MOST_RATIO,
    `${name}: ${bigMs.toFixed(0)} ms to 100 kB's ${smallMs.toFixed(0)} ms, a ratio of ${ratio.toFixed(2)} (at most ${MOST_RATIO})`,
  );
}

async function measureServer({ url, serverBytes }: Site): Promise<void> {
  const get = async (path: string) => (await fetch(`${url}/api/${path}`)).json();
  const search = (blob: string) => get(`v1/logs/${blob}/search?text=${encodeURIComponent(FAILURE)}`);
  const [before, start] = [serverBytes(), performance.now()];
  let [peak, longestWait, isScanning] = [before, 0, true];
  const scan = search(big.blob).finally(() => {
    isScanning = false;
  });
  while (isScanning) {
    const asked = performance.now();
    await get("health");
    longestWait = Math.max(longestWait, performance.now() - asked);
    peak = Math.max(peak, serverBytes());
  }
  const scanMs = performance.now() - start;
  const { total, first } = await scan;
  report(total === 1 && first.line === big.lines, `the answer: the one match, on line ${big.lines}`);
  report(
    peak - before < MOST_GROWTH,
    `the server grew by ${megabytes(peak - before)} in a search (under ${megabytes(MOST_GROWTH)})`,
  );
  report(
    longestWait < scanMs * MOST_WAIT_SHARE,
    `another request waited at most ${longestWait.toFixed(0)} ms of that search's ${scanMs.toFixed(0)} ms (under a fifth)`,
  );
}

await withSite(data, async (site) => {
  // The server loads its pages when they are first asked for.
  await timeUntil(site, small.path, "build", OPENING);
  await measureServer(site);
  await compareOpenings(site, "100 MB", big.path, "build");
  await compareOpenings(site, "100 MB on one line", oneLine.path, "build");
  await compareOpenings(site, "100 MB with a failure to mark", big.path, "runs");

  const markMs = await timeUntil(site, big.path, "runs", FAILURE);
  const linkMs = await timeUntil(site, `${big.path}&at=${big.blob}:${big.lines}`, "build", FAILURE);
  console.log(
    `       its last line is reached in ${markMs.toFixed(0)} ms as the marked failure, ${linkMs.toFixed(0)} ms by a link`,
  );
});
