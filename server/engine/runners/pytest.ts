import { START_PLUGIN } from "../languages/python/launch";
import { keySections, TOML, textSection } from "../languages/sections";
import { anywhere } from "../languages/tree";
import { pythonDialect } from "./planted/python";
import { REPORT_LINES } from "./report-lines";
import { asArguments, IO_FOLDER, REPORT_PATH, type Runner, STRAINED } from "./runner";
import { SEED_VARIABLE } from "./seeds";

// pytest's JUnit report has no node ids, so a plugin writes its reports out directly.
const PLUGIN = String.raw`
import atexit
import os
import random
import signal
import subprocess
import sys
import threading
import traceback
from json import dumps

import pytest

LIMIT = 20000
GRACE_SECONDS = 10
# Opened before any test runs, because tests mock open() and change folder.
REPORT = open("${REPORT_PATH}", "a", encoding="utf-8", buffering=1)
atexit.register(REPORT.close)
SEED = int(os.environ.get("${SEED_VARIABLE}", 0))
random.seed("%d %s" % (SEED, os.environ.get("PYTEST_XDIST_WORKER")))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # pytest-randomly would draw a new order and seed for each run.
    if getattr(config.option, "randomly_seed", None) == "default":
        config.option.randomly_seed = SEED


def watch_children(send=subprocess.Popen.send_signal, create=os.open, close=os.close):
    # A test's message seldom says that its child was killed. A kill through the child's own handle is the test's doing.
    strained = os.path.abspath("${IO_FOLDER}/out/${STRAINED}")

    def send_signal(child, sig):
        child.was_signalled = True
        return send(child, sig)

    # Waiting, polling and asyncio all end by setting the status.
    def set_and_note(child, name, value):
        object.__setattr__(child, name, value)
        if name == "returncode" and value in (-9, -15, 137, 143) and not hasattr(child, "was_signalled"):
            close(create(strained, os.O_CREAT))

    subprocess.Popen.send_signal, subprocess.Popen.__setattr__ = send_signal, set_and_note


watch_children()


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


def give_up(*_):
    raise TimeoutError("The test had failed, and its clean-up did not end.")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    # unittest reports a failure only after the clean-up, which a failure may leave waiting for ever.
    handlers = []

    def with_deadline(record):
        def record_and_wait(*args, **options):
            if not handlers and threading.current_thread() is threading.main_thread():
                handlers.append(signal.signal(signal.SIGALRM, give_up))
                signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS, GRACE_SECONDS)
            return record(*args, **options)

        return record_and_wait

    for name in ("addError", "addFailure"):
        if hasattr(item, name):
            setattr(item, name, with_deadline(getattr(item, name)))
    yield
    for handler in handlers:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main():
    status = yield
    # Every result is in, but a thread that a test left behind would keep the process alive.
    sys.stdout.flush()
    timer = threading.Timer(GRACE_SECONDS, os._exit, [1 if status.excinfo else int(status.get_result() or 0)])
    timer.daemon = True
    timer.start()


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
    elif report.passed and report.when == "call":
        # An attempt that a plugin will run again has neither failed nor passed.
        write(status="passed", **result)
`;

// Every test must report, whatever the project's own options say about stopping early.
const OPTIONS = "--rootdir=. --maxfail=0 --continue-on-collection-errors --tb=short -rA -p no:cacheprovider";

const INI_SECTION = textSection(
  "pytest",
  false,
  /^\[(?:tool:)?pytest\].*(?:\n(?!\[[^\n#;]*\][ \t]*$).*)*/gm,
  /^\[(tool:)?pytest\]/,
  /^\[[^#;]*\][ \t]*$/,
);

export const pytest: Runner = {
  name: "pytest",
  label: "pytest",
  language: "python",
  detection: { usual: true },
  supportFiles: { "bugsmith_report.py": PLUGIN },
  command: (testCommand, testFiles) =>
    `(export PYTHONPATH="$PWD/${IO_FOLDER}"; ${testCommand} -p bugsmith_report ${OPTIONS} ${asArguments(testFiles)})`,
  startsAtTop: true,
  exitCodeForNoTests: 5,
  ...REPORT_LINES,
  ownPaths: [
    ...anywhere(["conftest.py", "pytest.ini", ".pytest.ini"]),
    ...anywhere(["sitecustomize", "usercustomize"].flatMap((name) => [`${name}.py`, `${name}/*`])),
    // Compiled code is imported in place of the source beside it.
    "*.pyc",
    // `python -m` looks in the workspace first.
    ...["pytest", "_pytest", "pluggy", "bugsmith_report", START_PLUGIN].flatMap((name) => [`${name}.py`, `${name}/*`]),
  ],
  manifests: [
    [/^pyproject\.toml$/, keySections(TOML, ["tool.pytest"], ["project.entry-points.pytest11"])],
    [/^(setup\.cfg|tox\.ini)$/, [INI_SECTION]],
  ],
  dialect: pythonDialect,
  reach: {
    modules: /^(_?pytest(_\w+)?|pluggy|bugsmith_\w+)(?=\.|$)/,
    parts: [
      /["'](PYTEST_(?:CURRENT_TEST|VERSION))["']/g,
      /\bdef (pytest_(?:runtest|pyfunc|collect|session)\w*)/g,
      /\b(?:builtins\.|builtins, ?["']|__builtins__\[["'])(AssertionError)(?:["'],|(?:["']\])? ?=(?!=))/g,
    ],
  },
};
