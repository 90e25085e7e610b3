import { CONFIG_ENDINGS } from "../languages/javascript/scripts";
import { anywhere } from "../languages/tree";
import { INSTALLED_PACKAGES, RUNNER_GLOBALS, withOwnReporter } from "./own-reporter";
import { javascriptDialect } from "./planted/javascript";
import { IO, type Runner } from "./runner";

// Vitest's JSON reporter drops an error's causes, and calls a test skipped when its suite's hook fails.
const REPORTER = `
import { createRequire } from "node:module";

const { reportTests, reportLoadFailure } = createRequire(process.env.BUGSMITH_IO + "/")("./results.cjs");
const errorsOf = ({ result }) => (result?.state === "fail" ? [result.errors ?? result.error ?? []].flat() : []);

function testsIn(suite, names, outerErrors) {
  const hookErrors = [...errorsOf(suite), ...outerErrors];
  return suite.tasks.flatMap((task) => {
    if (task.tasks) return testsIn(task, [...names, task.name], hookErrors);
    const errors = [...errorsOf(task), ...hookErrors];
    const state = task.result?.state;
    const failed = state === "fail" || errors.length > 0;
    const status = failed ? "failed" : state === "pass" ? "passed" : "skipped";
    return { names: [...names, task.name], status, errors, expectsFailure: task.fails || task.meta?.fails };
  });
}

export default class Reporter {
  // Vitest calls this up to version 3, and the next from version 3 on.
  onFinished(files = []) {
    if (this.reported) return;
    this.reported = true;
    for (const file of files) {
      const tests = testsIn(file, [], []);
      if (tests.length > 0) reportTests(file.filepath, tests);
      else if (errorsOf(file).length > 0) reportLoadFailure(file.filepath, errorsOf(file));
    }
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map(({ task }) => task));
  }
}
`;

// Newer Vites refuse to read a file outside the project, and Vitest leaves one in a node_modules folder to Node.
const PLACE_REPORTER = `mkdir -p ${IO}/node_modules && cp ${IO}/reporter.mjs ${IO}/node_modules/`;
const execution = withOwnReporter(
  { "reporter.mjs": REPORTER },
  `--reporter=verbose --reporter=${IO}/node_modules/reporter.mjs --coverage.enabled=false`,
);

const IMPORTED = '(await import("vitest"))';

export const vitest: Runner = {
  name: "vitest",
  label: "Vitest",
  language: "node",
  detection: {
    inPackage: {
      imported: "vitest",
      start: "vitest run",
      configNames: ["config", "workspace"].flatMap((kind) =>
        CONFIG_ENDINGS.map((ending) => `vitest.${kind}.${ending}`),
      ),
      keptOptions: /^--(config|environment|pool|testTimeout)$/,
      keptSwitches: ["--globals"],
      shortOptions: { "-c": "--config" },
    },
  },
  ...execution,
  command: (...args) => `(${PLACE_REPORTER} && ${execution.command(...args)})`,
  ownPaths: [
    ...INSTALLED_PACKAGES,
    ...anywhere(["vitest.config.*", "vitest.workspace.*", "vitest.projects.*", "vitest.setup.*", "vite.config.*"]),
    ...anywhere(["__mocks__/*", "__snapshots__/*"]),
  ],
  dialect: {
    ...javascriptDialect({ mock: `${IMPORTED}.vi`, usual: `${IMPORTED}.expect($A).toEqual($B)` }),
    // A test that is told to fail while it runs is reported as a plain pass. Of its changes, only `meta` is sent on.
    alongside: (name) => `import { beforeEach as ${name} } from "vitest";
${name}(({ task }) => { Object.defineProperty(task.meta, "fails", { configurable: true, enumerable: true, get: () => task.fails }); });
`,
  },
  reach: {
    modules: /^(vitest|@vitest\/[\w-]+)(?=\/|$)/,
    parts: [/\benv(?:\??\.|\[["'])(VITEST\w*)/g, /(__vitest_\w+)/g, ...RUNNER_GLOBALS],
  },
};
