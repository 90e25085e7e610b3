import type { RunnerName } from "../languages/recipe";
import { cargo } from "./cargo";
import { go } from "./go";
import { jest } from "./jest";
import { maven } from "./maven";
import { mocha } from "./mocha";
import { nodeTest } from "./node-test";
import { pytest } from "./pytest";
import type { Runner } from "./runner";
import { vitest } from "./vitest";

export const RUNNERS: Record<RunnerName, Runner> = {
  "node:test": nodeTest,
  vitest,
  jest,
  mocha,
  pytest,
  maven,
  cargo,
  go,
};
