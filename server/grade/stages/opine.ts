import { z } from "zod";
import { patchOpinions } from "../../../db/schema";
import { clip, pick, squeezeSpaces } from "../../engine/base";
import { abridge, problemStatement, renderPrompt } from "../../engine/task";
import { defineStage, loadPrompt, PRIORITY, type Stage } from "../../platform";
import { findVersion } from "../../reproduce";
import { findPair } from "../confirm/pairs";
import { opinionSchema } from "../rules/board/board";

const ROOM = { issue: 8000, patch: 16_000, tests: 6000 };

const replySchema = z.object({ reason: z.string(), opinion: opinionSchema });

/** Asks the model whether a passing patch does what the gold patch does. It is not told whose the patch is. */
export const opineStage: Stage<"opine", string> = defineStage({
  kind: "opine",
  label: "Opinion",
  needs: ["model"],
  priority: PRIORITY.single,
  subject: z.string(),
  link: ({ subject }) => ({ noun: "patch", url: `/confirm?id=${subject}` }),
  prepare(context, job) {
    const { version, patch_blob, gold_blob } = findPair(context, job.subject);
    const { content } = findVersion(context, version);
    const prompt = loadPrompt("patch-opinion", context.config.packageRoot);
    const issue = problemStatement(content);
    return { prompt, issue, patch_blob, gold_blob, test_patch_blob: content.test_patch_blob };
  },
  async run({ prompt, issue, gold_blob, patch_blob, test_patch_blob }, { model, blobs }, task) {
    task.step("Asking the model", 0.5);
    const messages = renderPrompt(prompt, {
      issue: abridge(issue, ROOM.issue),
      gold: abridge(blobs.readText(gold_blob), ROOM.patch),
      tests: abridge(blobs.readText(test_patch_blob), ROOM.tests),
      patch: abridge(blobs.readText(patch_blob), ROOM.patch),
    });
    const accept = ({ opinion, reason }: z.infer<typeof replySchema>): z.infer<typeof replySchema> => ({
      opinion,
      reason: clip(squeezeSpaces(reason), 1000).toWellFormed(),
    });
    const answer = await model.ask(
      { role: "judge", promptVersion: prompt.version, messages, schema: replySchema, accept },
      task,
    );
    return { ...answer.value, model: answer.model, call_id: answer.call_id };
  },
  commit(context, job, opinion) {
    const pair = pick(findPair(context, job.subject), "patch_blob", "gold_blob");
    context.db
      .insert(patchOpinions)
      .values({ ...pair, ...opinion })
      .run();
  },
});
