import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { getPrediction } from "../../server/grade/submissions/read";
import { tryPatch } from "../../server/grade/submissions/try-patch";
import { eventually, Installation, LOCAL, predictionsFile } from "../integration/installation";
import { nodeBugRepository, temporaryFile } from "../support/repositories";

const SIZE = 10 * MEGABYTE;
const MOST_MB = 300;
const ID = "local__large-7";
const ROWS = 20_000;

const bug = nodeBugRepository("large", { buggy: { "src/rows.js": "0\n".repeat(ROWS), "src/small.js": "0\n" } });
const app = new Installation();

const pieces = (count: number, piece: (index: number) => string) =>
  Array.from({ length: count }, (_, at) => piece(at)).join("");
const header = (path: string, from = `a/${path}`) => `--- ${from}\n+++ b/${path}\n`;
const adding = (path: string, lines: number, line: string) =>
  `${header(path, "/dev/null")}@@ -0,0 +1,${lines} @@\n${`+${line}\n`.repeat(lines)}`;
const lines = Math.floor(SIZE / 3);

const PATCHES: Record<string, () => string> = {
  "short lines in a new file": () => adding("src/new.js", lines, "1"),
  "short lines in an old file": () => `${header("src/small.js")}@@ -1 +1,${lines + 1} @@\n 0\n${"+1\n".repeat(lines)}`,
  "different short lines": () =>
    `${header("src/new.js", "/dev/null")}@@ -0,0 +1,1700000 @@\n${pieces(1_700_000, (at) => `+${at.toString(36)}\n`)}`,
  "one line of short words": () => adding("src/new.js", 1, "1+".repeat(SIZE / 2)),
  "many small files": () => pieces(170_000, (at) => adding(`d${at % 400}/${at}.js`, 1, "1")),
  "many hunks with no context": () =>
    header("src/rows.js") + pieces(ROWS, (at) => `@@ -${at + 1},0 +${at * 166 + 2},165 @@\n${"+1\n".repeat(165)}`),
};

/** Settings under which a process leaves its peak memory in a file as it ends. */
function measuring() {
  const file = temporaryFile("peak", "");
  const hook = `process.on("exit", () => process.argv[1]?.endsWith("bugsmith.js") && require("node:fs").writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  const on = app.with({ ...LOCAL, NODE_OPTIONS: `--require ${temporaryFile("peak.cjs", hook)}` });
  return { on, peakMb: () => Math.round(Number.parseInt(readFileSync(file, "utf8"), 10) / 1024) };
}

beforeAll(async () => {
  await app.verifyAndApprove(bug);
  await app.run("release", "v1");
});

test.for(Object.keys(PATCHES))(`evaluate grades 10 MB of %s in under ${MOST_MB} MB`, async (name) => {
  const { on, peakMb } = measuring();
  const file = predictionsFile({ [ID]: bug.rightPatch + PATCHES[name]() });
  const { json } = await on.run("evaluate", file, "--release", "v1", "--name", name.replaceAll(" ", "-"));
  console.log(`evaluate, ${name}: ${peakMb()} MB`);
  expect(peakMb()).toBeLessThan(MOST_MB);
  expect(json.resolved_ids).toEqual([ID]);
});

test.for(Object.keys(PATCHES))(`a worker grades 10 MB of %s in under ${MOST_MB} MB`, async (name) => {
  const { on, peakMb } = measuring();
  const { context } = app.open();
  const { prediction_id } = tryPatch(context, { id: ID, patch: bug.rightPatch + PATCHES[name](), reuse: false });
  const worker = on.start("worker");
  await eventually(() => expect(getPrediction(context, prediction_id).state).not.toMatch(/queued|running/)).finally(
    () => worker.child.kill(),
  );
  await worker.ended;
  console.log(`worker, ${name}: ${peakMb()} MB`);
  expect(peakMb()).toBeLessThan(MOST_MB);
  expect(getPrediction(context, prediction_id).state).toBe("resolved");
});
