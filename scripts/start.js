import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot, requireNodeVersion } from "../bin/requirements.js";
import { build, bundleCli, installPackages, installSqlite } from "./steps.js";

async function start() {
  const args = process.argv.slice(2);
  requireNodeVersion();
  installPackages();
  installSqlite();
  await (args.includes("--dev") ? bundleCli() : build());

  process.env.NEXT_TELEMETRY_DISABLED = "1";
  // npm runs scripts in the package's folder, but a relative --data means the folder that the user is in.
  process.chdir(process.env.INIT_CWD || packageRoot);
  const { main } = await import(pathToFileURL(join(packageRoot, "dist", "cli.js")).href);
  await main(["serve", ...args], packageRoot);
}

start();
