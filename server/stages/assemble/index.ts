import { type BugRequest, isRelease } from "../../domain/bug-request";
import { instanceId } from "../../domain/instance-id";
import { renderDockerfile } from "../../domain/recipes/dockerfile";
import type { VersionContent } from "../../domain/version";
import { parseIssue } from "../../formats/issue";
import type { Ports } from "../../ports";
import type { Task } from "../../ports/task";
import { patchWithOldBundleNames } from "./align-bundles";
import { cutGoldPatch, cutTests } from "./cut-patches";
import { planEnvironment } from "./environment";
import { withScriptedModel } from "./scripted-model";

export interface Assembled {
  content: VersionContent;
  workspace_blob: string;
  /** Where narrowing starts, for a release source whose gold patch nobody has limited. */
  start_patch_blob: string | null;
}

/** Turns a request into an instance's version: workspace, gold patch, tests and recipe. None of its code runs. */
export function assemble(
  request: BugRequest,
  { sources, blobs, scriptedModel }: Ports,
  task: Task,
): Promise<Assembled> {
  const issue = parseIssue(request.issue);
  task.step(isRelease(request.source) ? "Fetching both releases" : "Fetching the fix", 0.1);

  return sources.withFix(request.source, task, async (fix) => {
    task.step("Cutting the gold patch and the tests", 0.7);
    const tests = await withScriptedModel(await cutTests(request, fix.history), fix.history, scriptedModel);
    const goldPatch = await cutGoldPatch(request, tests, fix.history);
    const goldPatchBlob = blobs.put(goldPatch);
    const { recipe, workspaceNote } = await planEnvironment(request, fix, tests, goldPatch);

    const pull = request.pull ?? fix.pull ?? issue.pull;
    const source = isRelease(fix.source) ? { ...fix.source, fix_commit: request.fix_commit ?? null } : fix.source;
    const content: VersionContent = {
      instance_id: instanceId(fix.repo, pull, source, goldPatchBlob),
      repo: fix.repo,
      pull,
      source,
      base_commit: fix.history.baseCommit,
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
      test_origin: request.test ? "given" : "fix",
      recipe,
      dockerfile: renderDockerfile(recipe),
    };
    task.log(`This is ${content.instance_id}, tested by ${content.test_files.join(", ")}.\n`);
    const isWholeRelease = isRelease(source) && request.narrow !== false && !request.hunks && request.only.length === 0;
    return {
      content,
      workspace_blob: await blobs.putFile(await fix.history.archiveWorkspace()),
      start_patch_blob: isWholeRelease ? blobs.put((await patchWithOldBundleNames(fix.history)) ?? goldPatch) : null,
    };
  });
}
