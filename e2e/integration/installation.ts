import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { KEPT_IMAGES } from "../../server/engine/sandbox/engine";
import { folderId } from "../../server/engine/sandbox/usage";
import { createPorts, openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { bugsmith, NO_ENGINE, PACKAGE_ROOT, startBugsmith, temporaryFolder, type Variables } from "../support/cli";
import { askEngine, ENGINE } from "../support/engine";
import { undeclaredBlobs } from "../support/references";
import { temporaryFile } from "../support/repositories";

export const LOCAL = { BUGSMITH_SANDBOX: "local" };

const dataFolders = new Set<string>();
const cleanUps: (() => unknown)[] = [];

/** Runs after each file. */
export async function closeInstallations() {
  const folders = [...dataFolders];
  dataFolders.clear();
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  // Whatever a test has had stored shows whether `check` knows every way to refer to a blob.
  for (const data of folders) {
    expect(await undeclaredBlobs(data), "services/storage/references.ts must find these blobs").toEqual([]);
  }
}

/** Waits for something that another process will do. The limit is only there to end a failing test. */
export const eventually = <Value>(check: () => Value) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

/** A process that has ended but that nobody has reaped yet counts as ended. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

function removeImagesBuiltFor(data: string) {
  const logs = join(data, "environments");
  for (const name of existsSync(logs) ? readdirSync(logs) : []) {
    const key = new RegExp(`^${ENGINE}-(\\w+)\\.log$`).exec(name)?.[1];
    if (key) askEngine("rmi", `${KEPT_IMAGES}:${key}`, `${KEPT_IMAGES}:${key}-${folderId({ dataDir: data })}`);
  }
}

type Bug = { path: string; fix: string; issueFile: string };

export const reproduceArguments = (bug: Bug) => [
  ...["reproduce", "--repo", bug.path],
  ...["--fix", bug.fix, "--issue", bug.issueFile],
];

export function predictionsFile(patches: Record<string, string | null>) {
  const lines = Object.entries(patches).map(([instance_id, model_patch]) => ({ instance_id, model_patch }));
  return temporaryFile("predictions.jsonl", lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** A data folder and some settings, driven through the built CLI or opened in this process. */
export class Installation {
  constructor(
    readonly env: Variables = LOCAL,
    readonly data = temporaryFolder(),
  ) {
    dataFolders.add(data);
    cleanUps.push(() => removeImagesBuiltFor(data));
  }

  /** The same data under other settings. */
  with(env: Variables) {
    return new Installation(env, this.data);
  }

  /** Runs a command with --json, which must print one JSON document however it ends. */
  async run(...args: string[]) {
    const result = await bugsmith([...args, "--json"], this);
    expect(result.json, `${result.stdout}\n${result.stderr}`).toBeDefined();
    return result;
  }

  start(...args: string[]) {
    const started = startBugsmith([...args, "--json"], this);
    cleanUps.push(() => started.child.kill() && started.ended);
    return started;
  }

  reproduce(bug: Bug, ...args: string[]) {
    return this.run(...reproduceArguments(bug), ...args);
  }

  async verifyAndApprove(bug: Bug, ...args: string[]) {
    const { json } = await this.reproduce(bug, ...args);
    const approval = await this.run("review", json.instance_id, "approve", "--reported-failure", "yes");
    expect(approval.json).toMatchObject({ state: "approved" });
  }

  async exported(release: string, ...args: string[]) {
    const path = join(temporaryFolder(), "release.jsonl");
    const { status } = await this.run("export", release, "--format", "jsonl", "--out", path, ...args);
    expect(status).toBe(0);
    const text = readFileSync(path, "utf8");
    const lines = text.split("\n").filter(Boolean);
    return { text, rows: lines.map((line) => JSON.parse(line)) };
  }

  open() {
    const env = { ...process.env, ...NO_ENGINE, ...this.env };
    const config = loadConfig({ packageRoot: PACKAGE_ROOT, data: this.data, env });
    const context = openContext(config);
    cleanUps.push(() => context.db.$client.close());
    return { context, ports: createPorts(config) };
  }
}

/** For tests of what runs in a local environment. Each is built once in a run, by the first file to need it. */
export function sharingEnvironments() {
  const installation = new Installation();
  symlinkSync(process.env.TEST_ENVIRONMENTS as string, join(installation.data, "environments"));
  return installation;
}
