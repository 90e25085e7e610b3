import { eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { releaseInstances, verifications, versionSizes } from "../../../db/schema";
import { grammarOf } from "../../engine/checks";
import { eachWorkspaceFile } from "../../engine/scripts";
import { isSourcePath, patchedFiles } from "../../engine/task";
import {
  atomically,
  BATCH,
  type Context,
  defineStage,
  enqueue,
  newestJobOn,
  PRIORITY,
  type Stage,
} from "../../platform";
import { findVersion } from "../../reproduce";

const OTHERS_CODE = /(^|\/)(\.git|node_modules|vendor|third_party)\/|\.d\.[cm]?ts$/;

const isOwnCode = (path: string): boolean => Boolean(grammarOf(path)) && isSourcePath(path) && !OTHERS_CODE.test(path);

/** The lines of code that a solver has to find the bug in, and those that the gold patch adds and removes. */
export const measureStage: Stage<"measure", string> = defineStage({
  kind: "measure",
  label: "Measure",
  needs: [],
  priority: PRIORITY.carried + 3,
  subject: z.string(),
  link: ({ title }) => ({ noun: "instance", url: `/instances/${title}` }),
  prepare(context, job) {
    const { workspace_blob, content } = findVersion(context, job.subject);
    return { workspace_blob, gold_blob: content.gold_patch_blob };
  },
  async run({ workspace_blob, gold_blob }, { blobs }) {
    let repo_lines = 0;
    await eachWorkspaceFile(await blobs.open(workspace_blob), isOwnCode, (_path, text) => {
      repo_lines += text.split("\n").filter((line) => line.trim() !== "").length;
    });
    const files = patchedFiles(blobs.readText(gold_blob));
    return {
      repo_lines,
      patch_lines: files.reduce((sum, { added, removed }) => sum + added.length + removed.length, 0),
    };
  },
  commit: ({ db }, job, sizes) =>
    db
      .insert(versionSizes)
      .values({ version: job.subject, ...sizes })
      .onConflictDoNothing()
      .run(),
});

/** For each released version whose size is not known. One that failed waits for a retry, like any job. */
export function queueMeasuring(context: Context, batch = BATCH.measuring): void {
  atomically(context, () => {
    const unmeasured = context.db
      .selectDistinct({ version: verifications.version, title: releaseInstances.instance_id })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .leftJoin(versionSizes, eq(versionSizes.version, verifications.version))
      .where(isNull(versionSizes.version))
      .all();
    for (const { version, title } of unmeasured.filter(({ version }) => !newestJobOn(context, "measure", version))) {
      enqueue(context, { kind: "measure", subject: version, batch, title });
    }
  });
}
