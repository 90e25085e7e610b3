// npm runs `prepare` when it packs this folder, for a tarball or for an install from a git URL. It also runs it
// after a plain install in a clone, which should not wait for a build.
import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { packageRoot, requireNodeVersion } from "../bin/requirements.js";
import { build, installPackages } from "./steps.js";

const isPacking = ["pack", "publish"].includes(process.env.npm_command || "");
const startedHere = (realpathSync(process.env.INIT_CWD || packageRoot) + sep).startsWith(packageRoot + sep);

if (isPacking || !startedHere) {
  requireNodeVersion();
  installPackages();
  build();
}
