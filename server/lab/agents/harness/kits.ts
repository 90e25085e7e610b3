import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CouldNotRun, hashOf } from "../../../engine/base";
import { complaintIn, runProcess } from "../../../engine/host";
import { DEFAULT_TOOLCHAINS } from "../../../engine/languages";
import type { Kit } from "../../../engine/ports";
import type { Config } from "../../../platform";
import {
  AUTO_CODE_ROVER,
  builtInOf,
  type Definition,
  NO_INSTALLATION,
  PINNED_PACKAGE,
  packagesOf,
  runsInside,
} from "../../rules";

/** It only carries the relay into the container, so it takes the base image that the starter set has brought. */
const BRIDGE: Kit = { name: "bridge", toolchain: { ...DEFAULT_TOOLCHAINS.node, language: "node" }, packages: [] };

const ABOUT_A_PYTHON = `import sys, sysconfig
print("%d.%d" % sys.version_info[:2], sysconfig.get_path("purelib"), sys.platform, sep="\\n")`;

/** Its checkout and its packages are copied, and run by the same version of Python. */
async function installationKit({ autoCodeRover, hostEnv }: Config): Promise<Kit> {
  if (!autoCodeRover) throw new CouldNotRun("missing_tool", NO_INSTALLATION);
  const { folder, python } = autoCodeRover;
  if (!statSync(join(folder, "app", "main.py"), { throwIfNoEntry: false })) {
    throw new CouldNotRun("missing_tool", `${folder} is not a checkout of AutoCodeRover: it has no app/main.py.`);
  }
  const { exitCode, log } = await runProcess(python, ["-c", ABOUT_A_PYTHON], { env: hostEnv, timeoutSeconds: 30 });
  const [version = "", packages = "", system] = log.trim().split("\n").slice(-3);
  if (exitCode !== 0) throw new CouldNotRun("missing_tool", `${python} did not start: ${complaintIn(log)}`);
  if (system !== "linux") throw new CouldNotRun("unsupported", "AutoCodeRover's installation must be one for Linux.");
  const sources = readdirSync(join(folder, "app"), { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith(".py"),
  );
  const stamp = hashOf([
    readdirSync(packages),
    sources.map((path) => [path, statSync(join(folder, "app", path)).mtimeMs]),
  ]);
  const copies = { folders: { "checkout/app": join(folder, "app"), packages }, stamp };
  return { name: AUTO_CODE_ROVER, toolchain: { language: "python", version }, packages: [], copies };
}

function packagedKit(definition: Definition): Kit | null {
  const parsed = packagesOf(definition).map((each) => PINNED_PACKAGE.exec(each) ?? []);
  if (parsed.length === 0) return null;
  const isNpm = parsed[0]?.[1] === "npm";
  return {
    name: builtInOf(definition) ? definition.command : `own-${definition.name}`,
    toolchain: isNpm ? { language: "node", version: "22" } : { language: "python", version: "3.12" },
    packages: parsed.map(([, , name, version]) => `${name}${isNpm ? "@" : "=="}${version}`),
  };
}

export async function kitsFor(config: Config, definition: Definition): Promise<Record<string, Kit>> {
  if (!runsInside(definition)) return {};
  const agent = definition.command === AUTO_CODE_ROVER ? await installationKit(config) : packagedKit(definition);
  return { bridge: BRIDGE, ...(agent && { agent }) };
}
