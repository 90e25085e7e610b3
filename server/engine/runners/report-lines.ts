import { stripVTControlCharacters } from "node:util";
import { type ZodType, z } from "zod";
import { jsonIfAny } from "../base/json";
import type { TestFailure, TestReport, TestResult } from "../task/test-results";

const lineSchema = z.object({
  id: z.string().nullable(),
  file: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().default(""),
  output: z.string().default(""),
  expectsFailure: z.boolean().optional(),
});

// No result is shorter. Skipping the rest keeps a report of millions of tiny lines cheap.
const POSSIBLE_RESULT = /(?<![^\n])[^\n]{37}[^\n]*/g;

export const SEVERITY: Record<TestResult["status"], number> = { passed: 0, skipped: 1, failed: 2 };

/** The failure of a process that died printing an error, from what it printed. */
export function crashFailure(printed: string): TestFailure {
  const output = stripVTControlCharacters(printed.slice(-20_000));
  const lines = output.split("\n").map((line) => line.replace(/^E\s+/, "").trim());
  const errors = lines.filter((line) => /^[\w.]*(Error|Exception)( \[\w+\])?: /.test(line));
  const message = errors.join("\n") || (lines.findLast(Boolean) ?? "The runner ended without reporting any test.");
  return { message, output, whileLoading: true };
}

/** A line of JSON that fits the schema. A run that is killed leaves half a line. */
export function jsonLine<Value>(line: string, schema: ZodType<Value>): Value | undefined {
  return line.startsWith("{") ? schema.safeParse(jsonIfAny(line)).data : undefined;
}

export function parseReportLines(text: string): TestReport {
  const report: TestReport = { tests: new Map(), loadFailures: new Map() };
  for (const [written] of text.matchAll(POSSIBLE_RESULT)) {
    const line = jsonLine(written, lineSchema);
    if (!line) continue;
    if (line.id === null) {
      report.loadFailures.set(line.file, crashFailure(line.output || line.message));
      continue;
    }
    // A test is reported twice when its teardown fails or its name repeats. The worse result counts.
    const earlier = report.tests.get(line.id);
    if (earlier && SEVERITY[earlier.status] >= SEVERITY[line.status]) continue;
    const failure: TestFailure = {
      message: stripVTControlCharacters(line.message),
      output: stripVTControlCharacters(line.output),
      whileLoading: false,
    };
    report.tests.set(line.id, {
      file: line.file,
      status: line.status,
      ...(line.status === "failed" && { failure }),
      ...(line.expectsFailure && { expectsFailure: true }),
    });
  }
  return report;
}

/** The readers of what Bugsmith's own reporters write: a JSON line a result, with a null id where a whole file failed. */
export const REPORT_LINES = {
  parseReport: parseReportLines,
  reportInAwk: `
{ id = field($0, "id"); status = field($0, "status") }
id != "" && status != "" { ended(id, status == "passed" ? PASSED : status == "skipped" ? SKIPPED : FAILED) }`,
};
