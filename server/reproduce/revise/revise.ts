import { posix } from "node:path";
import { draftVersion, mainSourceOf, PACKAGE_TESTS_FOLDER, testsNear, withTest } from "../../engine";
import { clip, squeezeSpaces } from "../../engine/base";
import { placeFirstTest } from "../../engine/languages";
import type { FetchedFix, Task } from "../../engine/ports";
import type { BugRequest, Prompt, RoundEnding, TestFile, VersionDraft } from "../../engine/task";
import { abridge, isRelease, mayRevise } from "../../engine/task";
import type { Budget, Ports } from "../../platform";
import type { Used } from "../rules/budget";
import { relevantPart } from "../rules/log-excerpt";
import { environmentOf } from "../rules/revise-recipe";
import type { ModelAction } from "../rules/round";
import { adopt } from "./adopt";
import { codeBriefing, manifestsBriefing } from "./briefing";
import { converse } from "./converse";
import { section } from "./look-up";

export interface ReviseInput {
  request: BugRequest;
  action: ModelAction;
  prompt: Prompt;
  /** The newest, or null while there is no test. */
  draft: VersionDraft | null;
  /** A test of the model's that was rejected since. */
  rejected: TestFile | null;
  /** A line for each round so far. */
  rounds: string[];
  logs: { title: string; blob: string }[];
  hint: string | null;
  budget: Budget;
  used: Used;
}

export interface Revised {
  note: string;
  result: VersionDraft | RoundEnding;
  /** The test that it proposed, also where that is not run. */
  test: TestFile | null;
  /** Why no round should follow. */
  stopped?: string;
}

const ROOM = { issue: 8000, patch: 12_000, test: 10_000, logs: 10_000 };
const NONE = "(none)";

const STEPS: Record<ModelAction, string> = {
  repair_environment: "Asking the model to repair the environment",
  write_test: "Asking the model for a test",
  revise_both: "Asking the model to revise the test and the environment",
};

/** The version that rules would make with a test like its neighbours, which tells the model the runner and the steps. */
async function draftWithPlaceholder(request: BugRequest, fix: FetchedFix, ports: Ports): Promise<VersionDraft> {
  const source = await mainSourceOf(request, fix.history);
  const [near] = await testsNear(fix.history, source.path, await fix.history.diff([source.path]));
  const usual = placeFirstTest(source, await fix.history.listFiles("before"));
  const path = isRelease(request.source) ? `${PACKAGE_TESTS_FOLDER}/${posix.basename(usual)}` : (near?.path ?? usual);
  const content = (await fix.history.read("before", path)) ?? "\n";
  return draftVersion(withTest(request, { path, content }), fix, ports, "model");
}

function testText({ draft, rejected }: ReviseInput, { blobs }: Ports): string {
  const shown = (title: string, text: string): string => section(title, abridge(text, ROOM.test));
  const current = draft?.test
    ? shown(draft.test.path, draft.test.content)
    : draft && shown("the fix's own tests", blobs.readText(draft.content.test_patch_blob));
  const turnedDown = rejected && shown(`${clip(rejected.path, 200)}, which was rejected`, rejected.content);
  return [current, turnedDown].filter(Boolean).join("\n\n") || NONE;
}

/** One round with the model. For a repair of the environment alone, it is shown neither the issue nor the fix. */
export function revise(input: ReviseInput, ports: Ports, task: Task): Promise<Revised> {
  const { request, action, prompt, budget, used } = input;
  task.step("Fetching the fix", 0.05);
  return ports.sources.withFix(request.source, task, async (fix): Promise<Revised> => {
    const { history } = fix;
    const draft = input.draft ?? (await draftWithPlaceholder(request, fix, ports));
    const { recipe, test_files, title, statement, workspace_note, expected_failure } = draft.content;
    const [testFile = ""] = test_files;
    const inContainer = mayRevise((await ports.sandboxes.status(recipe.toolchain, task.signal)).kind);
    const mayWriteTest = action !== "repair_environment";

    const logs = input.logs.map(({ title, blob }) =>
      section(title, relevantPart(ports.blobs.readText(blob), ROOM.logs / input.logs.length)),
    );
    const data: Record<string, string> = {
      repo: fix.repo,
      command: `${recipe.runner}, as \`${recipe.test_command} ${input.draft ? test_files.join(" ") : testFile}\``,
      environment: JSON.stringify(environmentOf(recipe), null, 1),
      rounds: input.rounds.join("\n") || NONE,
      logs: logs.join("\n\n") || NONE,
      hint: input.hint ?? NONE,
    };
    const goldPatch = ports.blobs.readText(draft.content.gold_patch_blob);
    if (mayWriteTest) {
      const expected = expected_failure && `The failing test's output must hold: ${expected_failure}`;
      data.issue = [abridge(`# ${title}\n\n${statement}`, ROOM.issue), workspace_note, expected]
        .filter(Boolean)
        .join("\n\n");
      data.patch = abridge(goldPatch, ROOM.patch);
      data.test = testText(input, ports);
      const wish = action === "write_test" ? "Write the test." : "Revise the test, the environment or both.";
      data.request = inContainer ? wish : `${wish} The environment can't be changed here.`;
    }
    const nearest = mayWriteTest ? (await testsNear(history, testFile, goldPatch)).map(({ path }) => path) : [];
    const project = await (mayWriteTest
      ? codeBriefing(history, goldPatch, nearest)
      : manifestsBriefing(history, testFile));

    task.step(STEPS[action], 0.3);
    const conversation = { prompt, data, project, mayWriteTest, budget, used };
    const proposal = await converse(conversation, { model: ports.model, history }, task);
    if ("unanswered" in proposal) {
      return { note: "", test: null, result: { outcome: "no_answer", reason: proposal.unanswered } };
    }
    const note = clip(squeezeSpaces(proposal.note), 1000).toWellFormed();
    const test = proposal.test ?? null;
    task.log(`${note}\n`);
    if (!test && !proposal.environment) {
      const result: RoundEnding = { outcome: "no_answer", reason: "The model proposed no change." };
      return { note: "", test, result, stopped: `The model gave up: ${note}` };
    }
    const basis = { request, fix, draft, hasTest: input.draft !== null, inContainer };
    return { note, test, result: await adopt(proposal, basis, ports) };
  });
}
