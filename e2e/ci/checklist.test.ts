import { expect, test } from "vitest";
import { renderDockerfile } from "../../server/engine/languages/dockerfile";
import { type Verified, verify } from "../../server/engine/verify/verify";
import { findVersion } from "../../server/reproduce/versions/evidence";
import { recordVerification, recordVersion } from "../../server/reproduce/versions/record";
import { getChecklist, getLicenceFiles } from "../../server/review/checklist/read";
import { getInstance } from "../../server/review/instances/read";
import { Installation } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import {
  BUG_TEST,
  nodeBugRepository,
  PASSING_TESTS,
  temporaryFile,
  toolsSource,
  toolsTest,
} from "../support/repositories";

const FIX = 'JSON.parse(call.arguments || "{}")';
const SETTINGS = { may_run_unisolated: false, timeout_seconds: 120 };
const QUIET_TASK = { signal: new AbortController().signal, log() {}, step() {} };

const linesOf = ({ checks }) => Object.fromEntries(checks.map(({ id, state, text }) => [id, `${state}: ${text}`]));

/** Makes the current version one with these changes. */
function edit(context, id: string, changes: object) {
  const { candidate_id, content, workspace_blob } = findVersion(context, getInstance(context, id).version);
  recordVersion(context, candidate_id, { ...content, ...changes }, workspace_blob);
}

test("each line tells a sound instance from a doubtful one", async () => {
  const bugsmith = new Installation();
  const { context } = bugsmith.open();
  // Far enough from the change that the patch doesn't show it.
  const farAway = `${"\n".repeat(8)}export const longestWait = Math.max(1000, 2000);\n`;
  const sound = nodeBugRepository("sound", {
    buggy: {
      LICENSE: "Permission is hereby granted, free of charge",
      "src/tools.js": toolsSource("JSON.parse(call.arguments)") + farAway,
    },
    fixed: { "src/tools.js": `${toolsSource(FIX)}const longestWait2 = Math.max(1000, 2000);\n${farAway}` },
  });
  const quotesBuggyCode = temporaryFile("issue.md", `${sound.issue}\nIt waits for \`Math.max(1000, 2000)\`.`);
  await bugsmith.reproduce({ ...sound, issueFile: quotesBuggyCode }, "--whole-patch");
  const first = await getChecklist(context, "local__sound-7");
  expect(linesOf(first)).toEqual({
    reproduces: "passed: 1 test passes only with the fix",
    stable: "passed: The same results in 3 runs a side",
    strict: "not_checked: Fairness: not probed",
    failure_matches: "passed: The failure is the reported one",
    guarded: "passed: 2 other tests keep passing",
    offline: "look: Ran locally, not offline",
    fix_absent: "not_checked: No image built to search for the fix",
    leak: "passed: The statement doesn't quote the fix",
    new_names: "passed: No new names found in the tests",
    duplicate: "passed: No near duplicate",
    licence: "passed: Permissive licence: MIT",
  });

  const runs = JSON.stringify(`${temporaryFolder()}/runs`);
  const flaky = `test("passes every other time", async () => {
  const { appendFileSync, statSync } = await import("node:fs");
  appendFileSync(${runs}, "x");
  assert.equal(statSync(${runs}).size % 2, 0);
});`;
  const usesNewName = `test("has a default", async () => {
  assert.equal((await import("../src/tools.js")).noArguments, "{}");
});`;
  const doubtful = nodeBugRepository("doubtful", {
    buggy: { COPYING: "GNU General Public License Version 3" },
    fixed: {
      "src/tools.js": `${toolsSource(FIX)}export const noArguments = "{}";\n`,
      "test/tools.test.js": toolsTest(PASSING_TESTS, BUG_TEST, flaky, usesNewName),
    },
  });
  const leaks = temporaryFile("issue.md", `${doubtful.issue}\nTry \`${FIX}\`.`);
  await bugsmith.reproduce({ ...doubtful, issueFile: leaks }, "--whole-patch", "--failure", "Out of tokens");
  const second = await getChecklist(context, "local__doubtful-7");
  expect(linesOf(second)).toMatchObject({
    reproduces: expect.stringMatching(/^failed: .* for another reason/),
    stable: "look: 1 flaky test is left out",
    failure_matches: "failed: Not the reported failure",
    leak: "failed: Statement overlaps 1 line of the fix",
    new_names: "look: Tests lean on 1 new name",
    duplicate: expect.stringMatching(/^look: Near duplicate: statement [5-9]\d% alike/),
    licence: "look: Copyleft licence: GPL-3.0",
  });
  expect(second.leak.overlaps).toEqual([{ passage: FIX, path: "src/tools.js", line: `const input = ${FIX};` }]);
  expect(second.duplicates).toMatchObject([{ instance_id: "local__sound-7", same_fix: false }]);
  expect(await getLicenceFiles(context, "local__doubtful-7")).toEqual([
    { path: "COPYING", text: "GNU General Public License Version 3" },
  ]);

  const { source } = getInstance(context, "local__doubtful-7").content;
  edit(context, "local__sound-7", { statement: "Fixed by #7.", licence: null, source });
  expect(linesOf(await getChecklist(context, "local__sound-7"))).toMatchObject({
    stable: "not_checked: Repeats: not run",
    leak: "failed: The statement links to the fix",
    duplicate: "failed: Another instance has this fix",
    licence: "look: Licence unknown",
  });
  const earlier = await getChecklist(context, "local__sound-7", first.verification_id);
  expect(earlier).toMatchObject({ version: first.version, leak: first.leak });

  await expect(getChecklist(context, "local__sound-7", second.verification_id)).rejects.toThrow("is not of");
  await expect(getChecklist(context, "nothing")).rejects.toThrow("There is no instance");
  const submitter = { ...context, caller: { ...context.caller, role: "submitter" as const } };
  await expect(getChecklist(submitter, "local__sound-7")).rejects.toThrow("This is for curators");
  await expect(getLicenceFiles(submitter, "local__sound-7")).rejects.toThrow("This is for curators");
});

test("a rule's image is searched for the fix, and what is found is only recorded", async (test) => {
  skipIfMissing(test, missingEngine("node"));
  const bugsmith = new Installation(WITH_ENGINE);
  const { context, ports } = bugsmith.open();
  const { instance_id: id } = (await bugsmith.reproduce(nodeBugRepository("image"), "--whole-patch")).json;
  expect(linesOf(await getChecklist(context, id))).toMatchObject({
    offline: expect.stringMatching(/^passed: Ran offline/),
    fix_absent: "passed: The fix is not in the image",
  });

  const fixed = Buffer.from(toolsSource(FIX)).toString("base64");
  const run = `mkdir -p ../env && echo ${fixed} | base64 -d >../env/later.mjs && git hash-object -w ../env/later.mjs`;
  const { recipe: clean } = getInstance(context, id).content;
  const recipe = { ...clean, steps: [...clean.steps, { why: "Installs a later release.", run }] };
  edit(context, id, { recipe, dockerfile: renderDockerfile(recipe) });
  const target = { ...findVersion(context, getInstance(context, id).version), ...SETTINGS };
  const verified = await verify({ target, screens: false, match_prompt: null, earlier_match: null }, ports, QUIET_TASK);
  recordVerification(context, { version: target.hash, job_id: 1, ...(verified as Verified) });

  expect(linesOf(await getChecklist(context, id))).toMatchObject({
    reproduces: expect.stringMatching(/^passed/),
    fix_absent: "failed: The image holds the fix",
  });
  const log = context.blobs.readText(getInstance(context, id).verification.build.fix_search.log_blob);
  expect(log).toMatch(/^Found in git object \w{40}\nFound in \/env\/later\.mjs$/m);
  expect(log).toContain(FIX);
});
