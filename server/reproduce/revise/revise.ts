import { posix } from "node:path";
import { draftVersion, mainSourceOf, PACKAGE_TESTS_FOLDER, testsNear, withTest } from "../../engine";
import { CouldNotRun, clip, LIMITS, Refusal, squeezeSpaces } from "../../engine/base";
import { rejectionOf } from "../../engine/checks";
import { isRunnableTest, languageOf, placeFirstTest, renderDockerfile } from "../../engine/languages";
import type { FetchedFix, Task } from "../../engine/ports";
import {
  abridge,
  type BugRequest,
  isRelease,
  mayRevise,
  NEEDS_A_CONTAINER,
  type Prompt,
  type RoundEnding,
  relativePath,
  type TestFile,
  type VersionDraft,
} from "../../engine/task";
import type { Budget, Ports } from "../../platform";
import type { Story } from "../rounds/attempts";
import { relevantPart } from "../rules/log-excerpt";
import type { Used } from "../rules/next";
import { environmentOf, inEnvironmentOf, revisedRecipe, whyRefused, withRecipe } from "../rules/recipe";
import type { ModelAction } from "../rules/round";
import { codeBriefing, manifestsBriefing, section } from "./briefing";
import { converse, type Proposal } from "./converse";

interface Basis {
  request: BugRequest;
  fix: FetchedFix;
  /** What the model was shown. Before any test exists, it has a placeholder for one. */
  draft: VersionDraft;
  hasTest: boolean;
  inContainer: boolean;
}

async function whyMisplaced({ path, content }: TestFile, { fix, draft }: Basis): Promise<string | null> {
  const { language } = draft.content.recipe.toolchain;
  const isPlain = relativePath.safeParse(path).data === path && /^[\w./@+-]{1,300}$/.test(path);
  if (!isPlain || !isRunnableTest(path) || languageOf(path) !== language) {
    return `${clip(JSON.stringify(path), 100)} is not the path of a ${language} test in the project.`;
  }
  if (content.trim() === "" || content.length > LIMITS.testFileBytes) return `${path} is empty or too large.`;
  const taken = [...(await fix.history.listFiles("before")), ...(await fix.history.listFiles("after"))];
  const isInTheWay = (each: string): boolean =>
    each === path || path.startsWith(`${each}/`) || each.startsWith(`${path}/`);
  return taken.some(isInTheWay) ? `${path} is taken. The test needs a file of its own.` : null;
}

async function withWrittenTest(test: TestFile, basis: Basis, ports: Ports): Promise<VersionDraft | RoundEnding> {
  const misplaced = await whyMisplaced(test, basis);
  if (misplaced) return { outcome: "test_rejected", reason: misplaced };
  try {
    const draft = await draftVersion(withTest(basis.request, test), basis.fix, ports, "model");
    return rejectionOf(draft.content.test_flags) ?? draft;
  } catch (error) {
    const isAboutTheTest =
      error instanceof Refusal || (error instanceof CouldNotRun && ["bad_input", "unsupported"].includes(error.why));
    if (!isAboutTheTest) throw error;
    return { outcome: "test_rejected", reason: error.message };
  }
}

/** Makes a draft of what the model proposes, or says why it won't be run. */
async function adopt(proposal: Proposal, basis: Basis, ports: Ports): Promise<VersionDraft | RoundEnding> {
  const { by_rule: _, ...current } = basis.draft;
  const { environment } = proposal;
  const test = proposal.test && {
    ...proposal.test,
    path: posix.normalize(proposal.test.path).replace(/^\/testbed\//, ""),
  };
  if (!test && !basis.hasTest) return { outcome: "test_rejected", reason: "There is no test yet, and it gave none." };

  let { recipe } = current.content;
  if (environment) {
    const refusal = whyRefused(environment, current.content, ports.blobs.readText(current.content.gold_patch_blob));
    if (refusal) return { outcome: "environment_refused", reason: refusal };
    const revised = revisedRecipe(recipe, environment);
    if (renderDockerfile(revised) !== renderDockerfile(recipe)) recipe = revised;
    if (recipe.revised && !basis.inContainer) return { outcome: "environment_refused", reason: NEEDS_A_CONTAINER };
  }

  const draft = test ? await withWrittenTest(test, basis, ports) : current;
  if ("outcome" in draft) return draft;
  // Rules plan anew for a new test, until the model has taken the environment over.
  const own = draft.content.recipe;
  return { ...draft, content: withRecipe(draft.content, recipe.revised ? inEnvironmentOf(own, recipe) : own) };
}

interface ReviseInput extends Story {
  request: BugRequest;
  prompt: Prompt;
  hint: string | null;
  budget: Budget;
  used: Used;
}

interface Revised {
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
