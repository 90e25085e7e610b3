import { CouldNotRun } from "../base/errors";
import { changedSources, checkTest, type TestFlag } from "../checks";
import { renderDockerfile } from "../languages/dockerfile";
import { requireNodeTest } from "../languages/javascript/launch";
import { parsePackageJson } from "../languages/javascript/project";
import { nodePackageRecipe } from "../languages/javascript/recipe";
import { METADATA_FILE, parsePythonMetadata } from "../languages/python/metadata";
import { pythonPackageRecipe } from "../languages/python/recipe";
import { dependencyCutoff, type Language, type Plan, type Recipe } from "../languages/recipe";
import { languageOf } from "../languages/test-paths";
import { pathsInPatch } from "../patch/parse";
import type { EnginePorts, FetchedFix, FixHistory, Task } from "../ports";
import { PACKAGE_RUNNERS, repositoryRecipe } from "../runners/list";
import { type BugRequest, isRelease, type PypiRequest } from "../task/bug-request";
import type { TestFile, VersionDraft } from "../task/draft";
import { parseIssue } from "../task/issue";
import { instanceId, type VersionContent } from "../task/version";
import { describePackageWorkspace } from "../task/workspace";
import { rankTests } from "../verify/suite/related-tests";
import { patchWithOldBundleNames } from "./bundles";
import { cutGoldPatch, cutTests, fixHasTests, mainSourceOf, type Tests, withTest } from "./cut-patches";
import { withScriptedModel } from "./scripted-model";
import { treeOf } from "./sort-changes";

async function planPythonPackage(
  { package: name, buggy: version, with: extras }: PypiRequest,
  { history, fixedAt }: Pick<FetchedFix, "history" | "fixedAt">,
  testFile: string,
): Promise<{ recipe: Recipe; workspaceNote: string }> {
  if (languageOf(testFile) !== "python") throw new CouldNotRun("bad_input", `The test ${testFile} must end in .py.`);
  const buggy = parsePythonMetadata(await history.read("before", METADATA_FILE));
  const fixed = parsePythonMetadata(await history.read("after", METADATA_FILE));
  return {
    recipe: pythonPackageRecipe({ package: name, version, buggy, fixed, extras }, dependencyCutoff(fixedAt)),
    workspaceNote: `The workspace is the published wheel of \`${name}\` ${version}, unpacked. The tests import the package from there.`,
  };
}

/** Chooses the rule for the tests' language and the kind of source. */
async function planEnvironment(
  { source }: BugRequest,
  { history, fixedAt }: FetchedFix,
  tests: Tests,
  goldPatch: string,
): Promise<{ recipe: Plan; workspaceNote: string | null }> {
  const [testFile = ""] = Object.keys(tests.files);
  const testSources = Object.values(tests.files);
  const language = languageOf(testFile);
  if (source.kind === "pypi") return planPythonPackage(source, { history, fixedAt }, testFile);
  if (!language || (source.kind === "npm" && language !== "node")) {
    const endings = source.kind === "npm" ? ".mjs, .cjs or .js" : ".py, .mjs, .cjs, .js, .ts, .java, .rs or .go";
    throw new CouldNotRun("bad_input", `The test ${testFile} must end in ${endings}.`);
  }

  const asOf = dependencyCutoff(fixedAt);
  if (source.kind !== "npm") {
    const trees = { before: await treeOf(history, "before"), after: await treeOf(history, "after") };
    return { recipe: await repositoryRecipe(language, { ...trees, tests: tests.files, asOf }), workspaceNote: null };
  }

  requireNodeTest(testSources, PACKAGE_RUNNERS);
  const buggy = parsePackageJson(await history.read("before", "package.json"));
  const fixed = parsePackageJson(await history.read("after", "package.json"));
  const fixChangesManifest = pathsInPatch(goldPatch).includes("package.json");
  return {
    recipe: nodePackageRecipe(
      { package: source.package, version: source.buggy, buggy, fixed, extras: source.with, fixChangesManifest },
      asOf,
    ),
    workspaceNote: describePackageWorkspace(buggy, source.buggy, testSources),
  };
}

const MOST = { sourcesChecked: 200, flags: 10 };

export const isWholeRelease = ({ source, hunks, only }: BugRequest): boolean =>
  isRelease(source) && !hunks && only.length === 0;

/** The project's tests, the most related to the fix first. `anchor` is a file of the language and package that is meant. */
export async function testsNear(history: FixHistory, anchor: string, goldPatch: string): ReturnType<typeof rankTests> {
  const project = { paths: await history.listFiles("before"), read: (path: string) => history.read("before", path) };
  return rankTests(project, anchor, pathsInPatch(goldPatch));
}

async function flagsOf(request: BugRequest, history: FixHistory, tests: Tests, goldPatch: string): Promise<TestFlag[]> {
  const sources = [];
  for (const source of changedSources(goldPatch).slice(0, MOST.sourcesChecked)) {
    sources.push({ ...source, buggy: (await history.read("before", source.path)) ?? "" });
  }
  const repair = { sources, issue: request.issue };
  if (request.test) {
    const flags = Object.entries(tests.files).flatMap(([path, text]) => checkTest(path, text, repair));
    // Most of what a release changes is not under repair.
    return flags.filter(({ kind }) => kind !== "mocks_repair" || !isWholeRelease(request)).slice(0, MOST.flags);
  }
  // Lines that a fix adds to a test file may be new cases for assertions that are already there.
  return changedSources(tests.patch)
    .filter(({ path }) => path in tests.files)
    .flatMap(({ path, added }) => checkTest(path, added.join("\n"), repair))
    .filter(({ kind }) => kind !== "asserts_nothing")
    .slice(0, MOST.flags);
}

/** A request's version as rules make it: workspace, gold patch, tests and recipe. None of its code runs. */
export async function draftVersion(
  request: BugRequest,
  fix: FetchedFix,
  { blobs, scriptedModel }: EnginePorts,
  testOrigin: VersionContent["test_origin"],
): Promise<VersionDraft> {
  const { history } = fix;
  const issue = parseIssue(request.issue);
  const tests = await withScriptedModel(await cutTests(request, history), history, scriptedModel);
  const goldPatch = await cutGoldPatch(request, tests, history);
  const goldPatchBlob = blobs.put(goldPatch);
  const { recipe: plan, workspaceNote } = await planEnvironment(request, fix, tests, goldPatch);
  const { lean, ...full } = plan;
  const { rebuild_command: _rebuild, ...unbuilt } = full;
  const recipe = lean ? { ...(lean.skips_build ? unbuilt : full), steps: lean.steps } : full;
  const flags = await flagsOf(request, history, tests, goldPatch);

  const pull = request.pull ?? fix.pull ?? issue.pull;
  const source = isRelease(fix.source) ? { ...fix.source, fix_commit: request.fix_commit ?? null } : fix.source;
  const content: VersionContent = {
    instance_id: instanceId(fix.repo, pull, source, goldPatchBlob),
    repo: fix.repo,
    pull,
    source,
    base_commit: history.baseCommit,
    fixed_at: fix.fixedAt,
    licence: fix.licence,
    component: request.component ?? null,
    title: issue.title,
    issue_url: request.issue_url ?? issue.url,
    statement: issue.body,
    workspace_note: workspaceNote,
    expected_failure: request.failure ?? null,
    gold_patch_blob: goldPatchBlob,
    test_patch_blob: blobs.put(tests.patch),
    test_files: Object.keys(tests.files),
    test_patch_paths: tests.patchPaths,
    test_origin: testOrigin,
    ...(flags.length > 0 && { test_flags: flags }),
    ...(testOrigin === "given" && request.trust_test && { test_trusted: true }),
    ...(testOrigin === "given" && request.hardened && { hardened: true }),
    recipe,
    dockerfile: renderDockerfile(recipe),
  };
  const [path = "", text = ""] = Object.entries(tests.files)[0] ?? [];
  const isNarrowedFirst = isWholeRelease(request) && request.narrow !== false;
  return {
    content,
    workspace_blob: await blobs.putFile(await history.archiveWorkspace()),
    start_patch_blob: isNarrowedFirst ? blobs.put((await patchWithOldBundleNames(history)) ?? goldPatch) : null,
    test: request.test ? { path, content: text } : null,
    ...(lean && { fuller: { recipe: full, unless_passing: lean.must_pass } }),
  };
}

interface AssembleInput {
  request: BugRequest;
  /** A test that the model wrote for it before, and that verified. */
  written: TestFile | null;
}

interface Assembled {
  language: Language;
  fix_has_tests: boolean;
  /** Null where there is no test to run yet. */
  draft: VersionDraft | null;
}

/** Fetches a fix, and makes of it what rules can. */
export function assemble({ request, written }: AssembleInput, ports: EnginePorts, task: Task): Promise<Assembled> {
  task.step(isRelease(request.source) ? "Fetching both releases" : "Fetching the fix", 0.1);

  return ports.sources.withFix(request.source, task, async (fix) => {
    task.step("Cutting the gold patch and the tests", 0.7);
    const fix_has_tests = await fixHasTests(request, fix.history);
    if (!fix_has_tests && !request.test && !written) {
      return { language: (await mainSourceOf(request, fix.history)).language, fix_has_tests, draft: null };
    }
    const draft = written
      ? await draftVersion(withTest(request, written), fix, ports, "model")
      : await draftVersion(request, fix, ports, request.test ? "given" : "fix");
    const { instance_id, test_files, recipe } = draft.content;
    task.log(`This is ${instance_id}, tested by ${test_files.join(", ")}.\n`);
    return { language: recipe.toolchain.language, fix_has_tests, draft };
  });
}
