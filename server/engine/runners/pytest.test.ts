import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { pytest } from "./pytest";

/** The status that the plugin gives a test whose attempts end in these ways. It needs Python, but not pytest. */
function statusAfter(outcomes) {
  const script = `import sys
from types import SimpleNamespace
from unittest.mock import Mock
sys.modules["pytest"] = Mock()
open = lambda *_, **__: sys.stdout
${pytest.supportFiles["bugsmith_report.py"]}
atexit.unregister(REPORT.close)
for outcome in sys.argv[1:]:
    flags = {name: outcome == name for name in ("passed", "failed", "skipped")}
    pytest_runtest_logreport(
        SimpleNamespace(nodeid="a.py::t", when="call", outcome=outcome, longreprtext="", sections=[], **flags)
    )`;
  const report = execFileSync("python3", ["-c", script, ...outcomes], { encoding: "utf8" });
  return pytest.parseReport(report).tests.get("a.py::t")?.status;
}

it.each([
  [["passed"], "passed"],
  [["skipped"], "skipped"],
  [["rerun"], undefined],
  [["rerun", "failed"], "failed"],
  [["rerun", "passed"], "passed"],
])("reports a test whose attempts end as %j as %s", (outcomes, status) => {
  expect(statusAfter(outcomes)).toBe(status);
});
