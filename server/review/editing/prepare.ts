import { hashOf, Refusal } from "../../engine/base";
import { changedSources, checkTest, type Repair, type TestFlag } from "../../engine/checks";
import { defaultBaseImage, startingImage } from "../../engine/languages";
import { pathsInPatch } from "../../engine/patch";
import { type Part, partsIn, type Texts, testPathOf, type VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { getCandidateRequest, type Occasion, type Version, versionsOf } from "../../reproduce";
import { markEdited, withPartOf } from "../../reproduce/rules";
import { editPatch, editTests } from "./edit-code";
import { applied, type Desk } from "./texts";

const MOST = { sources: 200, flags: 10 };

async function checkTests(desk: Desk, content: VersionContent): Promise<TestFlag[]> {
  const { blobs } = desk.context;
  const workspace = await desk.workspace();
  const repair: Repair = { sources: [], issue: `${content.title}\n${content.statement}` };
  for (const source of changedSources(blobs.readText(content.gold_patch_blob)).slice(0, MOST.sources)) {
    repair.sources.push({ ...source, buggy: (await workspace.read(workspace.buggy, source.path)) ?? "" });
  }

  const withTests = await applied(desk, content.test_patch_blob);
  const changes = changedSources(blobs.readText(content.test_patch_blob));
  const flags: TestFlag[] = [];
  for (const path of content.test_files.slice(0, MOST.sources)) {
    const isProjects = content.test_origin === "fix" && (await workspace.read(workspace.buggy, path)) !== undefined;
    const added = changes.find((change) => change.path === path)?.added ?? [];
    const text = isProjects ? added.join("\n") : ((await workspace.read(withTests, path)) ?? "");
    // Lines that are added to the project's test may be new cases for assertions that are already there.
    flags.push(...checkTest(path, text, repair).filter(({ kind }) => !isProjects || kind !== "asserts_nothing"));
  }
  return flags;
}

/** Most of what a release changes is not under repair. */
function isWholeRelease(context: Context, candidateId: string, { source, edited }: VersionContent): boolean {
  if (source.kind === "git" || edited?.includes("patch")) return false;
  const { hunks, only } = getCandidateRequest(context, candidateId);
  return !hunks && only.length === 0;
}

/** Works the test's flags out again, as far as the edit bears on them. */
async function withFlags(desk: Desk, parent: Version, content: VersionContent): Promise<VersionContent> {
  const differs = (field: keyof VersionContent): boolean => parent.content[field] !== content[field];
  const isCodeEdited = differs("gold_patch_blob") || differs("test_patch_blob");
  if (!isCodeEdited && !differs("title") && !differs("statement")) return content;

  const skipsMocks = isWholeRelease(desk.context, parent.candidate_id, content);
  const found = (await checkTests(desk, content)).filter(({ kind }) => kind !== "mocks_repair" || !skipsMocks);
  // A statement decides only which of the fix's names a test may use.
  const isNewName = ({ kind }: TestFlag): boolean => kind === "new_name";
  const kept = (content.test_flags ?? []).filter((flag) => !isNewName(flag));
  const flags = isCodeEdited ? found : [...kept, ...found.filter(isNewName)];
  return { ...content, test_flags: flags.length > 0 ? flags.slice(0, MOST.flags) : undefined };
}

export interface Prepared {
  content: VersionContent;
  parts: Part[];
  diffs: Occasion["diffs"];
}

function editStatement(content: VersionContent, texts: Texts, originals: readonly VersionContent[]): VersionContent {
  const title = texts.title ?? content.title;
  const statement = texts.statement ?? content.statement;
  const isOriginal = originals.some((each) => each.title === title && each.statement === statement);
  return markEdited(
    { ...content, title, statement, ...(isOriginal && { restated: undefined }) },
    "statement",
    !isOriginal,
  );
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
