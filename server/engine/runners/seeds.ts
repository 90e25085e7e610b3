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

export const NODE_SEED_FILES = { "seed.cjs": SEED_NODE };

/** Runs a command with Math.random seeded. `io` is shell for the IO folder's whole path. */
export const withSeededNode = (io: string, command: string): string =>
  `(export NODE_OPTIONS="--require=\\"${io}/seed.cjs\\" $NODE_OPTIONS"; ${command})`;

/** A line of shell. Go has one fixed seed, and draws the others. */
export const SEED_GO = `[ "\${${SEED_VARIABLE}:-0}" != 0 ] || export GODEBUG="randautoseed=0\${GODEBUG:+,$GODEBUG}"`;
