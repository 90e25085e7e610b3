import type { Language } from "../languages/recipe";
import { cargo } from "./cargo";
import { go } from "./go";
import { jest } from "./jest";
import { maven } from "./maven";
import { mocha } from "./mocha";
import { nodeTest } from "./node-test";
import { pytest } from "./pytest";
import type { Runner } from "./runner";
import { vitest } from "./vitest";

export const RUNNERS: readonly Runner[] = [pytest, nodeTest, vitest, jest, mocha, maven, cargo, go];

export const runnersOf = (language: Language): Runner[] => RUNNERS.filter((runner) => runner.language === language);

export function runnerNamed(name: string): Runner {
  const runner = RUNNERS.find((each) => each.name === name);
  if (!runner) throw new Error(`No test runner is named ${name}.`);
  return runner;
}
