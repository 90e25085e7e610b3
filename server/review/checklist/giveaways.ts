import { patchedFiles } from "../../engine/base";
import { changedSources } from "../../engine/checks";
import { readWorkspaceFiles } from "../../engine/scripts";
import { type Context, remembered } from "../../platform";
import type { Version } from "../../reproduce";
import { findOverlaps, linksToFix, newNamesIn } from "../rules/checklist/leak";
import type { ChecklistView } from "../views/reviews";

type Giveaways = Pick<ChecklistView, "leak" | "new_names">;

// A version never changes, and reading its workspace can take a second.
const giveaways = remembered<Giveaways>(500);

async function findGiveaways({ blobs }: Context, { content, workspace_blob }: Version): Promise<Giveaways> {
  const statement = `${content.title}\n\n${content.statement}`;
  const goldPatch = blobs.readText(content.gold_patch_blob);
  const testPatch = blobs.readText(content.test_patch_blob);
  const [patched, changed] = [patchedFiles(goldPatch), changedSources(goldPatch)];
  const links = linksToFix(statement, { pull: content.pull, commit: content.source.fix_commit });

  function given(buggy: ReadonlyMap<string, string>): Giveaways {
    const files = patched.map((file) => ({ ...file, before: buggy.get(file.path) ?? file.before }));
    const sources = changed.map((source) => ({ ...source, buggy: buggy.get(source.path) ?? "" }));
    return {
      leak: { ...findOverlaps(statement, files), links },
      new_names: newNamesIn(testPatch, content.test_files, { sources, issue: statement }),
    };
  }

  // The whole buggy files can only clear a suspicion, so with none they aren't read.
  const suspected = given(new Map(patched.map(({ path, before }) => [path, before])));
  if (suspected.leak.lines + suspected.new_names.length === 0) return suspected;
  const paths = new Set([...patched, ...changed].map(({ path }) => path));
  return given(await readWorkspaceFiles(await blobs.open(workspace_blob), (path) => paths.has(path)));
}

/** What of the fix the statement gives away, and what of it the tests take for granted. */
export function readGiveaways(context: Context, version: Version): Promise<Giveaways> {
  return giveaways(version.hash, () => findGiveaways(context, version));
}
