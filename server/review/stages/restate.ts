import { z } from "zod";

import { type Context, defineStage, loadPrompt, PRIORITY, type Stage } from "../../platform";
import { findVersion, requiredTests } from "../../reproduce";
import { markEdited } from "../../reproduce/rules";
import { commitModelEdit } from "../editing/save";
import { assessFairness } from "../fairness/assess";
import { findProbe, recordReading } from "../fairness/evidence";
import { failuresBefore } from "../fairness/read";
import { type ReadingInput, readStatement } from "../restating/read-statement";
import { restate } from "../restating/restate";
import { fairnessLink, stillVerified } from "./probe";

function readingInput(context: Context, hash: string): ReadingInput {
  const { content, verification } = stillVerified(context, hash);
  const reader = loadPrompt("statement-reader", context.config.packageRoot);
  return { content, required: requiredTests(verification.finding), reader };
}

export const readStatementStage: Stage<"read_statement", string> = defineStage({
  kind: "read_statement",
  label: "Read statement",
  needs: ["model"],
  priority: PRIORITY.probing,
  subject: z.string(),
  link: fairnessLink,
  prepare: (context, job) => readingInput(context, job.subject),
  run: readStatement,
  commit(context, job, reading) {
    const { content, instance_id } = findVersion(context, job.subject);
    recordReading(context, content, reading);
    assessFairness(context, instance_id);
  },
});

export const restateStage: Stage<"restate", string> = defineStage({
  kind: "restate",
  label: "Restate",
  needs: ["model"],
  priority: PRIORITY.single,
  subject: z.string(),
  link: fairnessLink,
  prepare(context, job) {
    const { content, verification } = stillVerified(context, job.subject);
    const { tests = [], needs = [] } = findProbe(context, content)?.probe ?? {};
    return {
      ...readingInput(context, job.subject),
      writer: loadPrompt("statement-writer", context.config.packageRoot),
      failures: failuresBefore(context, content, verification),
      probe: { tests, needs },
      budget: context.config.repair,
    };
  },
  run: restate,
  commit(context, job, { title, statement, reading }) {
    const { content: original } = findVersion(context, job.subject);
    const content = markEdited({ ...original, title, statement, restated: true }, "statement");
    recordReading(context, content, reading);
    return commitModelEdit(context, job.subject, { content, parts: ["statement"] }, { kind: "restate" });
  },
});
