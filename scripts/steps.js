// The steps behind `npm start`, `npm test`, `npm run build` and `prepare`. Each is skipped when it is up to date.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fail, packageRoot, sqliteAdvice } from "../bin/requirements.js";

const BUILD_INPUTS = [
  "app",
  "bin",
  "components",
  "db",
  "public",
  "server",
  "scripts",
  "instrumentation-client.ts",
  "next.config.mjs",
  "package.json",
  "package-lock.json",
];

/** @param {string[]} parts */
export const inPackage = (...parts) => join(packageRoot, ...parts);

/**
 * Runs a program in the package's folder, and says whether it succeeded. Its output goes to standard error,
 * because npm and `--json` keep standard output for results.
 * @param {string} program
 * @param {string[]} args
 * @param {{env?: Record<string, string>, stdio?: import("node:child_process").StdioOptions}} [options]
 */
export function succeeds(program, args, options = {}) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", ...options.env };
  return spawnSync(program, args, { cwd: packageRoot, stdio: ["ignore", 2, 2], ...options, env }).status === 0;
}

/** @param {string[]} paths */
function hashFiles(paths) {
  const hash = createHash("sha256");
  /** @param {string} path */
  const add = (path) => {
    if (!existsSync(inPackage(path)) || /\.test\.tsx?$/.test(path)) return;
    if (statSync(inPackage(path)).isDirectory()) {
      for (const name of readdirSync(inPackage(path)).sort()) add(join(path, name));
    } else hash.update(path).update(readFileSync(inPackage(path)));
  };
  paths.forEach(add);
  return hash.digest("hex");
}

const SQLITE = inPackage("bin", "sqlite.cjs");

// This takes a process of its own, because a native module that failed to load can't be loaded again.
const sqliteLoads = () => succeeds(process.execPath, [SQLITE], { stdio: "ignore" });

function isInstalled() {
  const record = inPackage("node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  /** @type {(path: string) => Record<string, {version?: string, optional?: boolean}>} */
  const packagesIn = (path) => JSON.parse(readFileSync(path, "utf8")).packages;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(inPackage("package-lock.json"))).every(
    ([path, wanted]) => path === "" || wanted.optional || installed[path]?.version === wanted.version,
  );
}

// An outer npm passes its own mode down: production, global, or a dry run.
const FOR_THIS_FOLDER = [
  "--include=dev",
  "--include=optional",
  "--package-lock=true",
  "--global=false",
  "--location=project",
  `--prefix=${packageRoot}`,
  "--dry-run=false",
];

/** Unlike `npm ci`, this keeps what is already right, such as a module that took minutes to compile. */
const installAsLocked = () =>
  succeeds("npm", ["install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund", ...FOR_THIS_FOLDER]);

export function installPackages() {
  if (isInstalled()) return;
  console.error("Installing dependencies…");
  // SQLite's module is built in a step of its own, so that its failure can be told from any other.
  if (!installAsLocked()) fail("The dependencies could not be installed. npm's reason is above.");
}

export function installSqlite() {
  if (sqliteLoads()) return;
  // npm leaves out an optional package that didn't suit the Node of that day, or whose build failed.
  // From a lockfile it starts a build even of the version that needs none.
  if (installAsLocked() && sqliteLoads()) return;
  console.error("Getting SQLite's module. Where it has to be compiled, that takes about two minutes…");
  succeeds("npm", ["rebuild", "better-sqlite3", ...FOR_THIS_FOLDER], { env: { JOBS: process.env.JOBS || "max" } });
  if (!sqliteLoads()) fail(`SQLite's module, better-sqlite3, could not be downloaded or compiled.\n${sqliteAdvice()}`);
}

/** @type {import("esbuild").BuildOptions} */
export const BUNDLE_OPTIONS = {
  absWorkingDir: packageRoot,
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  external: ["next", "bullmq", "ioredis"],
  // Some bundled packages are CommonJS and call require; one has a main file that can't be bundled.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js", "better-sqlite3": SQLITE },
  logLevel: "warning",
};

/** The grammars' packages also hold C sources and native builds, so only these files of theirs are shipped. */
const PARSER_FILES = [
  "web-tree-sitter/web-tree-sitter.wasm",
  "tree-sitter-typescript/tree-sitter-tsx.wasm",
  ...["python", "javascript", "typescript", "java", "rust", "go"].map(
    (language) => `tree-sitter-${language}/tree-sitter-${language}.wasm`,
  ),
];

async function bundleParser() {
  const esbuild = await import("esbuild");
  const entryPoints = ["server/engine/parser/parser-main.ts"];
  await esbuild.build({ ...BUNDLE_OPTIONS, entryPoints, outfile: "dist/parser/main.js" });
  for (const file of PARSER_FILES) {
    const name = dirname(file);
    copyFileSync(inPackage("node_modules", file), inPackage("dist", "parser", basename(file)));
    copyFileSync(inPackage("node_modules", name, "LICENSE"), inPackage("dist", "parser", `${name}.LICENSE`));
  }
}

export async function bundleCli() {
  await bundleParser();
  const esbuild = await import("esbuild");
  rmSync(inPackage("dist", "parts"), { recursive: true, force: true });
  // What is imported only when it is needed, such as the models' clients, costs no other command its time.
  const parts = { splitting: true, outdir: "dist", chunkNames: "parts/[name]-[hash]" };
  await esbuild.build({ ...BUNDLE_OPTIONS, ...parts, entryPoints: { cli: "server/main/cli/program.ts" } });
  // A server and its workers compare this, since a stage's input and output can change with any of these files.
  writeFileSync(inPackage("dist", "build-id"), hashFiles(["server"]).slice(0, 12));
}

export async function build() {
  const stamp = inPackage(".next", "bugsmith-inputs");
  const inputs = hashFiles(BUILD_INPUTS);
  if (existsSync(inPackage("dist", "cli.js")) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) return;

  console.error("Building…");
  await bundleCli();
  // Next never notices that an index has changed, so its cache would lead a name to the file that it once was in.
  rmSync(inPackage(".next", "cache", "webpack"), { recursive: true, force: true });
  const next = inPackage("node_modules", "next", "dist", "bin", "next");
  if (!succeeds(process.execPath, [next, "build", "--webpack"], { env: { NODE_ENV: "production" } })) {
    fail("The pages could not be built. Next's reason is above.");
  }
  writeFileSync(stamp, inputs);
}

export async function prepareToRun() {
  installPackages();
  installSqlite();
  await build();
}
