import { describe, expect, test } from "vitest";
import type { Decision } from "../../server/platform/rules/states";
import { drawAudit, getAudit, giveVerdict, listAudits } from "../../server/release/audits/audits";
import { drawSample } from "../../server/release/rules/audit-sample";
import { getReviewQuality, listReviewsBehind } from "../../server/review/quality/figures";
import { exportReviews } from "../../server/review/quality/sheets";
import { topicSchema } from "../../server/review/rules/agreement";
import { showSchema } from "../../server/review/rules/quality";
import { EMPTY_RUBRIC } from "../../server/review/rules/rubric";
import { publishRelease } from "../support/publish";
import { idOf, Team } from "./quality-setup";

test("the reference labels, from a sheet, give the reference agreement and its four disagreements", () => {
  const team = new Team(132);
  const labels = [...Array(127).fill("1,1"), "0,0", "1,0", "1,0", "0,1", "0,1"];
  team.import(`id,Ada,Bo\n${labels.map((pair, index) => `${idOf(index + 1)},${pair}`).join("\n")}`);

  const { agreement, throughput } = getReviewQuality(team.context);
  const [observed, kappa, ac1] = [0.9697, 0.3178, 0.9683].map((value) => expect.closeTo(value, 4));
  const reference = { n: 132, observed, kappa, ac1 };
  expect(agreement[0]).toMatchObject({ overall: reference, pairs: [{ reviewer: "Ada", other: "Bo", ...reference }] });
  expect(agreement[1]?.overall).toMatchObject({ n: 0, observed: null, kappa: null, ac1: null });
  expect(throughput).toMatchObject({ settled: { approved: 127, rejected: 1 }, waiting: { disputed: 4 } });
  expect(listReviewsBehind(team.context, { show: "disagreements" }).total_versions).toBe(4);
  expect(listReviewsBehind(team.context, { show: "compared", page: 3 }).versions).toHaveLength(32);
});

test("every figure counts just the reviews that it leads to", () => {
  const team = new Team(5, 2);
  const [first, second] = ["2025-01-06T10:00:00.000Z", "2025-03-03T10:00:00.000Z"];
  const rubric = (underspecified: number) => ({ ...EMPTY_RUBRIC, underspecified });
  team.review(1, "ada", "approve", { seconds: 10, created_at: first, rubric: rubric(0) });
  team.review(1, "bo", "approve", { seconds: 50, created_at: second, rubric: rubric(1) });
  team.review(2, "ada", "approve", { seconds: 30 });
  team.withdraw(team.review(2, "bo", "reject"), true);
  team.review(2, "bo", "approve", { blind: false });
  team.review(3, "ada", "approve");
  team.review(3, "cy", "reject");
  team.review(4, "bo", "reject");

  const context = team.as("ada");
  const behind = (filter: object) => listReviewsBehind(context, filter);
  const { throughput, agreement } = getReviewQuality(context);
  expect(throughput).toMatchObject({
    ...{ reviews: 7, approved: 5, rejected: 1, hidden: 1, timed: 3, median_seconds: 30 },
    settled: { approved: 2, rejected: 0 },
    waiting: { unreviewed: 1, under_review: 1, disputed: 1 },
  });
  expect(behind({ show: "waiting" }).total_versions).toBe(3);
  expect(throughput.periods.slice(0, 3).map(({ reviews, settled }) => [reviews, settled])).toEqual([
    [1, 0],
    [0, 0],
    [1, 1],
  ]);
  for (const { from, to, reviews, settled } of throughput.periods) {
    expect([behind({ from, to }).total_reviews, behind({ from, to, show: "settled" }).total_versions]).toEqual([
      reviews,
      settled,
    ]);
  }
  for (const { reviewer, reviews, rejected, hidden, timed } of throughput.curators) {
    const filters = [{}, { answer: "reject" }, { show: "blind" }, { show: "timed" }];
    expect(filters.map((filter) => behind({ reviewer, ...filter }).total_reviews)).toEqual([
      reviews,
      rejected,
      hidden,
      timed,
    ]);
  }
  // The rejection that was undone after the reveal still counts against agreement.
  expect(agreement[0]?.pairs).toMatchObject([
    { other: "bo", n: 2, agreed: 1 },
    { other: "cy", n: 1, agreed: 0 },
  ]);
  expect(behind({ show: "disagreements", reviewer: "ada", other: "bo" }).versions).toMatchObject([
    { instance_id: idOf(2) },
  ]);
  expect(behind({ show: "disagreements", topic: "underspecified" }).versions).toMatchObject([{ instance_id: idOf(1) }]);
});

describe("a blind review", () => {
  const created_at = new Date().toISOString();
  function teamWhereBoSaid(decision: Decision, underspecified: number) {
    const team = new Team(2, 3);
    const opinion = { note: `because ${decision}`, rubric: { ...EMPTY_RUBRIC, underspecified }, created_at };
    team.review(1, "ada", "approve", { created_at, rubric: { ...EMPTY_RUBRIC, underspecified: 0 } });
    team.review(1, "bo", decision, opinion);
    team.review(2, "bo", decision, opinion);
    team.verify(2, "another test, so that an approval lapses");
    return team;
  }
  const teams = [teamWhereBoSaid("approve", 0), teamWhereBoSaid("reject", 3)] as const;

  function allSeenBy(team: Team, actor: string) {
    const context = team.as(actor, "admin");
    const filters = showSchema.options.flatMap((show) =>
      topicSchema.options
        .slice(0, 2)
        .flatMap((topic) => [undefined, "approve", "3"].map((answer) => ({ show, topic, answer }))),
    );
    return {
      figures: getReviewQuality(context),
      lists: filters.map((filter) => listReviewsBehind(context, filter)),
      exported: exportReviews(context),
      guess: team.import(`id,reviewer,label,note,underspecified\n${idOf(1)},bo,approve,because approve,0`, {
        preview: true,
      }),
    };
  }

  test("makes no difference to anything that another curator or an admin can get", () => {
    for (const actor of ["ada", "admin"]) expect(allSeenBy(teams[0], actor)).toEqual(allSeenBy(teams[1], actor));
    expect(allSeenBy(teams[1], "ada")).toMatchObject({
      exported: { reviews: 1, hidden: 2 },
      figures: { throughput: { reviews: 3 } },
    });
  });

  test("is shown to its own curator, and to all once the last review is in", () => {
    const [, team] = teams;
    expect(exportReviews(team.as("bo")).csv).toContain("because reject");
    team.review(1, "cy", "approve");
    expect(exportReviews(team.as("ada"))).toMatchObject({ csv: expect.stringContaining("because reject"), hidden: 1 });
    expect(getReviewQuality(team.as("ada")).agreement[0]?.overall).toMatchObject({ n: 3, agreed: 1 });
  });
});

describe("an audit", () => {
  const team = new Team(30);
  const ids = Array.from({ length: 30 }, (_none, index) => idOf(index + 1));
  team.import(`id,label\n${ids.map((id) => `${id},yes`).join("\n")}`);
  publishRelease(team.context, { name: "v1" });
  const ada = team.as("ada");

  test("is unfinished until its whole sample is checked, and a later draw doesn't hide it", () => {
    const { id, seed, sample, ...drawn } = drawAudit(ada, { release: "v1", size: 10 });
    expect(sample.map(({ instance_id }) => instance_id)).toEqual(drawSample(ids, seed, 10));
    expect(drawn).toMatchObject({ population: 30, finished: false, precision: null });

    const results = sample.map(({ instance_id }, index) =>
      giveVerdict(ada, { id, instance_id, sound: index > 1, note: "Seen" }),
    );
    expect(results[8]).toMatchObject({ checked: 9, finished: false, sound_in_release: null });
    // Wilson's interval for 8 of 10.
    const precision = { value: 0.8, low: expect.closeTo(0.4902, 4), high: expect.closeTo(0.9433, 4) };
    expect(results[9]).toMatchObject({ finished: true, precision, sound_in_release: { low: 16, high: 28 } });

    expect(drawAudit(ada, { release: "v1" })).toMatchObject({
      sample_size: 24,
      draw: 2,
      other_draws: [{ id, precision }],
    });
    expect(listAudits(ada)).toMatchObject([
      { draw: 2, finished: false },
      { draw: 1, draws: 2 },
    ]);
  });

  test("keeps every verdict, and the evidence that was released", () => {
    const { id, sample } = drawAudit(ada, { release: "v1", size: 1 });
    const { instance_id = "", verification_id } = sample[0] ?? {};
    team.addVersion(ids.indexOf(instance_id) + 1, { title: "Edited" });
    giveVerdict(ada, { id, instance_id, sound: false, note: "Leaks the fix" });
    giveVerdict(ada, { id, instance_id, sound: true });
    expect(getAudit(ada, id).sample).toMatchObject([
      { verification_id, sound: true, verdicts: [{ sound: false }, { sound: true }] },
    ]);
    for (const change of [
      "delete from audit_verdicts",
      "update audit_verdicts set sound = 1",
      "delete from release_audits",
    ]) {
      expect(() => team.context.db.$client.exec(change)).toThrow("append-only");
    }
  });

  test("refuses what makes no sense", () => {
    const { id } = drawAudit(ada, { release: "v1", size: 30 });
    expect(() => drawAudit(ada, { release: "v9" })).toThrow('no release "v9"');
    expect(() => drawAudit(ada, { release: "v1", size: 31 })).toThrow("only 30 instances");
    expect(() => drawAudit(ada, { release: "v1", margin: 5 })).toThrow("such as 0.1");
    expect(() => giveVerdict(ada, { id, instance_id: idOf(99), sound: true })).toThrow("not in the sample");
    expect(() => giveVerdict(ada, { id, instance_id: idOf(1), sound: false })).toThrow("why it is not sound");
    expect(() => listAudits(team.as("sam", "submitter"))).toThrow("for curators");
  });
});
