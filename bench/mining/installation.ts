import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../e2e/support/cli";
import { letRest } from "../../e2e/support/environments";
import type { Housekeeping } from "../../server/engine/ports";
import { createPorts } from "../../server/main/wiring";
import { type Config, loadConfig } from "../../server/platform/config";
import { PACKAGE_ROOT } from "../support/data";

// The engine is the user's own. GitHub and a model would only add their waits.
const env = { ...process.env, GITHUB_API_URL: "http://127.0.0.1:1", BUGSMITH_LLM_BASE_URL: "", BUGSMITH_LLM_MODEL: "" };

/** A data folder, and the command of the package in `root`. */
export class Installation {
  readonly data = temporaryFolder();
  readonly config: Config = loadConfig({ packageRoot: PACKAGE_ROOT, data: this.data, env });
  private readonly housekeeping: Housekeeping = createPorts(this.config).housekeeping;

  constructor(
    private readonly root = PACKAGE_ROOT,
    private readonly settings: Record<string, string | undefined> = {},
  ) {}

  run<Output>(...args: string[]): Output {
    const command = [join(this.root, "bin", "bugsmith.js"), ...args, "--data", this.data, "--json"];
    const options = { env: { ...env, ...this.settings }, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    const { stdout, stderr } = spawnSync(process.execPath, command, options);
    if (stdout === "") throw new Error(stderr);
    return JSON.parse(stdout);
  }

  /** Its images and caches, and the rest of its data folder. */
  async bytes(): Promise<number> {
    const { keptBytes } = await this.housekeeping.collectImages(Number.POSITIVE_INFINITY);
    const kilobytes = (path: string): number =>
      existsSync(path) ? Number.parseInt(execFileSync("du", ["-sk", path], { encoding: "utf8" }), 10) : 0;
    return keptBytes + 1024 * (kilobytes(this.data) - kilobytes(join(this.data, "environments")));
  }

  /** So that the next contender finds no layer to reuse. */
  async removeImages(): Promise<void> {
    letRest(this.data);
    await this.housekeeping.collectImages(0);
  }
}
