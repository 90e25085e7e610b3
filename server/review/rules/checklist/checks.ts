import { z } from "zod";
import { clip, plural } from "../../../engine/base";
import { isUnsound, type TestFlag } from "../../../engine/checks";
import {
  type BuildRecord,
  editedCode,
  type Finding,
  listParts,
  RUNS_PER_SIDE,
  type RunRecord,
  type StoredSuite,
  suiteTests,
  testsIn,
  type VersionContent,
} from "../../../engine/task";
import { isBare, passagesOnTheCure, type Reading } from "../fairness/statement";
import { whoMatches } from "../reported-failure";
import type { Leak } from "./leak";
import { alike } from "./similarity";

type LicenceKind = "permissive" | "copyleft" | "unknown";

const PERMISSIVE =
  /^(the )?(MIT(-0)?|ISC|0BSD|BSD([- ][23]-Clause)?|Apache( Software)?( License)?,?([- ](Version |v)?2(\.0)?)?|Unlicense|CC0-1\.0|Zlib|BSL-1\.0|PSF-2\.0|Python-2\.0|BlueOak-1\.0\.0)( Licen[cs]e)?$/i;
const COPYLEFT =
  /^(GNU )?([AL]?GPL|MPL|EPL|EUPL|CDDL|OSL|CC-BY-SA)(?![a-uw-z])|General Public License|^Mozilla Public/i;
const FREEST_FIRST: readonly LicenceKind[] = ["permissive", "copyleft", "unknown"];

function kindOfOne(name: string): LicenceKind {
  return PERMISSIVE.test(name) ? "permissive" : COPYLEFT.test(name) ? "copyleft" : "unknown";
}

/** Of an SPDX expression or a package's own wording. A choice is as free as its freest part, and a sum as its least free. */
export function licenceKind(licence: string | null): LicenceKind {
  const text = licence ?? "";
  const rank = (name: string): number => FREEST_FIRST.indexOf(kindOfOne(name.replace(/[()]/g, "").trim()));
  const ranks = text.split(/ (?:AND|OR) /).map(rank);
  // One that mixes the two is read as a sum, which never makes it freer than it is.
  return FREEST_FIRST[text.includes(" AND ") ? Math.max(...ranks) : Math.min(...ranks)] ?? "unknown";
}

export const checkSchema = z.object({
  id: z.enum([
    "reproduces",
    "stable",
    "failure_matches",
    "guarded",
    "set_aside",
    "breaks_tests",
    "offline",
    "fix_absent",
    "statement",
    "leak",
    "cure",
    "bare",
    "untold",
    "new_names",
    "strict",
    "weak",
    "gold_short",
    "test_flags",
    "duplicate",
    "licence",
    "model_test",
    "model_statement",
    "hardened",
    "model_dockerfile",
    "edited",
  ]),
  state: z.enum(["passed", "look", "failed", "not_checked"]),
  text: z.string(),
});
export type Check = z.infer<typeof checkSchema>;

export const duplicateSchema = z.object({
  instance_id: z.string(),
  title: z.string(),
  same_fix: z.boolean().describe("It has the same fix, by the rule that a release goes by"),
  patch: z.number().describe("The share of the two gold patches' changes that is in both, from 0 to 1"),
  statement: z.number().describe("The same for the statements"),
});
export type Duplicate = z.infer<typeof duplicateSchema>;

export const check = (id: Check["id"], state: Check["state"], text: string): Check => ({ id, state, text });

export interface Ran {
  finding: Finding;
  suite?: StoredSuite | null;
  build: BuildRecord;
  runs: Record<"before" | "after", readonly Pick<RunRecord, "ending">[]>;
}

const STABILITY_UNCHECKED = check("stable", "not_checked", "Repeats: not run");
const MATCH_UNCHECKED = check("failure_matches", "not_checked", "Reported failure: not checked");

function reproduces({ finding }: Ran): Check {
  if (finding.state !== "verified") return check("reproduces", "failed", finding.reason);
  const count = testsIn(finding, "fail_to_pass").length;
  return check("reproduces", "passed", `${plural(count, "test passes", "tests pass")} only with the fix`);
}

function stable({ finding, runs }: Ran): Check {
  const flaky = testsIn(finding, "flaky").length;
  if (finding.cause === "flaky") return check("stable", "failed", `${plural(flaky, "test is", "tests are")} flaky`);
  if (flaky > 0) return check("stable", "look", `${plural(flaky, "flaky test is", "flaky tests are")} left out`);
  const repeats = Math.min(runs.before.length, runs.after.length);
  if (repeats < RUNS_PER_SIDE) return STABILITY_UNCHECKED;
  return finding.tests.length > 0
    ? check("stable", "passed", `The same results in ${repeats} runs a side`)
    : check("stable", "not_checked", "Repeats: no results to compare");
}

function failureMatches({ finding: { match } }: Ran): Check {
  if (!match) return MATCH_UNCHECKED;
  const bySomeone = match.call_id ? ", says the model" : "";
  return {
    matched: check("failure_matches", "passed", `The failure is the reported one${bySomeone}`),
    mismatch: check("failure_matches", "failed", `Not the reported failure${bySomeone}`),
    unclear: check("failure_matches", "look", "Is this the reported failure?"),
  }[match.verdict === "matched" && whoMatches(match) === "reviewer" ? "unclear" : match.verdict];
}

function otherTests({ finding, suite }: Ran): Check[] {
  if (finding.state !== "verified") return [];
  const guards = testsIn(finding, "pass_to_pass").length + suiteTests(suite).length;
  const setAside = testsIn(finding, "set_aside").length;
  const broken = testsIn(finding, "pass_to_fail").length + (suite?.evidence?.broken_by_fix.length ?? 0);
  return [
    guards > 0
      ? check("guarded", "passed", `${plural(guards, "other test keeps", "other tests keep")} passing`)
      : check("guarded", "look", "No other test guards the rest"),
    ...(setAside > 0 ? [check("set_aside", "look", `${plural(setAside, "test is", "tests are")} set aside`)] : []),
    ...(broken > 0 ? [check("breaks_tests", "look", `The fix breaks ${plural(broken, "test")}`)] : []),
  ];
}

function offline({ build: { sandbox } }: Ran): Check {
  return sandbox === "local"
    ? check("offline", "look", "Ran locally, not offline")
    : check("offline", "passed", `Ran offline, in ${sandbox === "docker" ? "Docker" : "Podman"}`);
}

function fixAbsent({ build: { sandbox, fix_search } }: Ran): Check {
  if (sandbox === "local") return check("fix_absent", "not_checked", "No image built to search for the fix");
  if (!fix_search) return check("fix_absent", "not_checked", "Fix in the image: not checked");
  return {
    absent: check("fix_absent", "passed", "The fix is not in the image"),
    found: check("fix_absent", "failed", "The image holds the fix"),
    cant_tell: check("fix_absent", "look", "Fix in the image: can't tell"),
  }[fix_search.verdict];
}

/** What a verification shows. With none, each line says that it has not been checked. */
export function runChecks(ran: Ran | null): Check[] {
  if (ran) return [reproduces(ran), stable(ran), failureMatches(ran), ...otherTests(ran), offline(ran), fixAbsent(ran)];
  return [
    check("reproduces", "not_checked", "It has not been run"),
    STABILITY_UNCHECKED,
    MATCH_UNCHECKED,
    check("offline", "not_checked", "Offline: not run"),
    check("fix_absent", "not_checked", "Fix in the image: not checked"),
  ];
}

export const NO_STATEMENT = check("statement", "failed", "It needs a statement");

export function leakCheck({ links, lines, added_lines }: Leak): Check {
  if (links.length > 0) return check("leak", "failed", "The statement links to the fix");
  if (added_lines === 0) return check("leak", "not_checked", "Leak: no new code to look for");
  if (lines === 0) return check("leak", "passed", "The statement doesn't quote the fix");
  const state = lines * 2 >= added_lines ? "failed" : "look";
  return check("leak", state, `Statement overlaps ${plural(lines, "line")} of the fix`);
}

/** Lines that appear only where rules or the model have found something. */
export function statementChecks(statement: string, reading: Reading | null): Check[] {
  const passages = passagesOnTheCure(statement).length + (reading?.gives_away.length ?? 0);
  const untold = reading?.untold.length ?? 0;
  return [
    passages > 0 && check("cure", "look", "The statement may tell the cause or the cure"),
    isBare(statement) && check("bare", "look", "The statement says little beyond its title"),
    untold > 0 && check("untold", "look", `The statement leaves out ${plural(untold, "tested behaviour")}`),
  ].filter((line) => line !== false);
}

export function newNamesCheck(newNames: readonly TestFlag[]): Check {
  return newNames.length > 0
    ? check("new_names", "look", `Tests lean on ${plural(newNames.length, "new name")}`)
    : check("new_names", "passed", "No new names found in the tests");
}

/** `duplicates` has the nearest first. */
export function duplicateCheck([nearest]: readonly Duplicate[]): Check {
  if (!nearest) return check("duplicate", "passed", "No near duplicate");
  if (nearest.same_fix) return check("duplicate", "failed", "Another instance has this fix");
  const part = nearest.patch >= nearest.statement ? "patch" : "statement";
  return check("duplicate", "look", `Near duplicate: ${part} ${alike(nearest[part])} alike`);
}

export function licenceCheck(licence: string | null): Check {
  if (!licence) return check("licence", "look", "Licence unknown");
  const kind = licenceKind(licence);
  const name = clip(licence, 40);
  if (kind === "unknown") return check("licence", "look", `Licence of unknown kind: ${name}`);
  return kind === "permissive"
    ? check("licence", "passed", `Permissive licence: ${name}`)
    : check("licence", "look", `Copyleft licence: ${name}`);
}

/** Lines that appear only where they apply. */
export function cautions(content: VersionContent): Check[] {
  const { test_flags = [], test_origin, recipe } = content;
  const edited = editedCode(content).filter((part) => part !== "test" || content.hardened === undefined);
  const doubts = test_flags.filter(isUnsound).length;
  return [
    doubts > 0 && check("test_flags", "look", `${plural(doubts, "thing")} to check in the test`),
    test_origin === "model" &&
      check("model_test", "look", `A model ${edited.includes("test") ? "first " : ""}wrote the test`),
    content.restated === true && check("model_statement", "look", "A model drafted the statement"),
    content.hardened !== undefined && check("hardened", "look", "A model has worked on the tests"),
    recipe.revised === true && check("model_dockerfile", "look", "A model revised the Dockerfile"),
    edited.length > 0 && check("edited", "look", `A curator edited the ${listParts(edited)}`),
  ].filter((line) => line !== false);
}
