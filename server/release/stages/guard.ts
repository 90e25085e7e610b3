import { z } from "zod";
import { guardReports } from "../../../db/schema";
import { allowsUnisolated, defineStage, PRIORITY, type Stage } from "../../platform";
import { findGuard } from "../guard/guards";
import { guard } from "../guard/run/run-guard";
import type { GuardedBug } from "../rules/guard/result";

export const guardStage: Stage<"guard", number> = defineStage({
  kind: "guard",
  label: "Guard",
  needs: ["server"],
  priority: PRIORITY.submission,
  subject: z.int(),
  link: ({ subject }) => ({ noun: "guard", url: `/guard/${subject}` }),
  prepare(context, job) {
    const { place, ref, bugs_blob } = findGuard(context, job.subject);
    const bugs: GuardedBug[] = JSON.parse(context.blobs.readText(bugs_blob));
    return {
      place,
      ref,
      bugs,
      may_run_unisolated: allowsUnisolated(context),
      timeout_seconds: context.config.testTimeoutSeconds,
    };
  },
  run: guard,
  commit: ({ db }, job, report) =>
    db
      .insert(guardReports)
      .values({ guard_id: job.subject, ...report })
      .run(),
});
