import { atomically, type Context } from "../../server/platform/context";
import { findVersion, newestVerification } from "../../server/reproduce/versions/evidence";
import { recordVerification, recordVersion } from "../../server/reproduce/versions/record";
import { getInstance } from "../../server/review/instances/read";

/** More instances with one real verification's evidence, for tests of the queue. Gives every id, the original first. */
export function withCopies(context: Context, id: string, total: number, repo?: string): string[] {
  const { candidate_id, content, workspace_blob, hash } = findVersion(context, getInstance(context, id).version);
  const verification = newestVerification(context, hash);
  if (!verification) throw new Error(`${id} has no verification to copy.`);
  const { job_id, build, runs, finding } = verification;
  const copies = Array.from({ length: total - 1 }, (_, index) => ({
    ...content,
    instance_id: `${id}0${index + 1}`,
    repo: repo ?? content.repo,
    title: `${content.title} (copy ${index + 1})`,
  }));
  atomically(context, () => {
    for (const copy of copies) {
      const version = recordVersion(context, candidate_id, copy, workspace_blob);
      recordVerification(context, { version, job_id, build, runs, finding });
    }
    recordVersion(context, candidate_id, content, workspace_blob);
  });
  return [id, ...copies.map(({ instance_id }) => instance_id)];
}
