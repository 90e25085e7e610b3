import { changedSources, checkTest, type Repair, type TestFlag } from "../../engine/checks";
import type { VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { getCandidateRequest, type Version } from "../../reproduce";
import { applied, type Desk } from "./desk";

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
export async function withFlags(desk: Desk, parent: Version, content: VersionContent): Promise<VersionContent> {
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
