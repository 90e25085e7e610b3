import { expect, test } from "vitest";
import { answerOf, printsOf } from "./check-image";

const adding = (line: string) =>
  printsOf(`--- a/a.py\n+++ b/a.py\n@@ -1 +1,2 @@\n def run_tool_call(tools, call):\n+${line}\n`);
const PRINTS = adding("    arguments = call.arguments or {}");
const CLEAN = { finished: "", searched: "12\n", commits: "1\n" };

test.each([
  ["a finished search that found nothing", PRINTS, CLEAN, "absent"],
  ["a copy", PRINTS, { ...CLEAN, fixed: "/env/a.py\n", certain: "/env/a.py\n" }, "found"],
  ["a patch with no telling line", adding("    return"), CLEAN, "cant_tell"],
  ["a search that was cut short", PRINTS, { searched: "12\n" }, "cant_tell"],
  ["a search of no files", PRINTS, { ...CLEAN, searched: "0\n" }, "cant_tell"],
  ["lines that the buggy file has too", PRINTS, { ...CLEAN, fixed: "/env/a.py\n" }, "cant_tell"],
  ["later commits", PRINTS, { ...CLEAN, commits: "2\n" }, "cant_tell"],
])("%s", (_name, prints, outputs, verdict) => {
  expect(answerOf(prints, outputs).verdict).toBe(verdict);
});
