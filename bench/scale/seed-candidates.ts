import type { Report } from "../../server/collect/rules/report";
import { componentSchema } from "../../server/engine/task/bug-request";
import type { Context } from "../../server/platform/context";
import type { Random } from "../random";
import { candidateId, drawRanks, repositoryOf, type Seeded, type Size, tallyWords, textOf, WORDS } from "./corpus";

const ISSUE_WORDS = 120;
/** A file for each would take most of the time, and only opening a candidate reads one. */
const REPORT_FILES = 100;
const AUDITED_SHARE = 0.1;

function storeReport({ blobs }: Context, random: Random, number: number): string {
  const issue = { number, url: null, title: textOf(drawRanks(random, 8)), labels: [], closed_at: null };
  const report: Report = {
    ...{ repo: "lab/harness", clone_url: null, licence: null, fix: null, linked_pulls: [], test: null },
    ...{ traced: true, why_no_fix: null, issues: [{ ...issue, body: textOf(drawRanks(random, ISSUE_WORDS)) }] },
  };
  return blobs.put(JSON.stringify(report));
}

/** The rows that discovery, the judge and triage would have stored. The first were kept, and become the instances. */
export function seedCandidates(
  context: Context,
  random: Random,
  size: Size,
): Pick<Seeded, "open_in_triage" | "wanted" | "issues_with"> {
  const now = new Date(Date.now() - 86_400_000).toISOString();
  const prepare = (statement: string) => context.db.$client.prepare(statement.replaceAll("NOW", `'${now}'`));
  const insert = {
    candidate: prepare(`insert into candidates (id, origin, title, source_label, wanted, created_at)
      values (?, ?, ?, ?, ?, NOW)`),
    judgment: prepare(`insert into judgments
      (candidate_id, report_blob, prompt_version, model, verdict, component, confidence, split, votes, created_at)
      values (?, ?, 'issue-judge/v1', 'simulated', ?, ?, ?, ?, '[]', NOW)`),
    decision: prepare(`insert into triage_decisions (action_id, candidate_id, decision, curator, created_at)
      values (hex(randomblob(16)), ?, ?, 'bench', NOW)`),
    report: prepare(`insert into reports
      (candidate_id, report_blob, repo, changes, incomplete, judge_due, draw, judgment_id, triage_id)
      values (?, ?, ?, ?, 0, ?, ?, ?, ?)`),
    words: prepare("insert into report_search (rowid, names, issue, patch, rationale) values (?, ?, ?, '', '')"),
    job: prepare(`insert into jobs (kind, subject, batch, title, priority, state, attempts, created_at, started_at, finished_at)
      values (?, ?, ?, ?, 40, ?, 1, NOW, NOW, NOW)`),
  };
  const blobs = Array.from({ length: REPORT_FILES }, (_, number) => storeReport(context, random, number));
  const seeded = { open_in_triage: 0, wanted: Math.round(size.instances * 1.2), issues_with: WORDS.map(() => 0) };

  for (let number = 0; number < size.candidates; number++) {
    const [id, repo, blob] = [candidateId(number), repositoryOf(number, size.candidates / 50), random.pick(blobs)];
    const ranks = drawRanks(random, ISSUE_WORDS);
    const title = textOf(ranks.slice(0, 8));
    const isKept = number < seeded.wanted;
    const verdict = isKept || random.below(10) < 3 ? "harness_bug" : random.below(20) > 0 ? "not_harness_bug" : null;
    const [isSplit, draw] = [verdict !== null && random.below(20) === 0, random.fraction()];
    const decision = isKept ? "keep" : verdict && random.below(5) === 0 ? random.pick(["drop", "unusable"]) : null;
    const labels = [random.pick(componentSchema.options), random.pick(["high", "medium", "low"]), Number(isSplit)];

    insert.candidate.run(id, random.below(4) ? "discovered" : "imported", title, `${repo} #${number}`, Number(isKept));
    const judgment = verdict && insert.judgment.run(id, blob, verdict, ...labels).lastInsertRowid;
    const held = decision && insert.decision.run(id, decision).lastInsertRowid;
    const changes = random.pick(["source_and_tests", "source_only", "no_source", "unknown"]);
    const report = insert.report.run(id, blob, repo, changes, Number(!verdict), draw, judgment, held);
    insert.words.run(BigInt(report.lastInsertRowid), `${id} ${repo}`, textOf(ranks));
    if (verdict) insert.job.run("judge", id, `judge:${id}`, title, "done");
    if (isKept) insert.job.run("assemble", id, `candidate:${id}`, title, number < size.instances ? "done" : "failed");

    tallyWords(seeded.issues_with, ranks);
    if (!decision && (verdict !== "not_harness_bug" || isSplit || draw < AUDITED_SHARE)) seeded.open_in_triage++;
  }
  return seeded;
}
