import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { packageRoot, requireNodeVersion } from "../bin/requirements.js";
import { findBrowser, GET_A_BROWSER } from "./browser.js";
import { inPackage, prepareToRun } from "./steps.js";

// Vitest asks for a later Node 20 than the product does.
const OLDEST_NODE_FOR_TESTS = { major: 20, minor: 19 };

const VITEST = inPackage("node_modules", "vitest", "vitest.mjs");
const PLAYWRIGHT = inPackage("node_modules", "@playwright", "test", "cli.js");
/** How Vitest and Playwright start the account of a failure. The next line gives its cause. */
const FAILURE = /^ FAIL |^⎯+ (Unhandled Rejection|Uncaught Exception|Unhandled Error) |^ +\d+\) e2e\//;

/** @typedef {{name: string, args: string[]}} Group */

/** @type {(projects: string[]) => Group} */
const vitest = (projects) => ({
  name: projects.join(", "),
  args: [VITEST, "run", ...projects.map((name) => `--project=${name}`)],
});
/** @type {(filter: string) => Group} */
const journeys = (filter) => ({ name: "journeys", args: [PLAYWRIGHT, "test", filter] });

const QUICK = ["unit", "integration", ...(process.env.BUGSMITH_CORPUS ? ["corpus"] : [])];
// The test of the tarball takes that journey.
const ALL_JOURNEYS = journeys("--grep-invert=whole-loop.spec");

/** The groups of a step run side by side, as each spends much of its time waiting. */
function stepsAskedFor() {
  if (process.argv.includes("--ci")) return [[vitest([...QUICK, "ci"]), ALL_JOURNEYS]];
  if (!process.argv.includes("--full")) return [[vitest(QUICK), journeys("--grep=@quick")]];
  return [[vitest([...QUICK, "ci", "slow"]), ALL_JOURNEYS], [vitest(["alone"])]];
}

/**
 * @param {Group} group
 * @param {string | undefined} browser
 * @param {boolean} isLive Otherwise its output is shown when all have ended.
 */
async function run({ name, args }, browser, isLive) {
  if (args[0] === PLAYWRIGHT && !browser) {
    const output = `Skipped the browser journeys. No Chromium could be found or installed. First run:\n  ${GET_A_BROWSER}\n`;
    return { name, passed: !process.env.TEST_NO_SKIPS, output, isLive: false };
  }
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHROMIUM_PATH: browser || "" };
  const child = spawn(process.execPath, args, { cwd: packageRoot, env, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (isLive) process.stdout.write(text);
    });
  }
  const [status] = await once(child, "close");
  if (!isLive) console.log(`${status === 0 ? "Passed" : "Failed"}: ${name}. Its output follows at the end.`);
  return { name, passed: status === 0, output, isLive };
}

/** @type {(output: string) => string} */
function failuresIn(output) {
  const lines = stripVTControlCharacters(output).split("\n");
  const failures = lines.filter((_, at) => FAILURE.test(lines[at] ?? "") || FAILURE.test(lines[at - 1] ?? ""));
  return failures.map((line) => line.slice(0, 300)).join("\n");
}

async function test() {
  requireNodeVersion(OLDEST_NODE_FOR_TESTS);
  await prepareToRun();
  const browser = await findBrowser();

  const results = [];
  for (const step of stepsAskedFor()) {
    results.push(...(await Promise.all(step.map((group, index) => run(group, browser, index === 0)))));
  }
  for (const { output, isLive } of results) if (!isLive) process.stdout.write(output);
  // A CI service may keep only the end of a log.
  for (const { output, passed } of results) if (!passed) console.log(`\n${failuresIn(output)}\n`);
  for (const { name, passed } of results) console.log(`${passed ? "Passed" : "FAILED"}: ${name}`);
  if (results.some(({ passed }) => !passed)) process.exitCode = 1;
}

test();
