import { submissions } from "../../db/schema";
import { fileSheetIfComplete } from "../../server/grade/boards/score-sheets";
import type { Context } from "../../server/platform/context";
import { RELEASE, type Seeded, type Size } from "./corpus";

/** Every row that grading would have stored. The last submission is still queued, and held back so that it stays so. */
export function seedSubmissions(context: Context, size: Size): Seeded["resolved"] {
  const sqlite = context.db.$client;
  const now = new Date().toISOString();
  const predict = sqlite.prepare(`insert into predictions
    (submission_id, instance_id, verification_id, patch_blob, repairs, created_at, cost_usd, input_tokens, output_tokens, duration_seconds)
    select @id, instance_id, verification_id, printf('%08x%056x', @id, verification_id), '[]', @now,
      (verification_id * @id % 300) / 100.0, 1000 * (verification_id % 90), 2000, verification_id % 400 + 0.5
    from release_instances order by instance_id`);
  const queue = sqlite.prepare(`insert into jobs (kind, subject, batch, title, priority, run_after, created_at)
    select 'evaluate', id, 'submission:' || submission_id, @name || ' on ' || instance_id, 10, 1e14, @now
    from predictions where submission_id = @id`);
  const evaluate = sqlite.prepare(`insert into evaluations
    (prediction_id, grader_version, outcome, reason, set_aside, tests, created_at)
    select id, 1, case when verification_id * 37 % 100 < @percent then 'resolved'
      when @percent > 0 and id % 2000 = 0 then 'tampered' else 'tests_failed' end, '', '[]', '[]', @now
    from predictions where submission_id = @id`);
  const finish = sqlite.prepare(`update jobs set state = 'done', attempts = 1, started_at = @now, finished_at = @now
    where batch = 'submission:' || cast(@id as integer)`);
  const countResolved = sqlite.prepare(`select count(*) from predictions
    join evaluations on prediction_id = predictions.id where submission_id = ? and outcome = 'resolved'`);

  const resolved: Seeded["resolved"] = {};
  function grade(id: number, name: string, percent: number): void {
    evaluate.run({ id, now, percent });
    finish.run({ id, now });
    fileSheetIfComplete(context, id);
    resolved[name] = countResolved.pluck().get(id) as number;
  }
  for (const { id, name, control } of context.db.select().from(submissions).all()) {
    grade(id, name, control === "gold" ? 100 : 0);
  }
  for (let number = 1; number <= size.submissions; number++) {
    const name = `system-${number}`;
    const { id } = context.db.insert(submissions).values({ release: RELEASE, name, ignored_ids: [] }).returning().get();
    predict.run({ id, now });
    queue.run({ id, now, name });
    if (number < size.submissions) grade(id, name, 10 + ((number * 7) % 60));
  }
  return resolved;
}
