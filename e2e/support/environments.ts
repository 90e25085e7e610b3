import { randomUUID } from "node:crypto";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import type { EnvironmentSpec } from "../../server/engine/ports/sandbox";
import type { Task } from "../../server/engine/ports/task";

export const taskWith = (overrides: Partial<Task> = {}): Task =>
  ({ signal: new AbortController().signal, log() {}, step() {}, ...overrides }) as Task;

const EMPTY_ARCHIVE = Buffer.from("H4sIAAAAAAAAA+3BAQ0AAADCoPdPbQ43oAAAAAAAAAAAAIA3A5reHScAKAAA", "base64");

/** An environment with no code that runs these commands. No other test has one like it, unless given its `baseCommit`. */
export function specOf(commands: string[], baseCommit: string = randomUUID()): EnvironmentSpec {
  const steps = commands.map((run) => ({ why: "A step.", run }));
  return {
    recipe: { toolchain: DEFAULT_TOOLCHAINS.node, steps } as EnvironmentSpec["recipe"],
    dockerfile: `ARG BASE_IMAGE\nFROM $BASE_IMAGE\n${commands.map((run) => `RUN mkdir -p /testbed && ${run}\n`).join("")}`,
    baseCommit,
    repo: "local/steps",
    fixedAt: "2024-03-01T12:00:00.000Z",
    fetchWorkspace: (path) => writeFile(path, EMPTY_ARCHIVE),
  };
}

/** As if an hour had passed since each of a data folder's environments was used. */
export function letRest(data: string): void {
  const folder = join(data, "housekeeping");
  for (const path of readdirSync(folder)
    .filter((name) => name.endsWith(".used"))
    .map((name) => join(folder, name))) {
    const then = new Date(statSync(path).mtimeMs - 3_600_000);
    utimesSync(path, then, then);
  }
}
