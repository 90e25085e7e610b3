import { CouldNotRun } from "../base/errors";
import { requireNodeTest } from "../languages/javascript/choose-runner";
import { parsePackageJson } from "../languages/javascript/package-json";
import { nodePackageRecipe } from "../languages/javascript/recipe";
import { METADATA_FILE, parsePythonMetadata } from "../languages/python/metadata";
import { pythonPackageRecipe } from "../languages/python/recipe";
import { dependencyCutoff, type Recipe } from "../languages/recipe";
import { languageOf } from "../languages/test-paths";
import type { Tree } from "../languages/tree";
import { pathsInPatch } from "../patch/parse";
import type { FetchedFix, FixHistory, Side } from "../ports/source";
import { PACKAGE_RUNNERS, repositoryRecipe } from "../runners/list";
import type { BugRequest, PypiRequest } from "../task/bug-request";
import { describePackageWorkspace } from "../task/workspace-note";
import type { Tests } from "./cut-patches";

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

export async function treeOf(history: FixHistory, side: Side): Promise<Tree> {
  const paths = new Set(await history.listFiles(side));
  return { paths, read: async (path) => (paths.has(path) ? history.read(side, path) : undefined) };
}

/** Chooses the rule for the tests' language and the kind of source. */
export async function planEnvironment(
  { source }: BugRequest,
  { history, fixedAt }: FetchedFix,
  tests: Tests,
  goldPatch: string,
): Promise<{ recipe: Recipe; workspaceNote: string | null }> {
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
