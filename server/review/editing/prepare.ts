import { hashOf, Refusal } from "../../engine/base";
import { defaultBaseImage, startingImage } from "../../engine/languages";
import { pathsInPatch } from "../../engine/patch";
import { type Part, partsIn, type Texts, testPathOf, type VersionContent } from "../../engine/task";
import { type Occasion, type Version, versionsOf } from "../../reproduce";
import { markEdited, withPartOf } from "../../reproduce/rules";
import type { Desk } from "./desk";
import { editPatch } from "./edit-patch";
import { editTests } from "./edit-tests";
import { withFlags } from "./flags";

export interface Prepared {
  content: VersionContent;
  parts: Part[];
  diffs: Occasion["diffs"];
}

function editStatement(content: VersionContent, texts: Texts, originals: readonly VersionContent[]): VersionContent {
  const title = texts.title ?? content.title;
  const statement = texts.statement ?? content.statement;
  const isOriginal = originals.some((each) => each.title === title && each.statement === statement);
  return markEdited({ ...content, title, statement }, "statement", !isOriginal);
}

function editDockerfile(
  content: VersionContent,
  dockerfile: string,
  originals: readonly VersionContent[],
): VersionContent {
  const image = startingImage(dockerfile, defaultBaseImage(dockerfile) ?? "base");
  if (!image || image.startsWith("-"))
    throw new Refusal("bad_input", "The Dockerfile has no FROM line that names an image.");
  const steps = (each: VersionContent): string => hashOf({ ...each.recipe, revised: null });
  const original = originals.find((each) => each.dockerfile === dockerfile && steps(each) === steps(content));
  if (original) return withPartOf(content, original, "dockerfile");
  return markEdited({ ...content, dockerfile, recipe: { ...content.recipe, revised: "by_hand" } }, "dockerfile");
}

function requireApart(desk: Desk, parent: VersionContent, content: VersionContent): void {
  const patched = pathsInPatch(desk.context.blobs.readText(content.gold_patch_blob));
  const shared = content.test_patch_paths.find(
    (path) => !parent.test_patch_paths.includes(path) && patched.includes(path),
  );
  if (shared) throw new Refusal("bad_input", `The gold patch changes ${shared}, so that can't be one of the tests.`);
}

/**
 * The content that these texts, each of which differs from the parent's, come to. A part that is back to what the
 * pipeline made counts as not edited, so that undoing an edit gives the earlier version and not a twin of it.
 */
export async function prepareEdit(desk: Desk, parent: Version, texts: Texts): Promise<Prepared> {
  const earlier = versionsOf(desk.context, parent.instance_id)
    .map(({ content }) => content)
    .filter(({ base_commit }) => base_commit === parent.content.base_commit);
  const originals = (part: Part): VersionContent[] => earlier.filter(({ edited }) => !edited?.includes(part));
  const tests = new Map<string, string | null>();
  for (const [name, text] of Object.entries(texts)) {
    const path = testPathOf(name);
    if (path !== null) tests.set(path, text);
  }

  let { content } = parent;
  let parts = partsIn(Object.keys(texts));
  const diffs: Prepared["diffs"] = {};
  if (parts.includes("statement")) content = editStatement(content, texts, originals("statement"));
  if (texts.dockerfile) content = editDockerfile(content, texts.dockerfile, originals("dockerfile"));
  if (tests.size > 0) ({ content, diff: diffs.test } = await editTests(desk, content, tests, originals("test")));
  if (texts.patch) {
    const changed = await editPatch(desk, content, texts.patch, originals("patch"));
    if (changed) ({ content, diff: diffs.patch } = changed);
    else parts = parts.filter((part) => part !== "patch");
  }
  requireApart(desk, parent.content, content);

  const withoutFlags = (each: VersionContent): string => hashOf({ ...each, test_flags: null });
  const key = withoutFlags(content);
  const same = earlier.find((each) => withoutFlags(each) === key);
  return { content: same ?? (await withFlags(desk, parent, content)), parts, diffs };
}
