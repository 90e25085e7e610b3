// `npm run bench [-- NAME…]`. A benchmark is a folder here whose main.ts exits with 1 when it misses its target.
// Each of the folder's files is bundled into a temporary folder, where main.ts runs and may start the others.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { fail } from "../bin/requirements.js";
import { BUNDLE_OPTIONS, inPackage } from "../scripts/steps.js";

/** @param {string} name */
async function runBenchmark(name) {
  const folder = mkdtempSync(join(tmpdir(), "bugsmith-bench-"));
  try {
    const entryPoints = [`bench/${name}/*.ts`];
    await build({ ...BUNDLE_OPTIONS, entryPoints, outdir: folder, outExtension: { ".js": ".mjs" } });
    return spawnSync(process.execPath, ["main.mjs"], { cwd: folder, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const known = readdirSync(inPackage("bench")).filter((name) => existsSync(inPackage("bench", name, "main.ts")));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) fail(`There is no benchmark called ${unknown}. Choose from: ${known.join(", ")}.`);

// Ctrl-C ends the benchmark. This process outlives it, to remove its files.
process.on("SIGINT", () => {});
for (const name of chosen) {
  console.log(name);
  const { status, signal } = await runBenchmark(name);
  if (status !== 0) process.exitCode = 1;
  if (signal === "SIGINT") break;
}
