import { Refusal } from "../../../engine/base";
import { relativePath } from "../../../engine/task";
import { readIssue } from "./agentbug-smith";
import { date, fields, flag, label, readFields, refuse, text } from "./fields";
import { type FolderFile, type FolderFormat, fromJsonFile, logTextOf, onlyFile, textOf } from "./files";
import { hideAssigned, injectedKeys } from "./injected-keys";
import type { RawRecord } from "./records";

const FOLDER_NAME = /^issue_\d+_(?:.*_)?\d{8}T\d{6}Z$/i;
const FILES = {
  issue: /^issue_\d+\.json$/i,
  test: /^agentsmith_fail2pass_\d+(?:\.test|\.spec)?\.(?:py|[cm]?[jt]sx?)$/i,
  summary: /^summary\.json$/i,
  usage: /^agentsmith_stat\.json$/i,
  dockerfile: /^env\.dockerfile$/i,
  rounds: /^f2p\.txt$/i,
  builds: /^dockerbuild\.txt$/i,
  log: /^run\.log$/i,
};

const OUTCOMES: Record<string, string> = {
  f2p: "failed before the fix and passed after it",
  f2f: "failed before and after the fix",
  p2p: "passed before and after the fix",
  p2f: "passed before the fix and failed after it",
  error: "could not be run",
};

const summarySchema = fields({
  f2p_succeeded: flag.optional(),
  test_relpath: text
    .transform((path) => path.replaceAll("\\", "/"))
    .pipe(relativePath)
    .refine((path) => !/^([a-z]:|~)|(^|\/)\.git\//i.test(path), "must be a path inside the project")
    .optional(),
});

const usageSchema = fields({
  session_start: date.optional(),
  session_end: date.optional(),
  usage_delta: fields({
    model: label.optional(),
    input_tokens: label.optional(),
    output_tokens: label.optional(),
    requests_count: label.optional(),
    cost: label.optional(),
  }).optional(),
});

function usageFacts(file: FolderFile | undefined): RawRecord["facts"] {
  if (!file) return {};
  try {
    const {
      session_start,
      session_end,
      usage_delta: usage,
    } = fromJsonFile(file, (value) => readFields(usageSchema, value));
    const dollars = Number(usage?.cost);
    return {
      Model: usage?.model,
      Cost: Number.isFinite(dollars) ? `$${dollars.toFixed(4)}` : usage?.cost,
      "Input tokens": usage?.input_tokens,
      "Output tokens": usage?.output_tokens,
      Requests: usage?.requests_count,
      Started: session_start,
      Ended: session_end,
    };
  } catch (error) {
    // The bug is whole without its makers' costs.
    if (error instanceof Refusal) return { "Not read": error.message };
    throw error;
  }
}

function verdictOf(
  roundsLog: string,
  succeeded: boolean | undefined,
): { reproduced: boolean | null; facts: RawRecord["facts"] } {
  const rounds = [...roundsLog.matchAll(/\bf2p_round=\d+\s+outcome=(f2p|f2f|p2p|p2f|error)\b/gi)];
  const outcome = rounds.at(-1)?.[1]?.toLowerCase();
  if (outcome === undefined) return { reproduced: succeeded ?? null, facts: {} };
  const reproduced = outcome === "f2p";
  const disagrees = succeeded !== undefined && succeeded !== reproduced;
  return {
    reproduced,
    facts: {
      Outcome: `${outcome}: ${OUTCOMES[outcome]}`,
      Rounds: String(rounds.length),
      Disagreement: disagrees
        ? `summary.json has f2p_succeeded ${succeeded}, but the last round in f2p.txt is ${outcome}`
        : undefined,
    },
  };
}

function read(_folderName: string, files: readonly FolderFile[]): RawRecord {
  const file = (kind: keyof typeof FILES): FolderFile | undefined => onlyFile(files, FILES[kind]);
  const shown = (["dockerfile", "rounds", "builds", "log"] as const).flatMap((kind) => {
    const found = file(kind);
    return found
      ? [{ kind, name: found.name.toLowerCase(), text: kind === "dockerfile" ? textOf(found) : logTextOf(found) }]
      : [];
  });
  const keys = injectedKeys(shown.map((each) => each.text));

  const issueFile = file("issue") ?? refuse("it looks like an instance folder, but has no issue_<number>.json");
  const raw = fromJsonFile(issueFile, (value) => readIssue(value, "agentbug_smith_issue"));
  const summaryFile = file("summary");
  const testFile = file("test");
  const summary = summaryFile && fromJsonFile(summaryFile, (value) => readFields(summarySchema, value));
  const { reproduced, facts } = verdictOf(
    shown.find(({ kind }) => kind === "rounds")?.text ?? "",
    summary?.f2p_succeeded,
  );

  const content = testFile ? textOf(testFile) : "";
  const path = summary?.test_relpath ?? `tests/${testFile?.name.toLowerCase()}`;
  const test = content.trim() === "" ? null : { path, content };
  return {
    ...raw,
    format: "live_harness_bench",
    test,
    claims: { ...raw.claims, reproduced },
    facts: {
      ...facts,
      ...usageFacts(file("usage")),
      "Test path": test && !summary?.test_relpath ? "Assumed, as no summary.json gives it" : undefined,
    },
    files: shown.map(({ name, text: whole }) => ({ name, text: hideAssigned(whole, keys) })),
    secrets: keys.secrets,
  };
}

const takes = (fileName: string): boolean => Object.values(FILES).some((pattern) => pattern.test(fileName));

function matches(folderName: string, fileNames: readonly string[]): boolean {
  const count = (...patterns: RegExp[]): number =>
    fileNames.filter((name) => patterns.some((each) => each.test(name))).length;
  if (FOLDER_NAME.test(folderName)) return fileNames.some(takes);
  // Any folder may have a summary.json or a run.log.
  return count(FILES.test, FILES.rounds) > 0 || (count(FILES.issue) === 1 && fileNames.filter(takes).length > 1);
}

export const liveHarnessBench: FolderFormat = { matches, takes, read };
