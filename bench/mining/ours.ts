import { temporaryFolder } from "../../e2e/support/cli";
import { git } from "../../e2e/support/repositories";
import { openContext } from "../../server/main/wiring";
import type { Context } from "../../server/platform";
import { listCandidates } from "../../server/reproduce";
import { timed } from "../measure";
import { Installation } from "./installation";

export interface Fix {
  id: string;
  fix: string;
  title: string;
}

export interface Mined {
  installation: Installation;
  context: Context;
  /** The oldest first. */
  fixes: Fix[];
  verified: number;
  seconds: number;
  /** What the fixes after the first added to the disk. */
  laterBytes: number;
}

/** The newest fixes that have tests, and how many of all the newest it takes to reach them. */
function neighbours(repository: string, count: number): { fixes: Fix[]; limit: number } {
  const survey = new Installation();
  const { candidates } = survey.run<{ candidates: Fix[] }>("mine", repository, "--limit", String(4 * count));
  const withTests = listCandidates(openContext(survey.config)).filter(({ changes }) => changes === "source_and_tests");
  const fixes = candidates.filter(({ id }) => withTests.some((each) => each.id === id)).slice(0, count);
  if (fixes.length < count) throw new Error(`${repository} has only ${fixes.length} recent fixes with tests.`);
  return { fixes: fixes.toReversed(), limit: candidates.indexOf(fixes.at(-1) as Fix) + 1 };
}

/** Mines the oldest fix alone, so that its disk can be told apart, and then the rest. Both count for the time. */
export async function mineNeighbours<Result>(
  repository: string,
  count: number,
  use: (mined: Mined) => Promise<Result>,
): Promise<Result> {
  const clone = temporaryFolder();
  git(clone, "clone", "--quiet", "--bare", "--shared", repository, ".");
  const { fixes, limit } = neighbours(clone, count);
  const installation = new Installation();
  function mineUpTo(commit: string, newest: number): { seconds: number; result: { results: { state: string }[] } } {
    git(clone, "update-ref", "HEAD", commit);
    return timed(() => installation.run("mine", clone, "--limit", String(newest), "--reproduce"));
  }
  const head = git(clone, "rev-parse", "HEAD").trim();
  try {
    const first = mineUpTo((fixes[0] as Fix).fix, 1);
    const firstBytes = await installation.bytes();
    const rest = mineUpTo(head, limit);
    return await use({
      installation,
      context: openContext(installation.config),
      fixes,
      verified: rest.result.results.filter(({ state }) => state === "verified").length,
      seconds: first.seconds + rest.seconds,
      laterBytes: (await installation.bytes()) - firstBytes,
    });
  } finally {
    await installation.removeImages();
  }
}
