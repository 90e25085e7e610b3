import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "./cli";

const run = promisify(execFile);

/** uv installs no bytecode, so a peer that may not write any compiles thousands of files each time it starts. */
export const PEER_ENV = { ...process.env, PYTHONDONTWRITEBYTECODE: undefined };

const made = new Map<string, Promise<string>>();
const home = resolve(process.env.TEST_PEERS || join(PACKAGE_ROOT, "node_modules", ".cache", "peers"));

/** A folder that `fill` makes once. It is kept for later runs, and appears only when whole. */
export function cachedFolder(
  name: string,
  recipe: unknown,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = join(home, `${name}-${createHash("sha256").update(JSON.stringify(recipe)).digest("hex").slice(0, 8)}`);
  const make = async (parent: string): Promise<string> => {
    if (existsSync(folder)) return folder;
    mkdirSync(parent, { recursive: true });
    const draft = mkdtempSync(join(parent, ".draft-"));
    try {
      await fill(draft);
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
    return folder;
  };
  if (!made.has(folder)) made.set(folder, make(home));
  return made.get(folder) as Promise<string>;
}

async function uv(...args: string[]): Promise<void> {
  const folder = await cachedFolder("uv", "uv", async (draft) => {
    await run("python3", ["-m", "venv", draft]);
    await run(join(draft, "bin", "python"), ["-m", "pip", "install", "--quiet", "uv"]);
  });
  await run(join(folder, "bin", "uv"), ["--quiet", ...args]);
}

/** The `python` of a virtual environment that holds these packages. Their commands lie beside it. */
export async function peerPython(name: string, packages: readonly string[], python = "python3"): Promise<string> {
  const folder = await cachedFolder(name, packages, async (draft) => {
    await uv("venv", "--relocatable", "--no-project", `--python=${python}`, draft);
    await uv("pip", "install", `--python=${join(draft, "bin", "python")}`, ...packages);
  });
  return join(folder, "bin", "python");
}
