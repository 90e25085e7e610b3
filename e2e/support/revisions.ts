import type { ModelRequest, Script } from "./model";
import { BUG_TEST, BUGGY_FILES, FIXED_FILES, nodeBugRepository, toolsTest } from "./repositories";

/** One section of what the model was asked. */
export function sectionOf({ asked }: ModelRequest, name: string): string {
  return new RegExp(`^===== ${name} \\w+ =====\\n([^]*?)\\n===== END OF ${name} `, "m").exec(asked)?.[1] ?? "";
}

type Turn = object | ((request: ModelRequest) => object);

/** Answers with each turn in order, and then with the last one again. */
export const inTurn =
  (...turns: Turn[]): Script =>
  (request, count) => {
    const turn = turns[Math.min(count, turns.length) - 1];
    return { content: { note: `Turn ${count}.`, ...(typeof turn === "function" ? turn(request) : turn) } };
  };

/** The environment that the model was shown, with these commands after or before its steps. */
export function withSteps(request: ModelRequest, { first = [], last = [] }: { first?: string[]; last?: string[] }) {
  const shown = JSON.parse(sectionOf(request, "ENVIRONMENT"));
  const steps = (commands: string[]) => commands.map((run) => ({ why: "What was missing.", run }));
  return { environment: { ...shown, steps: [...steps(first), ...shown.steps, ...steps(last)] } };
}

export const written = (...tests: string[]) => ({ test: { path: "test/issue.test.js", content: toolsTest(...tests) } });

export const GOOD_TEST = written(BUG_TEST);

export const IDLE_TEST = written(`test("runs the clock", () => {
  assert.equal(runToolCall(tools, { id: "1", name: "clock", arguments: "{}" }).content, "noon");
});`);

export const fixWithoutTests = (name: string, buggy = {}) =>
  nodeBugRepository(name, { buggy, fixed: { "test/tools.test.js": BUGGY_FILES["test/tools.test.js"] } });

const SHARED_FOLDER = "/opt/harness-shared";

export const MAKE_SHARED_PACKAGE = `mkdir -p ${SHARED_FOLDER} && echo '{"name":"shared","version":"1.0.0"}' > ${SHARED_FOLDER}/package.json`;

/** Its build needs a folder that only its developers' machines have. */
export const NEEDS_SHARED_PACKAGE = {
  "package.json": JSON.stringify({
    name: "harness",
    type: "module",
    scripts: { build: "node build.js" },
    main: "dist/tools.js",
  }),
  "build.js": `import { cpSync, readFileSync } from "node:fs";
readFileSync("${SHARED_FOLDER}/package.json");
cpSync("src", "dist", { recursive: true });
`,
  ".gitignore": "dist\n",
  "test/tools.test.js": BUGGY_FILES["test/tools.test.js"].replace("../src/", "../dist/"),
};

export const brokenBuild = (name: string) =>
  nodeBugRepository(name, {
    buggy: NEEDS_SHARED_PACKAGE,
    fixed: { "test/tools.test.js": FIXED_FILES["test/tools.test.js"].replace("../src/", "../dist/") },
  });
