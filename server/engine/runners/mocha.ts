import { JSON_WITH_COMMENTS, keySections } from "../languages/sections";
import { anywhere } from "../languages/tree";
import { INSTALLED_PACKAGES, RUNNER_GLOBALS, withOwnReporter } from "./own-reporter";
import { javascriptDialect } from "./planted/javascript";
import { IO, type Runner } from "./runner";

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

export const mocha: Runner = {
  name: "mocha",
  label: "Mocha",
  language: "node",
  detection: {
    inPackage: {
      imported: "mocha",
      start: "mocha",
      configNames: ["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"].map((ending) => `.mocharc.${ending}`),
      keptOptions: /^--(config|require|file|import|loader|experimental-loader|node-option|ui|timeout)$/,
      shortOptions: { "-r": "--require", "-n": "--node-option", "-u": "--ui", "-t": "--timeout" },
      fixedOptions({ settings, keep }) {
        const args = Object.entries(settings).flatMap(([name, value]) =>
          [value].flat().map((each) => `--${name}=${each}`),
        );
        return ["--no-package", ...keep(args)];
      },
    },
  },
  ...withOwnReporter({ "reporter.cjs": REPORTER }, `--reporter=${IO}/reporter.cjs --no-parallel --no-bail --exit`),
  ownPaths: [...INSTALLED_PACKAGES, ...anywhere([".mocharc.*", "mocha.opts"])],
  manifests: [[/^package\.json$/, keySections(JSON_WITH_COMMENTS, ["mocha"])]],
  dialect: javascriptDialect(),
  reach: { modules: /^(mocha|chai)(?=\/|$)/, parts: RUNNER_GLOBALS },
};
