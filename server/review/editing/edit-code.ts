import { CouldNotRun, isPlainText, LIMITS, listSome, Refusal, withLf, withLineEndsOf } from "../../engine/base";
import { isRunnableTest, isTestPath, languageOf, scriptedModelPlaces } from "../../engine/languages";
import { pathsInPatch, recountPatch } from "../../engine/patch";
import type { Files, Workspace } from "../../engine/ports";
import { explainApplyError, pathsSetAside } from "../../engine/scripts";
import { type VersionContent, withRelatedTests } from "../../engine/task";
import { markEdited, withPartOf } from "../../reproduce/rules";
import { applied, type Changed, type Desk, findSameState, requireTestPath, tryStored } from "./texts";

export class DoesNotApply extends Refusal {
  constructor(why: string) {
    super("bad_input", `The gold patch doesn't apply to the buggy code: ${why}`);
  }
}

/** Applies a patch that has LF alone. Files with CRLF get it back, as they have it in the state `like`. */
async function applyEdited(workspace: Workspace, text: string, like: string): Promise<string> {
  const recounted = recountPatch(text);
  if ("fault" in recounted) throw new DoesNotApply(recounted.fault);
  const paths = pathsInPatch(recounted.patch);
  if (paths.length > LIMITS.editedTexts) {
    throw new Refusal("bad_input", `An edited gold patch can change ${LIMITS.editedTexts} files at most.`);
  }

  const plain = new Map<string, string>();
  const models = new Map<string, string>();
  for (const path of paths) {
    const buggy = await workspace.read(workspace.buggy, path);
    if (buggy?.includes("\r\n") && isPlainText(buggy)) plain.set(path, withLf(buggy));
    const model = (await workspace.read(like, path)) ?? buggy;
    if (model?.includes("\r\n")) models.set(path, model);
  }
  const result = await workspace.apply(await workspace.write(workspace.buggy, plain), recounted.patch);
  if ("complaint" in result) throw new DoesNotApply(explainApplyError(result.complaint));

  const restored = new Map<string, string>();
  for (const [path, model] of models) {
    const patched = await workspace.read(result.state, path);
    if (patched && isPlainText(patched)) restored.set(path, withLineEndsOf(model, withLf(patched)));
  }
  return workspace.write(result.state, restored);
}

/** The gold patch is cut anew from the patched files, so it is as git writes one. Null if those stay the same. */
export async function editPatch(
  desk: Desk,
  content: VersionContent,
  text: string,
  originals: readonly VersionContent[],
): Promise<Changed | null> {
  const workspace = await desk.workspace();
  const stored = await tryStored(desk, content.gold_patch_blob);
  const before = "state" in stored ? stored.state : workspace.buggy;
  const after = await applyEdited(workspace, text, before);
  const paths = await workspace.changedPaths(workspace.buggy, after);
  if (paths.length === 0) throw new Refusal("bad_input", "The gold patch changes no file.");
  if (after === before) return null;

  const diff = await workspace.diff(before, after);
  const original = await findSameState(desk, originals, "gold_patch_blob", after);
  const known = new Set(pathsInPatch(desk.context.blobs.readText((original ?? content).gold_patch_blob)));
  const setAside = pathsSetAside(withRelatedTests(content), paths);
  const ofTests = paths.filter(
    (path) =>
      content.test_patch_paths.includes(path) || (!known.has(path) && (isTestPath(path) || setAside.includes(path))),
  );
  if (ofTests.length > 0) {
    throw new Refusal(
      "bad_input",
      `The gold patch touches the tests or their runner's setup: ${listSome(ofTests)}. Take that out, and edit the test instead.`,
    );
  }
  if (original) return { content: withPartOf(content, original, "patch"), diff };
  const gold_patch_blob = desk.context.blobs.put(await workspace.diff(workspace.buggy, after));
  return { content: markEdited({ ...content, gold_patch_blob, hardened: content.hardened && false }, "patch"), diff };
}

/** The scripted model, for a test that now imports it. */
async function missingHelpers(desk: Desk, state: string, path: string, text: string): Promise<[string, string][]> {
  const workspace = await desk.workspace();
  const helpers: [string, string][] = [];
  try {
    for (const place of scriptedModelPlaces(path, text)) {
      const isThere = (await workspace.read(state, place)) !== undefined;
      if (!isThere) helpers.push([place, desk.ports.scriptedModel(place.endsWith(".py") ? "python" : "node")]);
    }
  } catch (error) {
    throw error instanceof CouldNotRun ? new Refusal("bad_input", error.message) : error;
  }
  return helpers;
}

/** Makes the test patch from whole files. One that is taken out goes back to what the buggy code has. */
export async function editTests(
  desk: Desk,
  content: VersionContent,
  edited: Files,
  originals: readonly VersionContent[],
): Promise<Changed> {
  const workspace = await desk.workspace();
  const before = await applied(desk, content.test_patch_blob);
  const files = new Map<string, string | null>();
  for (const [path, text] of edited) {
    requireTestPath(content, path);
    if (text === null) files.set(path, (await workspace.read(workspace.buggy, path)) ?? null);
    else {
      files.set(path, withLineEndsOf((await workspace.read(before, path)) ?? "", text));
      for (const [place, helper] of await missingHelpers(desk, before, path, text)) {
        if (!edited.has(place)) files.set(place, helper);
      }
    }
  }

  const added = [...files.keys()].filter((path) => !content.test_patch_paths.includes(path));
  const runs = (path: string): boolean =>
    isRunnableTest(path) && languageOf(path) === content.recipe.toolchain.language;
  const stays = (path: string): boolean => edited.get(path) !== null;
  const test_patch_paths = [...content.test_patch_paths, ...added].filter(stays);
  const test_files = [...content.test_files, ...added.filter(runs)].filter(stays);
  if (test_files.length === 0) throw new Refusal("bad_input", "No test file would be left to run.");

  const after = await workspace.write(before, files);
  const diff = await workspace.diff(before, after);
  const runsTheSame = (other: VersionContent): boolean =>
    other.test_files.toSorted().join("\0") === test_files.toSorted().join("\0");
  const original = await findSameState(desk, originals.filter(runsTheSame), "test_patch_blob", after);
  if (original) return { content: withPartOf(content, original, "test"), diff };

  const related = content.related_tests?.filter((path) => !test_patch_paths.includes(path));
  const changed = {
    test_patch_blob: desk.context.blobs.put(await workspace.diff(workspace.buggy, after)),
    test_patch_paths,
    test_files,
    hardened: undefined,
    related_tests: related?.length ? related : undefined,
  };
  return { content: markEdited({ ...content, ...changed }, "test"), diff };
}
