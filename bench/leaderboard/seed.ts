import { releaseInstances, releases, submissions, versionSizes } from "../../db/schema";
import { withCopies } from "../../e2e/support/copies";
import { COMPONENTS, simulatedSystems } from "../../e2e/support/results";
import { fileSheetIfComplete } from "../../server/grade/boards/score-sheets";
import { atomically, type Context } from "../../server/platform/context";
import { newestVerification } from "../../server/reproduce/versions/evidence";

/** Release v1 of copies of one instance, with every row that grading these systems on it would have stored. */
export function seedBoard(context: Context, instance: string, systems: number, instances: number): void {
  const { db, blobs } = context;
  const ids = withCopies(context, instance, instances);
  const versionOf = db.$client.prepare("select hash from versions where instance_id = ?").pluck();
  const empty = blobs.put("");
  const insertPrediction = db.$client.prepare(`insert into predictions
    (submission_id, instance_id, verification_id, patch_blob, repairs, created_at, cost_usd, input_tokens, output_tokens, duration_seconds)
    values (?, ?, ?, hex(randomblob(32)), '[]', '', ?, ?, 2000, ?)`);
  const insertEvaluation = db.$client.prepare(`insert into evaluations
    (prediction_id, grader_version, outcome, reason, set_aside, tests, created_at, localisation)
    values (?, 1, ?, '', '[]', '[]', '', ?)`);

  atomically(context, () => {
    const files = { all_blob: empty, train_blob: empty, test_blob: empty };
    db.insert(releases)
      .values({ name: "v1", ...files, published_by: "bench" })
      .run();
    const members = ids.map((instance_id, index) => {
      const version = versionOf.get(instance_id) as string;
      const verification_id = newestVerification(context, version)?.id as number;
      const labels = { split: index % 3 ? "train" : "test", component: COMPONENTS[index % 5] } as const;
      db.insert(releaseInstances)
        .values({ release: "v1", instance_id, verification_id, ...labels })
        .run();
      db.insert(versionSizes)
        .values({ version, repo_lines: index * 70, patch_lines: index % 300 })
        .run();
      return { instance_id, verification_id };
    });

    for (const { name, runs } of simulatedSystems(systems, instances, (system) => (system % 10 === 0 ? 3 : 1))) {
      for (const results of runs) {
        const { id } = db.insert(submissions).values({ release: "v1", name, ignored_ids: [] }).returning().get();
        for (const [index, { resolved, cost }] of results.entries()) {
          const { instance_id, verification_id } = members[index] as (typeof members)[number];
          const row = insertPrediction.run(id, instance_id, verification_id, cost, Math.round(cost * 3e5), cost * 400);
          const located = { file: { located: resolved || index % 2 === 0 }, function: { located: resolved } };
          insertEvaluation.run(row.lastInsertRowid, resolved ? "resolved" : "tests_failed", JSON.stringify(located));
        }
        // As the worker does with a submission's last result.
        fileSheetIfComplete(context, id);
      }
    }
  });
}
