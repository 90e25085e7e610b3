import { expect, it } from "vitest";
import { crashFailure, parseReportLines } from "./report-lines";

const line = (status) => JSON.stringify({ id: "a", file: "a", status });

it.each([
  ["passed", "failed"],
  ["failed", "passed"],
])("fails a test that is reported as %s, then %s", (...statuses) => {
  expect(parseReportLines(statuses.map(line).join("\n")).tests.get("a").status).toBe("failed");
});

it("doesn't count half a line", () => {
  expect(parseReportLines(line("passed").slice(0, -1)).tests.size).toBe(0);
});

it.each([
  ["loading conftest\n\u001b[31mE   ImportError: no\u001b[0m\n1 error", "ImportError: no"],
  ["python: No module named pytest\n", "python: No module named pytest"],
  ["", "The runner ended without reporting any test."],
])("finds the error of a crash that printed %j", (printed, message) => {
  expect(crashFailure(printed).message).toBe(message);
});
