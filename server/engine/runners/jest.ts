import { anywhere, IO, withOwnReporter } from "./own-reporter";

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

export const jest = withOwnReporter({
  reporter: { "reporter.cjs": REPORTER },
  options: [
    `--reporters=default --reporters=${IO}/reporter.cjs`,
    "--ci --bail=0 --verbose --coverage=false --watchman=false --runInBand --forceExit --runTestsByPath",
  ].join(" "),
  ownPaths: anywhere(["jest.config.*", "jest.setup.*", "__mocks__/*", "__snapshots__/*"]),
});
