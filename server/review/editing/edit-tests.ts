import { CouldNotRun, Refusal, withLineEndsOf } from "../../engine/base";
import { isRunnableTest, languageOf, scriptedModelPlaces } from "../../engine/languages";
import type { Files } from "../../engine/ports";
import type { VersionContent } from "../../engine/task";
import { markEdited, withPartOf } from "../../reproduce/rules";
import { applied, type Changed, type Desk, findSameState } from "./desk";
import { requireTestPath } from "./texts";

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
    related_tests: related?.length ? related : undefined,
  };
  return { content: markEdited({ ...content, ...changed }, "test"), diff };
}
