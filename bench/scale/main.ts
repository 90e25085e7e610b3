// At 100,000 candidates, 5,000 instances and 200 submissions, the pages' requests are at most twice as slow as at a
// hundredth of that, a crowd gets no error during grading, and the server stays under 500 MB, also while exporting.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { exportFormatSchema } from "../../server/release/rules/downloads";
import { report } from "../measure";
import { withServer } from "../support/server";
import { RELEASE } from "./corpus";
import { runCrowd } from "./crowd";
import { clientOf, headersOf, type Installation, keepQueued, seededFolder } from "./installation";
import { compareSizes } from "./ratios";

const MOST_MEGABYTES = 500;

/** The most that the web process has ever held, as Linux recorded it. */
function reportMemory(pid: number, when: string): void {
  const kilobytes = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  const megabytes = (Number(kilobytes) * 1024) / 1e6;
  report(megabytes < MOST_MEGABYTES, `Peak memory ${when}: ${megabytes.toFixed(0)} MB (under ${MOST_MEGABYTES})`);
}

async function exportAll(site: Installation): Promise<void> {
  const [session] = site.seeded.curators;
  for (const format of exportFormatSchema.options) {
    const start = performance.now();
    const address = `${site.url}/api/v1/releases/${RELEASE}/export?format=${format}`;
    const response = await fetch(address, { headers: headersOf(site.url, session) });
    const digest = createHash("sha256");
    await response.body?.pipeTo(new WritableStream({ write: (chunk) => void digest.update(chunk) }));
    const seconds = (performance.now() - start) / 1000;
    const { sha256, bytes, instances } = await clientOf(site, session).releases.describeExport({
      name: RELEASE,
      format,
    });
    report(
      digest.digest("hex") === sha256 && instances === site.seeded.released,
      `The ${format} export is whole: ${instances} instances, ${(bytes / 1e6).toFixed(0)} MB in ${seconds.toFixed(0)} s`,
    );
  }
}

/** Their answers hold a whole release or board, so they grow with it and have no threshold. They count for memory. */
async function timeWholeAnswers(site: Installation): Promise<void> {
  const api = clientOf(site, site.seeded.curators[0]);
  const requests: Record<string, () => Promise<unknown>> = {
    leaderboard: () => api.boards.get({ name: RELEASE }),
    release: () => api.releases.get({ name: RELEASE }),
    "draft release": () => api.releases.draft(),
    submission: () => api.submissions.get({ id: 3 }),
    pipeline: () => api.rounds.pipeline(),
  };
  for (const [name, request] of Object.entries(requests)) {
    const start = performance.now();
    await request();
    console.log(`       The whole ${name}: ${(performance.now() - start).toFixed(0)} ms`);
  }
}

const [small, large] = [seededFolder("small"), seededFolder("large")];
for (const { data } of [small, large]) keepQueued(data);
await withServer(large.data, async ({ url, pid }) => {
  const site = { url, seeded: large.seeded };
  await withServer(small.data, (other) => compareSizes({ url: other.url, seeded: small.seeded }, site));
  reportMemory(pid, "after those");
  await timeWholeAnswers(site);
  reportMemory(pid, "after whole answers");
  await exportAll(site);
  reportMemory(pid, "after exporting");
  await runCrowd(site);
  reportMemory(pid, "after the crowd");
});
