import { START_PLUGIN } from "../../domain/recipes/python/launch";
import { squeezeSpaces } from "../../domain/text";
import { parseReportLines } from "./report-lines";
import { asArguments, IO_FOLDER, REPORT_PATH, type Runner } from "./runner";

// pytest's JUnit report has no node ids, so a plugin writes its reports out directly.
const PLUGIN = String.raw`
import atexit
import traceback
from json import dumps

import pytest

LIMIT = 20000
# Opened before any test runs, because tests mock open() and change folder.
REPORT = open("${REPORT_PATH}", "a", encoding="utf-8", buffering=1)
atexit.register(REPORT.close)


def write(**result):
    REPORT.write(dumps(result) + "\n")


def describe(error):
    chain = []
    while error is not None and len(chain) < 5:
        if isinstance(error, SyntaxError):
            chain.append(traceback.format_exception_only(type(error), error)[-1].strip())
        else:
            chain.append("%s: %s" % (type(error).__name__, error))
        error = error.__cause__
    return "\n".join(chain)[:LIMIT]


def explanation(report):
    # The other lines of a traceback echo source code, which is not output.
    return "\n".join(line[1:] for line in report.longreprtext.splitlines() if line.startswith("E "))


def pytest_collectreport(report):
    if report.failed:
        write(id=None, file=report.nodeid, status="failed", output=report.longreprtext[-LIMIT:])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.excinfo:
        report.bugsmith_message = describe(call.excinfo.value)


def pytest_runtest_logreport(report):
    result = {"id": report.nodeid, "file": report.nodeid.split("::")[0]}
    if report.failed:
        message = getattr(report, "bugsmith_message", None) or report.longreprtext[:LIMIT]
        output = "\n".join([explanation(report)] + [text for _, text in report.sections])
        write(status="failed", message=message, output=output[:LIMIT], **result)
    elif hasattr(report, "context"):
        # A subtest can fail its test, but can't pass or skip it.
        return
    elif report.skipped:
        write(status="skipped", **result)
    elif report.when == "call":
        write(status="passed", **result)
`;

// Every test must report, whatever the project's own options say about stopping early.
const OPTIONS = "--rootdir=. --maxfail=0 --continue-on-collection-errors --tb=short -rA -p no:cacheprovider";

export const pytest: Runner = {
  supportFiles: { "bugsmith_report.py": PLUGIN },
  ownPaths: [
    ...["conftest.py", "pytest.ini", ".pytest.ini", "sitecustomize.py"].flatMap((name) => [name, `*/${name}`]),
    // `python -m` looks in the workspace first.
    ...["pytest", "_pytest", "pluggy", "bugsmith_report", START_PLUGIN].flatMap((name) => [`${name}.py`, `${name}/*`]),
  ],
  command: (testCommand, testFiles) =>
    `(export PYTHONPATH="$PWD/${IO_FOLDER}"; ${testCommand} -p bugsmith_report ${OPTIONS} ${asArguments(testFiles)})`,
  startsAtTop: true,
  parseReport: parseReportLines,
  exitCodeForNoTests: 5,
  swebench: {
    logParser: "parse_log_pytest_v2",
    command: (testCommand, testFiles) => `${testCommand} ${OPTIONS} ${asArguments(testFiles)}`,
    testId: squeezeSpaces,
  },
};
