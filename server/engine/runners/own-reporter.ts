import { word } from "../../domain/shell";
import { parseReportLines } from "./report-lines";
import { asArguments, IO_FOLDER, REPORT_FILE, type Runner } from "./runner";
import { NODE_SEED_FILES, withSeededNode } from "./seeds";

export const INSTALLED_PACKAGES = ["node_modules", "node_modules/*", "*/node_modules/*"];

/** The IO folder, for a command that starts in any folder of the workspace. */
export const IO = '"$BUGSMITH_IO"';
export const EXPORT_IO = `export BUGSMITH_IO="$(cd ${IO_FOLDER} && pwd -P)" BUGSMITH_WORKSPACE="$(pwd -P)"`;

/** Each name in the workspace's top folder, and in any below it. */
export const anywhere = (names: readonly string[]): string[] => names.flatMap((name) => [name, `*/${name}`]);

// What the reporters share. They run inside the project's own runner, so they use nothing but Node.
const RESULTS = String.raw`
const { appendFileSync } = require("node:fs");
const { join, relative, resolve } = require("node:path");

const LIMIT = 20000;
const { BUGSMITH_IO, BUGSMITH_WORKSPACE, BUGSMITH_TEST_FILES } = process.env;
const wanted = JSON.parse(BUGSMITH_TEST_FILES).map((file) => resolve(file));
const write = (result) => appendFileSync(join(BUGSMITH_IO, "out", "${REPORT_FILE}"), JSON.stringify(result) + "\n");

function describe(errors) {
  const chain = [];
  for (const thrown of errors) {
    for (let error = thrown, depth = 0; error != null && depth < 5; error = error.cause, depth++) chain.push(error);
  }
  // Vitest renames a cause as it prints it.
  const typeOf = ({ name }) => String(name || "Error").replace(/^(Caused by: )+/, "");
  const lines = chain.map((error) => (error.message === undefined ? String(error) : typeOf(error) + ": " + error.message));
  const details = chain.flatMap((error) => [error.diff, ...(String(error.stack).match(/^ +at .*/gm) || [])]);
  return {
    message: lines.join("\n").slice(0, LIMIT),
    output: [...lines, ...details].filter(Boolean).join("\n").slice(0, LIMIT),
  };
}

// A name that repeats in its file is numbered, so that each test has an id of its own.
function reportTests(path, tests) {
  if (!wanted.includes(path)) return;
  const file = relative(BUGSMITH_WORKSPACE, path);
  const taken = new Set();
  for (const { names, status, errors, expectsFailure } of tests) {
    const name = [file, ...names].join(" > ");
    let id = name;
    for (let count = 2; taken.has(id); count++) id = name + " (" + count + ")";
    taken.add(id);
    write({ id, file, status, ...(expectsFailure && { expectsFailure: true }), ...(status === "failed" && describe(errors)) });
  }
}

function reportLoadFailure(path, errors) {
  if (!wanted.includes(path)) return;
  write({ id: null, file: relative(BUGSMITH_WORKSPACE, path), status: "failed", ...describe(errors) });
}

module.exports = { wanted, reportTests, reportLoadFailure };
`;

/** A JavaScript runner that is given a reporter of Bugsmith's. */
export function withOwnReporter(runner: {
  reporter: Record<string, string>;
  options: string;
  ownPaths: readonly string[];
}): Runner {
  const supportFiles = { "results.cjs": RESULTS, ...NODE_SEED_FILES, ...runner.reporter };
  const command: Runner["command"] = (testCommand, testFiles) =>
    withSeededNode(
      "$BUGSMITH_IO",
      `BUGSMITH_TEST_FILES=${word(JSON.stringify(testFiles))} ${testCommand} ${runner.options} ${asArguments(testFiles)}`,
    );
  return {
    supportFiles,
    ownPaths: [...INSTALLED_PACKAGES, ...runner.ownPaths],
    command,
    parseReport: parseReportLines,
    exitCodeForNoTests: 0,
  };
}
