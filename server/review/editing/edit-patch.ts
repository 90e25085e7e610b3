import { isPlainText, LIMITS, listSome, Refusal, withLf, withLineEndsOf } from "../../engine/base";
import { isTestPath } from "../../engine/languages";
import { pathsInPatch, recountPatch } from "../../engine/patch";
import type { Workspace } from "../../engine/ports";
import { explainApplyError, pathsSetAside } from "../../engine/scripts";
import { type VersionContent, withRelatedTests } from "../../engine/task";
import { markEdited, withPartOf } from "../../reproduce/rules";
import { type Changed, type Desk, findSameState, tryStored } from "./desk";

export class DoesNotApply extends Refusal {
  constructor(why: string) {
    super("bad_input", `The gold patch doesn't apply to the buggy code: ${why}`);
  }
}

/** Applies a patch that has LF alone. Files with CRLF get it back, as they have it in the state `like`. */
export async function applyEdited(workspace: Workspace, text: string, like: string): Promise<string> {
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
  return { content: markEdited({ ...content, gold_patch_blob }, "patch"), diff };
}
