import fc from "fast-check";
import { expect, it } from "vitest";
import { ERROR_FINDER, findIn, searchLog, textFinder } from "./search";
import { bytesOfText, countWindows, indexLines, plainLines, readWindow, WINDOW_BYTES, windowOfLine } from "./windows";

const RUNS = { seed: 5, numRuns: 60 };

/** Runs of short lines, blank lines and enormous ones, with characters of every width, over several windows. */
const logs = fc
  .array(
    fc.tuple(
      fc.constantFrom("a line\n", "\n", "é→😀", "x", "\x1b[31mred\x1b[0m ", "50%\r", "done\r\n", "\ufeff"),
      fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1000, max: 9000 })),
    ),
    { maxLength: 10 },
  )
  .map((runs) => runs.map(([piece, times]) => piece.repeat(times)).join(""));

function windowsOf(text: string) {
  const log = bytesOfText(text);
  return Promise.all(Array.from({ length: countWindows(log.size) }, (_unused, index) => readWindow(log, index)));
}

it("cuts a log into windows that join up to it, with no character or colour code cut in two", () =>
  fc.assert(
    fc.asyncProperty(logs, async (text) => {
      const windows = await windowsOf(text);
      expect(windows.map((window) => window.text).join("") === text).toBe(true);
      for (const { index, text: own, continues } of windows) {
        expect(own === "").toBe(text === "");
        expect(continues).toBe(index > 0 && !windows[index - 1]?.text.endsWith("\n"));
        expect(plainLines(own).join("")).not.toContain("\x1b");
      }
    }),
    RUNS,
  ));

it("finds the window in which any line begins", () =>
  fc.assert(
    fc.asyncProperty(logs, fc.nat(), async (text, pick) => {
      const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
      const index = await indexLines(bytesOfText(text));
      expect(index.lines).toBe(lines.length);
      if (lines.length === 0) return;
      const line = (pick % lines.length) + 1;
      const lengths = (await windowsOf(text)).map((window) => window.text.length);
      let offset = lines.slice(0, line - 1).join("").length;
      const holder = lengths.findIndex((length) => {
        offset -= length;
        return offset < 0;
      });
      expect(windowOfLine(index, line)).toBe(holder);
    }),
    RUNS,
  ));

it("moves no window but the last as a log grows", () =>
  fc.assert(
    fc.asyncProperty(logs, logs, async (text, more) => {
      const before = (await windowsOf(text)).slice(0, -1).map((window) => window.text);
      const after = (await windowsOf(text + more)).slice(0, before.length).map((window) => window.text);
      expect(after).toEqual(before);
    }),
    RUNS,
  ));

it("reads about one window's bytes for any window of a huge log", async () => {
  const asked: number[] = [];
  const read = async (start: number, end: number) => new Uint8Array(asked[asked.push(end - start) - 1] ?? 0).fill(120);
  await readWindow({ size: 2 ** 40, read }, 20_000_000);
  expect(asked).toHaveLength(1);
  expect(asked[0]).toBeLessThan(2 * WINDOW_BYTES);
});

it("finds a text on its line, wherever that is", () =>
  fc.assert(
    fc.asyncProperty(logs, logs, async (before, after) => {
      const text = `${before}\na \x1b[1mNee\x1b[0mdle  (1.0)\n${after}`;
      const { total, first } = await searchLog(bytesOfText(text), textFinder("needle (1.0)"));
      expect({ total, line: first?.line }).toEqual({ total: 1, line: before.split("\n").length + 1 });
    }),
    RUNS,
  ));

it("finds a text that a window's edge cuts in an enormous line", async () => {
  const edge = (await windowsOf("x".repeat(100_000)))[0]?.text.length ?? 0;
  const text = `${"x".repeat(edge - 3)}needle${"x".repeat(60_000)}`;
  expect((await windowsOf(text))[0]?.text.endsWith("nee")).toBe(true);
  expect(await searchLog(bytesOfText(text), textFinder("needle"))).toMatchObject({ total: 1, first: { line: 1 } });
});

it("keeps what a progress bar drew last, and only colour codes are dropped", () => {
  expect(plainLines("10%\r\x1b[32m100%\x1b[0m\r\n\x1b]0;title\x07\x1b[2J\n\r\n")).toEqual([
    "100%",
    "\x1b]0;title\x07\x1b[2J",
    "",
  ]);
});

it.each([
  ["✖ runs a tool (1.2ms)", true],
  ["E   KeyError: 'tool_calls'", true],
  ["    AssertionError [ERR_ASSERTION]: no", true],
  ["--- FAIL: TestLoop (0.00s)", true],
  ["error[E0308]: mismatched types", true],
  ["[ERROR] Tests run: 3, Failures: 1", true],
  ["npm error code ETARGET", true],
  ["tests/test_loop.py::test_steps FAILED", true],
  ["ℹ fail 0", false],
  ["✔ reports a TypeError: not a function", false],
  ["tests/test_loop.py::test_x[ValueError: no] PASSED", false],
  ["Downloading error-ex-1.3.2.tgz", false],
  ["[INFO] Tests run: 3, Failures: 0, Errors: 0", false],
])("takes %j for an error: %s", (line, isError) => {
  expect(findIn(line, ERROR_FINDER).length > 0).toBe(isError);
});
