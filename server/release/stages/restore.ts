import { z } from "zod";
import { type ImportedMember, originOf } from "../../collect/rules";
import { type Cause, CouldNotRun } from "../../engine/base";
import type { FixHistory, Task } from "../../engine/ports";
import { isRelease, upstreamCommit } from "../../engine/task";
import { defineStage, type Ports, PRIORITY, type Stage } from "../../platform";
import { keepWorkspaces, membersToRestore, recordImportedRelease } from "../importing/release";

interface Restored {
  workspaces: { base_commit: string; blob: string }[];
  /** What stopped it. The workspaces before that are kept, so another try goes on from there. */
  failure: { why: Cause; message: string } | null;
}

function fetchWorkspace(
  { content, carried_blob }: ImportedMember,
  { sources, commits, blobs }: Ports,
  task: Task,
): Promise<string> {
  const { source, base_commit, gold_patch_blob } = content;
  if (carried_blob) {
    return blobs
      .open(carried_blob)
      .then((archive) => sources.repackWorkspace(archive, base_commit, task, blobs.putFile));
  }
  async function keep({ history }: { history: FixHistory }): Promise<string> {
    if (history.baseCommit !== base_commit) {
      throw new CouldNotRun("bad_input", "Its source now gives other code than the release was made from.");
    }
    return blobs.putFile(await history.archiveWorkspace());
  }
  const origin = originOf(content, blobs.readText(gold_patch_blob));
  if (isRelease(origin) || isRelease(source)) return sources.withFix(origin, task, keep);
  // It gets just the submodules that it was verified with.
  return commits.withCommit(origin.repo, upstreamCommit(content), task, keep, source.upstream?.submodules ?? []);
}

/** Gets back the buggy code of an imported release's instances, each known by its commit's hash. None of it runs. */
export const restoreStage: Stage<"restore", { release: string; json_blob: string }> = defineStage({
  kind: "restore",
  label: "Import",
  needs: ["server"],
  priority: PRIORITY.submission,
  subject: z.object({ release: z.string(), json_blob: z.string() }),
  link: ({ subject }) => ({ noun: "release", url: `/releases/${subject.release}` }),
  prepare: (context, job) => membersToRestore(context, job),
  async run(members, ports, task): Promise<Restored> {
    const workspaces: Restored["workspaces"] = [];
    for (const [done, member] of members.entries()) {
      const { instance_id, base_commit } = member.content;
      task.step(`Fetching the code of ${instance_id}`, done / members.length);
      try {
        workspaces.push({ base_commit, blob: await fetchWorkspace(member, ports, task) });
      } catch (error) {
        if (task.signal.aborted || !(error instanceof CouldNotRun)) throw error;
        return { workspaces, failure: { why: error.why, message: `${instance_id}: ${error.message}` } };
      }
    }
    return { workspaces, failure: null };
  },
  commit(context, job, { workspaces, failure }) {
    keepWorkspaces(context, workspaces);
    return failure ? new CouldNotRun(failure.why, failure.message) : recordImportedRelease(context, job);
  },
});
