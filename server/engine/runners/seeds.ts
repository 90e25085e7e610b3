import { blanked } from "../languages/source-text";
import { STRAINED } from "./runner";

// A patch's first run always has seed 0, so it has one verdict. Repeats count up, so luck with one seed shows as flakiness.
export const SEED_VARIABLE = "BUGSMITH_SEED";

// V8's flag also reaches the contexts that Jest makes. Programs that a test starts, and workers that run side by side,
// must not draw the same numbers, as they may name ports or folders by them.
const SEED_NODE = String.raw`
const { basename } = require("node:path");
const { ${SEED_VARIABLE}: seed = "0", VITEST_POOL_ID, JEST_WORKER_ID } = process.env;
const main = process.argv[1] || "";
const isRunner = /node_modules.*\b(vitest|tinypool|jest|mocha)\b/.test(main);
const isTestFile = process.env.NODE_TEST_CONTEXT && !process.env.BUGSMITH_SEEDED;
if ((isRunner || isTestFile) && require("node:worker_threads").isMainThread) {
  let hash = 7;
  for (const letter of [seed, basename(main), VITEST_POOL_ID, JEST_WORKER_ID].join()) {
    hash = (hash * 31 + letter.codePointAt(0)) % 2147483629;
  }
  require("node:v8").setFlagsFromString("--random-seed=" + (hash + 1));
  process.env.BUGSMITH_SEEDED = "1";
}
`;

// A test's message seldom says that its child was killed. A kill through the child's own handle is the test's doing.
const WATCH_CHILDREN = `
const children = require("node:child_process");
const { writeFileSync } = require("node:fs");
const strained = __dirname + "/out/${STRAINED}";
function note(status, signal) {
  try {
    if (/^SIG(KILL|TERM)$/.test(signal) || status === 137 || status === 143) writeFileSync(strained, "");
  } catch {}
}
const { spawn } = children.ChildProcess.prototype;
children.ChildProcess.prototype.spawn = function (...all) {
  this.once("exit", (status, signal) => this.killed || note(status, signal));
  return spawn.apply(this, all);
};
for (const name of ["spawnSync", "execSync", "execFileSync"]) {
  const run = children[name];
  children[name] = (...all) => {
    let ended;
    try {
      return (ended = run(...all));
    } catch (error) {
      throw (ended = error);
    } finally {
      if (ended) note(ended.status, ended.signal);
    }
  };
}
`;

export const NODE_SEED_FILES = { "seed.cjs": SEED_NODE + WATCH_CHILDREN };

// An assignment's value is one word of the shell, which a quoted string can be put in front of.
const SETS_NODE_OPTIONS = /(?<=^|[\s;(&])NODE_OPTIONS=/g;

/** Runs a command with Math.random seeded, also where it sets Node's options itself. `io` is shell for the IO folder. */
export function withSeededNode(io: string, command: string): string {
  const option = `"--require=\\"${io}/seed.cjs\\" `;
  const unquoted = command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"/g, blanked);
  const seeded = command.replace(SETS_NODE_OPTIONS, (name, at: number) =>
    unquoted[at] === "N" ? `${name}${option}"` : name,
  );
  return `(export NODE_OPTIONS=${option}$NODE_OPTIONS"; ${seeded})`;
}

/** A line of shell. Go has one fixed seed, and draws the others. */
export const SEED_GO = `[ "\${${SEED_VARIABLE}:-0}" != 0 ] || export GODEBUG="randautoseed=0\${GODEBUG:+,$GODEBUG}"`;
