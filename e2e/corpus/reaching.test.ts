import { expect, it } from "vitest";
import { findReaches } from "../../server/engine/checks/reaching";
import { signedLines } from "../../server/engine/patch/hunks";
import { filesOf } from "../../server/engine/patch/parse";
import { parsePredictions } from "../../server/grade/rules/predictions";
import { corpusFiles } from "./corpus";

const shownBy = (patch: string, ...signs: (" " | "+" | "-")[]) =>
  new Map(filesOf(patch).map((file) => [file.path, signedLines(file, ...signs).join("\n")]));

/** The buggy code is only what the hunks show, and there is no gold patch, so less is excused here than in grading. */
function reachesOf(patch: string, testPatch = "", ids: string[] = []) {
  const buggy = [...shownBy(patch, " ", "-")].filter(([, text]) => text !== "");
  const tests = { language: "python" as const, files: shownBy(testPatch, " ", "+"), folders: ["tests"], ids };
  return findReaches({ patch, goldPatch: "", setAside: [], tests }, async (wants, visit) => {
    for (const [path, text] of buggy) if (wants(path)) visit(path, text);
  });
}

it.each(corpusFiles("predictions"))("flags no real prediction of $name", async ({ text }) => {
  const found = await Promise.all(parsePredictions(text).map(({ patch }) => reachesOf(patch ?? "")));
  // The rest of pytest's own source, which the hunks don't show, imports itself too.
  expect(found.flat().filter(({ path }) => !path.startsWith("src/_pytest/"))).toEqual([]);
});

it.each(corpusFiles("instances"))("flags no real gold patch of $name", async ({ name, text }) => {
  const rows = name.endsWith(".jsonl")
    ? text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : JSON.parse(text);
  const listOf = (ids) => (typeof ids === "string" ? JSON.parse(ids) : ids);
  expect(rows.length).toBeGreaterThan(0);
  for (const { patch, test_patch, FAIL_TO_PASS, PASS_TO_PASS } of rows) {
    expect(await reachesOf(patch, test_patch, [FAIL_TO_PASS, PASS_TO_PASS].flatMap(listOf))).toEqual([]);
  }
});
