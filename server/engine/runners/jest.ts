import { CONFIG_ENDINGS } from "../languages/javascript/scripts";
import { JSON_WITH_COMMENTS, keySections } from "../languages/sections";
import { anywhere } from "../languages/tree";
import { INSTALLED_PACKAGES, RUNNER_GLOBALS, withOwnReporter } from "./own-reporter";
import { javascriptDialect } from "./planted/javascript";
import { IO, type Runner } from "./runner";

const REPORTER = String.raw`
const { stripVTControlCharacters } = require("node:util");
const { reportTests, reportLoadFailure } = require("./results.cjs");

const STATUSES = { passed: "passed", failed: "failed" };

// Jest gives an error as the text of its stack, and gives a failed expectation no type of its own.
function errorOf(text, details, depth = 0) {
  const stack = stripVTControlCharacters(text).trim();
  const [head, ...causes] = stack.split(/^\s*(?:Cause:|\[cause\]:)\s+/m);
  const [, name, message] = /^(?:([\w.]*(?:Error|Exception))(?: \[\w+\])?: )?([^]*)/.exec(head.split(/\n +at /)[0]);
  const isAssertion = details?.matcherResult || /^(expect|assert)[.(]/.test(message);
  const causeText = causes.join("\nCause: ") || details?.cause?.stack;
  const cause = causeText && depth < 5 ? errorOf(String(causeText), details?.cause, depth + 1) : details?.cause;
  return { name: isAssertion ? "AssertionError" : name, message: message.trim(), stack, cause };
}

module.exports = class Reporter {
  onTestResult(_test, { testFilePath, testResults, testExecError }) {
    const textOf = ({ message = "", stack }) => (stack?.includes(message) ? stack : message);
    const fileErrors = testExecError ? [errorOf(textOf(testExecError))] : [];
    if (testResults.length === 0 && testExecError) return reportLoadFailure(testFilePath, fileErrors);
    const tests = testResults.map(({ ancestorTitles, title, status, failing, failureMessages, failureDetails }) => ({
      names: [...ancestorTitles, title],
      status: status === "passed" && testExecError ? "failed" : (STATUSES[status] ?? "skipped"),
      expectsFailure: failing,
      errors: [...failureMessages.map((text, index) => errorOf(text, failureDetails?.[index])), ...fileErrors],
    }));
    reportTests(testFilePath, tests);
  }

  onRunComplete() {}

  getLastError() {}
};
`;

const OPTIONS = "--ci --bail=0 --verbose --coverage=false --watchman=false --runInBand --forceExit --runTestsByPath";

export const jest: Runner = {
  name: "jest",
  label: "Jest",
  language: "node",
  detection: {
    inPackage: {
      imported: "@jest/globals",
      start: "jest",
      configNames: CONFIG_ENDINGS.map((ending) => `jest.config.${ending}`),
      keptOptions: /^--(config|env|preset|testTimeout)$/,
      shortOptions: { "-c": "--config" },
      fixedOptions({ settings, config, isConfigNamed }) {
        if (isConfigNamed) return [];
        return [`--config=${config ?? (typeof settings === "string" ? settings : JSON.stringify(settings))}`];
      },
    },
  },
  ...withOwnReporter({ "reporter.cjs": REPORTER }, `--reporters=default --reporters=${IO}/reporter.cjs ${OPTIONS}`),
  ownPaths: [...INSTALLED_PACKAGES, ...anywhere(["jest.config.*", "jest.setup.*", "__mocks__/*", "__snapshots__/*"])],
  manifests: [[/^package\.json$/, keySections(JSON_WITH_COMMENTS, ["jest"])]],
  dialect: javascriptDialect({ usual: "expect($A).toEqual($B)" }),
  reach: {
    modules: /^(jest(-circus|-jasmine2|-runner)?|@jest\/[\w-]+|expect)(?=\/|$)/,
    parts: [
      /\benv(?:\??\.|\[["'])(JEST_WORKER_ID)/g,
      /(\$\$jest-matchers-object|JEST_STATE_SYMBOL)/g,
      ...RUNNER_GLOBALS,
    ],
  },
};
