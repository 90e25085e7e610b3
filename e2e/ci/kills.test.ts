import { expect, test } from "vitest";
import { runKills, type Scene } from "../support/kills/run";

test("a command, the server and a worker that are killed lose nothing and record nothing twice", async () => {
  // The server goes first, while its worker is still starting.
  const scenes: Scene[] = ["server review", "command import", "command release", "worker grading"];
  const kills = await runKills(20_260_301, scenes.length, scenes);
  expect(kills.map(({ scene }) => scene)).toEqual(scenes);
});
