import type { RunnerName } from "../../domain/recipes/recipe";
import { jest } from "./jest";
import { mocha } from "./mocha";
import { nodeTest } from "./node-test";
import { pytest } from "./pytest";
import type { Runner } from "./runner";
import { vitest } from "./vitest";

export const RUNNERS: Record<RunnerName, Runner> = { "node:test": nodeTest, vitest, jest, mocha, pytest };
