import { anywhere, IO, withOwnReporter } from "./own-reporter";

const REPORTER = `
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { wanted, reportTests, reportLoadFailure } = require("./results.cjs");

const Mocha = createRequire(realpathSync(process.argv[1]))("mocha");

// Mocha would add the files that its config names to the given ones, and give up at the first that fails to load.
const { loadFilesAsync } = Mocha.prototype;
Mocha.prototype.loadFilesAsync = async function (...options) {
  this.files = [].concat(this.options.file ?? []).map((file) => resolve(file));
  await loadFilesAsync.apply(this, options);
  for (const path of wanted) {
    this.files = [path];
    await loadFilesAsync.apply(this, options).catch((error) => {
      console.error(error);
      reportLoadFailure(path, [error]);
    });
  }
};

module.exports = class Reporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const thrown = new Map();
    runner.on("fail", (failed, error) => {
      const owner = failed.type === "hook" ? failed.parent : failed;
      thrown.set(owner, [...(thrown.get(owner) ?? []), error]);
    });

    // A hook that fails stops its suite, and Mocha then says nothing of the tests in it.
    function testsIn(suite, names, outerErrors) {
      const hookErrors = [...(thrown.get(suite) ?? []), ...outerErrors];
      const own = suite.tests.map((test) => {
        const errors = [...(thrown.get(test) ?? []), ...hookErrors];
        const failed = test.state === "failed" || (errors.length > 0 && !test.isPending());
        const status = failed ? "failed" : test.state === "passed" ? "passed" : "skipped";
        return { path: test.file, names: [...names, test.title], status, errors };
      });
      return [...own, ...suite.suites.flatMap((inner) => testsIn(inner, [...names, inner.title], hookErrors))];
    }

    runner.once("end", () => {
      const tests = testsIn(runner.suite, [], []);
      for (const path of wanted) reportTests(path, tests.filter((test) => test.path === path));
    });
  }
};
`;

export const mocha = withOwnReporter({
  reporter: { "reporter.cjs": REPORTER },
  options: `--reporter=${IO}/reporter.cjs --no-parallel --no-bail --exit`,
  ownPaths: anywhere([".mocharc.*", "mocha.opts"]),
});
