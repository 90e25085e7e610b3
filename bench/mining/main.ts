// On 20 neighbouring fixes of each repository in BENCH_REPOSITORIES, `mine --reproduce` goes at four times the rate
// of version 0.1.0, takes at most 1.3 times as long as a plain script, and adds at most 50 MB for each fix.

import { delimiter, resolve } from "node:path";
import { MEGABYTE } from "../../server/engine/base";
import { report } from "../measure";
import { mineNeighbours } from "./ours";
import { timePlainScript } from "./plain-script";
import { timeReleased } from "./released";

const FIXES = 20;
const LEAST_TIMES_RELEASED = 4;
const MOST_TIMES_PLAIN = 1.3;
const MOST_MB_A_FIX = 50;

const repositories = (process.env.BENCH_REPOSITORIES ?? "").split(delimiter).filter(Boolean);
if (repositories.length === 0) console.log("  Skipped. Name one or more clones in BENCH_REPOSITORIES.");

for (const given of repositories) {
  const repository = resolve(process.env.INIT_CWD ?? "", given);
  const ours = await mineNeighbours(repository, FIXES, async (mined) => ({
    ...mined,
    plain: await timePlainScript(repository, mined),
  }));
  const { seconds, fixes, verified, plain } = ours;
  const each = seconds / fixes.length;
  console.log(`  ${given}: ${verified} of ${fixes.length} verified, in ${each.toFixed(1)} s each`);
  report(
    seconds / plain.seconds <= MOST_TIMES_PLAIN,
    `${(seconds / plain.seconds).toFixed(2)} times the plain script's ${(plain.seconds / fixes.length).toFixed(1)} s, for ${plain.runs} runs of which ${plain.passed} passed (at most ${MOST_TIMES_PLAIN})`,
  );
  const megabytes = ours.laterBytes / MEGABYTE / (fixes.length - 1);
  report(
    megabytes <= MOST_MB_A_FIX,
    `${megabytes.toFixed(1)} MB for each fix after the first (at most ${MOST_MB_A_FIX})`,
  );

  // Once it has taken this long without finishing, it can't be within the threshold.
  const released = await timeReleased(repository, fixes, LEAST_TIMES_RELEASED * seconds);
  const theirs = released.seconds / released.tried;
  report(
    theirs / each >= LEAST_TIMES_RELEASED,
    `${(theirs / each).toFixed(1)} times the rate of 0.1.0, which verified ${released.verified} of the first ${released.tried} in ${theirs.toFixed(0)} s each (at least ${LEAST_TIMES_RELEASED})`,
  );
}
