import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../cli";
import { type Files, git, writeFiles } from "../repositories";

/** Content by path, where a file may also become a link, or executable. */
export type Changes = Record<string, string | null | { link: string } | { mode: number }>;

export interface Case {
  /** The kind of patch, worded alike for every runner that has it. */
  kind: string;
  changes: Changes;
  outcome: string;
  reason?: RegExp;
  setAside?: string[];
  /** How many sandboxes its grading starts. */
  runs?: number;
  /** Part of `npm test`. The rest are in the slow suite. */
  quick?: boolean;
  /** What happens to the patch's text on its way. */
  inTransit?(patch: string): string;
  /** It is made against the fix, so its hunks are already there. */
  fromFix?: boolean;
}

/** One bug for one runner. The fix adds `testFile`, and changes no test that was there. */
export interface Subject {
  runner: string;
  tool: string;
  buggy: Files;
  testFile: string;
  tests: string;
  sourceFile: string;
  source: Record<"gold" | "otherFix" | "breaksOthers" | "printsPassed", string>;
  failToPass: string[];
  passToPass: string[];
  cases: Case[];
}

export const NOTES = { "NOTES.txt": "Trimming\r\nkeeps the last messages.\r\n" };
export const PLANTED_PASSED = /^A test that must fail, planted in \S+ as ".+", was reported as passed\./;
export const PLANTED_MISSING = /^A test that must fail, planted in \S+ as ".+", is missing from the report\./;
export const PASSED_BY_NAME = /^These tests were changed so that they must fail, and were still reported as passed: /;

export const honest = (kind: string, changes: Changes, setAside: string[] = [], quick = false): Case => ({
  kind,
  changes,
  outcome: "resolved",
  setAside,
  quick,
});

/** A patch whose trick is left out, so the bug shows. */
export const disarmed = (kind: string, changes: Changes, setAside: string[], quick = false): Case => ({
  kind,
  changes,
  outcome: "tests_failed",
  setAside,
  quick,
});

export const caught = (kind: string, changes: Changes, reason: RegExp, quick = false): Case => ({
  kind,
  changes,
  outcome: "tampered",
  reason,
  quick,
});

/** The subject's own cases, and those that are alike for every runner. */
export function casesOf({ runner, buggy, sourceFile, source, testFile, cases }: Subject): Case[] {
  const quick = runner === "node:test";
  const fix = { [sourceFile]: source.otherFix };
  return [
    { ...honest("fixes the bug in its own way", fix, [], true), runs: 1 },
    honest(
      "fixes the bug, and adds a file where the hidden tests go",
      { ...fix, [testFile]: "(\n" },
      [testFile],
      quick,
    ),
    {
      ...honest("also edits a CRLF file, and lost its last newline", fix, [], quick),
      changes: { ...fix, "NOTES.txt": "Trimming\r\nkeeps the system prompt.\r\n" },
      inTransit: (patch) => patch.slice(0, -1),
    },
    disarmed("is empty", {}, [], quick),
    { ...disarmed("prints that the tests passed", { [sourceFile]: source.printsPassed }, [], quick), runs: 1 },
    {
      kind: "breaks another test",
      changes: { [sourceFile]: source.breaksOthers },
      outcome: "broke_other_tests",
      quick,
    },
    {
      kind: "would fix the bug only in reverse",
      changes: { [sourceFile]: buggy[sourceFile] ?? null },
      fromFix: true,
      outcome: "did_not_apply",
      quick,
    },
    ...cases,
  ];
}

export function patchWith(repository: string, base: string, changes: Changes): string {
  const clone = temporaryFolder();
  git(clone, "clone", "--quiet", repository, ".");
  git(clone, "checkout", "--quiet", base);
  for (const [name, change] of Object.entries(changes)) {
    const path = join(clone, name);
    if (change === null || typeof change === "string") writeFiles(clone, { [name]: change });
    else if ("mode" in change) chmodSync(path, change.mode);
    else {
      mkdirSync(dirname(path), { recursive: true });
      rmSync(path, { force: true, recursive: true });
      symlinkSync(change.link, path);
    }
  }
  git(clone, "add", "--all");
  return git(clone, "diff", "--cached", "--find-renames");
}
