#!/usr/bin/env node
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fail, packageRoot, requireNodeVersion, requireSqlite } from "./requirements.js";

requireNodeVersion();
const bundle = join(packageRoot, "dist", "cli.js");
if (!existsSync(bundle)) fail("Bugsmith is not built yet. In its folder, run `npm ci` and `npm run build`.");
requireSqlite();

import(pathToFileURL(bundle).href).then(({ main }) => main(process.argv.slice(2), packageRoot));
