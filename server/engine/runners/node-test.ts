import { INSTALLED_PACKAGES } from "./own-reporter";
import { javascriptDialect } from "./planted/javascript";
import { REPORT_LINES } from "./report-lines";
import { asArguments, IO_FOLDER, REPORT_PATH, type Runner } from "./runner";
import { NODE_SEED_FILES, withSeededNode } from "./seeds";

const SEPARATOR = " > ";

// Node's JUnit reporter drops the file and the error's causes, so the runner's events are written out directly.
const REPORTER = String.raw`
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const LIMIT = 20000;
const fileOf = ({ file = "" }) => relative(".", file.startsWith("file:") ? fileURLToPath(file) : file);

function describe(wrapper) {
  const thrown = wrapper?.cause ?? wrapper;
  const chain = [];
  for (let error = thrown; error != null && chain.length < 5; error = error.cause) {
    chain.push(error.message === undefined ? String(error) : (error.name ?? "Error") + ": " + error.message);
  }
  return { message: chain.join("\n").slice(0, LIMIT), output: inspect(thrown).slice(0, LIMIT) };
}

// Node gives a hook's error only to the suite, and a subtest's only to the subtest. Each test needs its real cause.
function shareFailure(error, inner) {
  if (error?.failureType === "subtestsFailed") {
    const { message, output } = inner.find((result) => result.status === "failed") ?? describe(error);
    return { message, output };
  }
  const failure = { ...describe(error), cancelled: error?.failureType === "cancelledByParent" };
  for (const result of inner) {
    const lostToHook = error?.failureType === "hookFailed" && result.status === "passed";
    if (result.cancelled || lostToHook) Object.assign(result, { status: "failed" }, failure);
  }
  return failure;
}

export default async function* report(events) {
  const started = [];
  const printed = new Map();
  const results = [];
  for await (const { type, data } of events) {
    if (type === "test:start") started[data.nesting] = { name: data.name, file: fileOf(data), at: results.length };
    if (type === "test:stdout" || type === "test:stderr") {
      printed.set(fileOf(data), ((printed.get(fileOf(data)) ?? "") + data.message).slice(-LIMIT));
    }
    // Once a file has a failed test, Node says nothing of how its process ended.
    const signal = type === "test:complete" && data.details?.error?.signal;
    if (signal) console.error("Error: The test process was ended by " + signal + ".");
    if (type !== "test:pass" && type !== "test:fail") continue;

    const inner = results.slice(started[data.nesting]?.at ?? results.length);
    const failure = type === "test:fail" ? shareFailure(data.details?.error, inner) : null;
    if (data.details?.type === "suite") continue;

    const parents = started.slice(0, data.nesting);
    const file = parents[0]?.file ?? fileOf(data);
    const isWholeFile = data.nesting === 0 && resolve(data.name) === resolve(file);
    const id = isWholeFile ? null : [file, ...parents.map(({ name }) => name), data.name].join("${SEPARATOR}");
    const skipped = data.skip !== undefined || data.todo !== undefined;
    const status = skipped ? "skipped" : type === "test:pass" ? "passed" : "failed";
    if (status === "failed") results.push({ id, file, status, ...failure });
    else if (!isWholeFile) results.push({ id, file, status, ...(data.expectFailure && { expectsFailure: true }) });
  }

  const perFile = new Map();
  for (const { file } of results) perFile.set(file, (perFile.get(file) ?? 0) + 1);
  for (const { cancelled, ...result } of results) {
    // Node ties printed text to a file, not to a test, so a test owns it only when it is alone there.
    const text = printed.get(result.file) ?? "";
    if (result.id === null) result.output = text;
    else if (result.status === "failed" && perFile.get(result.file) === 1) result.output += "\n" + text;
    yield JSON.stringify(result) + "\n";
  }
}
`;

export const nodeTest: Runner = {
  name: "node:test",
  label: "node:test",
  language: "node",
  detection: { usual: true },
  supportFiles: { "reporter.mjs": REPORTER, ...NODE_SEED_FILES },
  command: (testCommand, testFiles) =>
    withSeededNode(
      `$(cd ${IO_FOLDER} && pwd -P)`,
      [
        testCommand,
        "--test-reporter=spec --test-reporter-destination=stdout",
        `--test-reporter=${IO_FOLDER}/reporter.mjs --test-reporter-destination=${REPORT_PATH}`,
        asArguments(testFiles),
      ].join(" "),
    ),
  ...REPORT_LINES,
  ownPaths: INSTALLED_PACKAGES,
  dialect: javascriptDialect({ parameter: "t" }),
  reach: { modules: /^node:test(?=\/|$)/, parts: [/\benv(?:\??\.|\[["'])(NODE_TEST_CONTEXT)/g] },
};
