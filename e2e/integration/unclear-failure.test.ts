import { expect, test } from "vitest";
import { candidates } from "../../db/schema";
import type { FailureMatch } from "../../server/engine/checks/failures/match";
import { getDraft } from "../../server/release/releases/draft";
import { findRelease } from "../../server/release/releases/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { EMPTY_RUBRIC } from "../../server/review/rules/rubric";
import { publishRelease } from "../support/publish";
import { idOf, Team } from "./quality-setup";

const UNCLEAR: FailureMatch = { verdict: "unclear", reason: "The issue doesn't quote it.", excerpt: "" };
const MATCHED: FailureMatch = { verdict: "matched", reason: "Both say so.", excerpt: "the prompt was dropped" };
const YES = { reported_failure: "yes" } as const;

function teamWith(...matches: FailureMatch[]): Team {
  const team = new Team(matches.length);
  team.context.db
    .insert(candidates)
    .values({ id: "none", origin: "added", title: "A bug", source_label: "acme/agent" })
    .run();
  for (const [index, match] of matches.entries()) team.verify(index + 1, "it works", match);
  return team;
}

test("an unclear failure is approved only with the reviewer's yes", () => {
  const { context } = teamWith(UNCLEAR);
  const id = idOf(1);
  for (const reported_failure of [null, "unsure", "no"]) {
    const approve = () => reviewInstance(context, { id, decision: "approve", rubric: { reported_failure } });
    expect(approve).toThrow("--reported-failure yes");
  }
  expect(reviewInstance(context, { id, decision: "reject", note: "Another bug" }).state).toBe("rejected");
  expect(reviewInstance(context, { id, decision: "approve", rubric: YES }).state).toBe("approved");
});

test("a label sheet approves an unclear failure only where it says yes", () => {
  const team = teamWith(UNCLEAR, UNCLEAR);
  const { rejected } = team.import(`id,decision,reported_failure\n${idOf(1)},approve,\n${idOf(2)},approve,yes`);
  expect(rejected).toEqual([{ where: "labels.csv, row 2", reason: expect.stringContaining("reported_failure") }]);
  expect(team.progress()).toEqual(["unreviewed", "approved"]);
});

test("an approval without that yes stays out of a release until it is given, and each row says who decided", () => {
  const excerpt = "Expected values to be strictly equal:";
  const byStockText = { ...MATCHED, excerpt, reason: `The issue and the failure both say "${excerpt}".` };
  const team = teamWith(MATCHED, { ...MATCHED, call_id: 1 }, UNCLEAR, UNCLEAR, byStockText);
  const { context } = team;
  for (const pull of [1, 2, 3, 4, 5]) team.review(pull, "ada@example.test", "approve");
  team.withdraw(team.review(4, "bo", "approve", { rubric: { ...EMPTY_RUBRIC, ...YES } }), false);
  const leftOut = (pull: number) => ({
    instance_id: idOf(pull),
    reason: expect.stringContaining("--reported-failure"),
  });
  expect(getDraft(context).left_out).toMatchObject([3, 4, 5].map(leftOut));

  reviewInstance(team.as("ada@example.test"), { id: idOf(3), decision: "approve", rubric: YES });
  publishRelease(context, { name: "v1" });
  const text = context.blobs.readText(findRelease(context, "v1").all_blob);
  const rows = text.trim().split("\n");
  expect(rows.map((row) => JSON.parse(row).failure_matched_by)).toEqual(["rules", "model", "reviewer"]);
  expect(text).not.toContain("ada@");
});
