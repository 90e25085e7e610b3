import { z } from "zod";
import { firstLine, isObject, jsonIfAny, unixText } from "../../../engine/base";
import { LONGEST_TITLE } from "../../../engine/task";
import type { ImportedRecord, ImportFormat } from "../lead";
import {
  commitHash,
  date,
  fields,
  filledFields,
  gitHubAddress,
  label,
  list,
  readFields,
  serialNumber,
  text,
} from "./fields";
import { bareFix, bareIssue, joinPatches, type RawRecord } from "./records";

const commands = list(text).transform((lines) => lines.map((line) => `${line}\n`).join(""));
// A command may open with a bracket, as a list does.
const script = text
  .refine((value) => !/^\s*\[\s*["\]]/.test(value))
  .transform((value) => `${value.trimEnd()}\n`)
  .or(commands)
  .optional();

/** SWE-bench Pro holds some of its texts as JSON strings. */
const prose = text.transform((value) => {
  const inner = /^\s*".*"\s*$/s.test(value) && jsonIfAny(value);
  return typeof inner === "string" ? inner : value;
});

const rowSchema = fields({
  repo: gitHubAddress,
  instance_id: label.optional(),
  pull_number: serialNumber.optional(),
  issue_numbers: list(serialNumber),
  base_commit: commitHash,
  patch: text.optional(),
  test_patch: text.optional(),
  problem_statement: prose.default(""),
  requirements: prose.optional(),
  interface: prose.optional(),
  created_at: date.optional(),
  version: label.optional(),
  language: label.optional(),
  image: label.optional(),
  docker_image: label.optional(),
  FAIL_TO_PASS: list(text),
  PASS_TO_PASS: list(text),
  dockerfile: text.optional(),
  eval_script: text.optional(),
  log_parser: text.optional(),
  setup_cmds: script,
  rebuild_cmds: script,
  test_cmds: script,
  print_cmds: script,
});

const FILE_COLUMNS = [
  "dockerfile",
  "eval_script",
  "log_parser",
  "setup_cmds",
  "rebuild_cmds",
  "test_cmds",
  "print_cmds",
] as const;

function formatOf(row: unknown): ImportFormat {
  const filled = filledFields(row);
  const hasAny = (...names: string[]): boolean => names.some((name) => filled.has(name));
  if (hasAny("testcmds", "setupcmds", "commiturls", "allhintstext")) return "swe_bench_live";
  // SWE-bench 5 has an eval_script too, and with it an eval_type.
  return hasAny("dockerfile", "evalscript") && !hasAny("evaltype") ? "swe_factory" : "swe_bench";
}

function titleAndBody(statement: string): { title: string; body: string } {
  const whole = unixText(statement).trim();
  const title = firstLine(whole);
  // A line too long for a title would lose its end, so it stays in the body.
  return { title, body: title.length > LONGEST_TITLE ? whole : whole.slice(title.length) };
}

/** The tests may need what these columns say, so a solver must be told it. */
function statementOf(row: z.output<typeof rowSchema>): string {
  const sections = Object.entries({ Requirements: row.requirements, Interface: row.interface });
  return [
    row.problem_statement.trimEnd(),
    ...sections.flatMap(([title, body]) => (body ? `## ${title}\n\n${body.trim()}` : [])),
  ].join("\n\n");
}

const testNames = z
  .unknown()
  .optional()
  .transform((tests) => (isObject(tests) ? Object.keys(tests) : []));

const multiRowSchema = fields({
  org: text,
  repo: text,
  number: serialNumber,
  instance_id: label.optional(),
  base: fields({ sha: commitHash }),
  resolved_issues: list(fields({ number: serialNumber, title: text.default(""), body: text.default("") })),
  fix_patch: text.optional(),
  test_patch: text.optional(),
  f2p_tests: testNames,
  n2p_tests: testNames,
  s2p_tests: testNames,
  p2p_tests: testNames,
});

/** A row of Multi-SWE-bench. A test that was absent or skipped before the fix must pass too. */
export function readMultiRow(value: unknown): RawRecord {
  const { org, repo, number, base, resolved_issues, fix_patch, ...row } = readFields(multiRowSchema, value);
  return readRow({
    repo: `${org}/${repo}`,
    instance_id: row.instance_id,
    pull_number: number,
    issue_numbers: resolved_issues.map((issue) => issue.number),
    base_commit: base.sha,
    patch: fix_patch,
    test_patch: row.test_patch,
    problem_statement: resolved_issues.map(({ title, body }) => `${title}\n${body}`).join("\n\n"),
    FAIL_TO_PASS: [...row.f2p_tests, ...row.n2p_tests, ...row.s2p_tests],
    PASS_TO_PASS: row.p2p_tests,
  });
}

/** A row of SWE-bench, SWE-bench-Live or SWE-Factory. */
export function readRow(value: unknown): RawRecord {
  const row = readFields(rowSchema, value);
  const { repo } = row.repo;
  // Seven digits would be a short commit hash.
  const pull = row.pull_number ?? (Number(/-(\d{1,6})$/.exec(row.instance_id ?? "")?.[1]) || null);
  const [first = null, ...others] = new Set(row.issue_numbers);
  const files: ImportedRecord["files"] = FILE_COLUMNS.flatMap((column) => {
    const content = row[column];
    return content ? [{ name: column === "dockerfile" ? "Dockerfile" : column, text: content }] : [];
  });
  return {
    format: formatOf(value),
    repo,
    issues: [
      { ...bareIssue(repo, first, pull), ...titleAndBody(statementOf(row)) },
      ...others.map((number) => bareIssue(repo, number)),
    ],
    fix: {
      ...bareFix(repo, pull),
      ...joinPatches({ patch: row.patch, test_patch: row.test_patch }),
      base_commit: row.base_commit,
    },
    claims: { FAIL_TO_PASS: row.FAIL_TO_PASS, PASS_TO_PASS: row.PASS_TO_PASS },
    facts: {
      Instance: row.instance_id,
      Created: row.created_at,
      Version: row.version,
      Language: row.language,
      Image: row.docker_image ?? row.image,
    },
    files,
  };
}
