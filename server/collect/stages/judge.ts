import { eq } from "drizzle-orm";
import { z } from "zod";
import { judgments, reports } from "../../../db/schema";
import { checkQuotations, clip, listSome, Refusal } from "../../engine/base";
import { filesOf } from "../../engine/patch";
import { abridge, affectsBehaviour, componentSchema, renderPrompt } from "../../engine/task";
import { defineStage, loadPrompt, PRIORITY, type Stage } from "../../platform";
import { findReportRow, indexForSearch, readReport } from "../reports/store";
import { confidenceSchema, type Report, statementOf, tally, type Vote, verdictSchema } from "../rules";

const MOST_QUOTATIONS = 5;

// The evidence comes first, so that the model has read it out before it decides.
const replySchema = z.object({
  quotations: z.array(z.string()),
  rationale: z.string(),
  verdict: verdictSchema,
  component: componentSchema.nullable(),
  confidence: confidenceSchema,
});

function voteFrom(reply: z.infer<typeof replySchema>, texts: { issue: string; patch: string }): Omit<Vote, "call_id"> {
  const quoted = reply.quotations.slice(0, MOST_QUOTATIONS).map((quotation) => quotation.slice(0, 2000));
  const quotations = checkQuotations(quoted, texts);
  const isBug = reply.verdict === "harness_bug";
  if (reply.rationale.trim() === "") throw new Refusal("bad_input", "its rationale is empty");
  if (isBug && !reply.component) throw new Refusal("bad_input", "a harness bug needs a component");
  if (!quotations.some(({ found_in }) => found_in)) {
    throw new Refusal("bad_input", "none of its quotations occurs in the issue or the patch");
  }
  return {
    ...reply,
    rationale: clip(reply.rationale.trim(), 4000),
    component: isBug ? reply.component : null,
    quotations,
  };
}

/** So that what is cut from a long patch is its tests, docs and lockfiles. */
function sourceFirst(patch: string): string {
  // Each file takes along whatever follows it, so that nothing of a damaged patch is lost.
  const files = filesOf(patch);
  const parts = files.map((file, index) => ({
    isSource: affectsBehaviour(file),
    text: patch.slice(index === 0 ? 0 : file.start, files[index + 1]?.start),
  }));
  return (
    parts
      .sort((a, b) => Number(b.isSource) - Number(a.isSource))
      .map(({ text }) => text)
      .join("") || patch
  );
}

function patchText({ fix }: Report, patch: string, room: number): string {
  const heading = [fix?.title && `Title: ${fix.title}`, fix?.paths.length && `Files: ${listSome(fix.paths, 30)}`];
  return [...heading, patch && clip(sourceFirst(patch), room).toWellFormed()].filter(Boolean).join("\n");
}

export const judgeStage: Stage<"judge", string> = defineStage({
  kind: "judge",
  label: "Judge",
  needs: ["model"],
  priority: PRIORITY.background,
  subject: z.string(),
  link: ({ subject }) => ({ noun: "candidate", url: `/triage?show=all&id=${subject}` }),
  prepare(context, job) {
    const { judge, packageRoot } = context.config;
    const { report_blob } = findReportRow(context, job.subject);
    const report = readReport(context, { report_blob });
    return { report, report_blob, prompt: loadPrompt("issue-judge", packageRoot), ...judge };
  },
  async run(input, { model, blobs }, task) {
    const { report, report_blob, prompt, characters } = input;
    const wholePatch = report.fix?.patch_blob ? blobs.readText(report.fix.patch_blob) : "";
    const issue = abridge(statementOf(report), characters - Math.min(wholePatch.length, Math.floor(characters / 2)));
    const patch = patchText(report, wholePatch, characters - issue.length);
    const messages = renderPrompt(prompt, { repo: report.repo ?? "not known", issue, patch: patch || "(none)" });

    const votes: Vote[] = [];
    const models = new Set<string>();
    for (let repeat = 0; repeat < input.votes; repeat++) {
      task.step(
        input.votes > 1 ? `Asking for vote ${repeat + 1} of ${input.votes}` : "Asking the judge",
        repeat / input.votes,
      );
      const answer = await model.ask(
        {
          role: "judge",
          promptVersion: prompt.version,
          messages,
          schema: replySchema,
          accept: (reply) => voteFrom(reply, { issue, patch }),
          repeat,
        },
        task,
      );
      votes.push({ ...answer.value, call_id: answer.call_id });
      models.add(answer.model);
    }
    return { report_blob, prompt_version: prompt.version, model: [...models].sort().join(" + "), votes };
  },
  commit(context, job, judged) {
    const { db } = context;
    const row = findReportRow(context, job.subject);
    const { id: judgment_id } = db
      .insert(judgments)
      .values({ candidate_id: row.candidate_id, ...judged, ...tally(judged.votes) })
      .returning({ id: judgments.id })
      .get();
    // Its patch may have arrived while the judge was reading.
    const judge_due = readReport(context, row).fix?.patch_blob !== readReport(context, judged).fix?.patch_blob;
    db.update(reports).set({ judgment_id, judge_due }).where(eq(reports.id, row.id)).run();
    indexForSearch(context, { ...row, judgment_id });
  },
});
