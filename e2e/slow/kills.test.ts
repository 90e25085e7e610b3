import { expect, test } from "vitest";
import { groupBy } from "../../server/engine/base/collections";
import { runKills, SCENES } from "../support/kills/run";

const HOUR_MS = 3_600_000;

test("200 kills during import, review, grading and release lose nothing", { timeout: HOUR_MS }, async () => {
  const seed = Number(process.env.TEST_SEED ?? 20_260_302);
  // Two data folders side by side, since much of the time goes to waiting for a process to start.
  const kills = (await Promise.all([seed, seed + 1].map((each) => runKills(each, 100, SCENES)))).flat();
  const places = [...groupBy(kills, ({ where }) => where)].map(([where, some]) => `${some.length} ${where}`);
  console.log(`${kills.length} kills: ${places.join(", ")}`);
  expect(places).toHaveLength(4);
});
