import type { RunnerName } from "../../domain/recipes/recipe";
import { nodeTest } from "./node-test";
import { pytest } from "./pytest";
import type { Runner } from "./runner";

export const RUNNERS: Record<RunnerName, Runner> = { "node:test": nodeTest, pytest };
