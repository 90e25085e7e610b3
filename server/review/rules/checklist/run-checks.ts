import { plural } from "../../../engine/base";
import type { BuildRecord, Finding, RunRecord, StoredSuite } from "../../../engine/task";
import { RUNS_PER_SIDE, suiteTests, testsIn } from "../../../engine/task";
import { whoMatches } from "../reported-failure";
import { type Check, check } from "./check";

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
