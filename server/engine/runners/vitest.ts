import { anywhere, IO, withOwnReporter } from "./own-reporter";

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

export const vitest = withOwnReporter({
  reporter: { "reporter.mjs": REPORTER },
  options: `--reporter=verbose --reporter=${IO}/reporter.mjs --coverage.enabled=false`,
  ownPaths: [
    ...anywhere(["vitest.config.*", "vitest.workspace.*", "vitest.projects.*", "vitest.setup.*", "vite.config.*"]),
    ...anywhere(["__mocks__/*", "__snapshots__/*"]),
  ],
});
