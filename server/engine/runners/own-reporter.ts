import { word } from "../base/shell";
import { REPORT_LINES } from "./report-lines";
import { asArguments, type Execution, REPORT_FILE } from "./runner";
import { NODE_SEED_FILES, withSeededNode } from "./seeds";

export const INSTALLED_PACKAGES = ["node_modules", "node_modules/*", "*/node_modules/*"];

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

/** The globals and hooks that Vitest, Jest and Mocha give to tests. */
export const RUNNER_GLOBALS = [
  /\b(?:globalThis|global)(?:\??\.|\[["'])(expect|it|test|describe|jest|vi|(?:before|after)Each)(?![\w$])/g,
  /(?<![\w$.])(expect\.(?:extend|[gs]etState|addEqualityTesters))\(/g,
  /(?<![\w$.]|function |async )((?:before|after)Each)\(\s{0,20}(?:async\b|function\b|\(|\w+ =>)/g,
];

/** A JavaScript runner that is given a reporter of Bugsmith's, as files by name, through these options. */
export function withOwnReporter(reporter: Record<string, string>, options: string): Execution {
  return {
    supportFiles: { "results.cjs": RESULTS, ...NODE_SEED_FILES, ...reporter },
    command: (testCommand, testFiles) =>
      withSeededNode(
        "$BUGSMITH_IO",
        `BUGSMITH_TEST_FILES=${word(JSON.stringify(testFiles))} ${testCommand} ${options} ${asArguments(testFiles)}`,
      ),
    ...REPORT_LINES,
  };
}
