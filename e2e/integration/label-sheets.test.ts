import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createApiHandler } from "../../server/main/handler";
import { getReviewQuality } from "../../server/review/quality/figures";
import { exportReviews, importSheet } from "../../server/review/quality/sheets";
import { EMPTY_RUBRIC } from "../../server/review/rules/rubric";
import { temporaryFolder } from "../support/cli";
import { temporaryFile } from "../support/repositories";
import { idOf, Team } from "./quality-setup";

test("a sheet is previewed, imported once, and its disagreement is a dispute", () => {
  const team = new Team(4);
  team.addVersion(5, {}, false);
  const sheet = `Link,Repo,Number,Ada,Bo
    https://github.com/Acme/Agent/issues/1001,,,yes,yes
    https://github.com/acme/agent/pull/2,,,no,yes
    ,agent,1003,no,
    acme__agent-1004,,,,
    acme__agent-5,,,yes,
    acme__agent-6,,,yes,no
    acme__agent-1,acme/agent,2,yes,`;
  const rejected = [
    { where: 'labels.csv, row 6, column "Ada"', reason: expect.stringContaining("Only a verified version") },
    { where: "labels.csv, row 7", reason: expect.stringContaining('no instance "acme__agent-6"') },
    { where: "labels.csv, row 8", reason: expect.stringContaining("any of acme__agent-1, acme__agent-2") },
  ];

  expect(team.import(sheet, { preview: true })).toMatchObject({ imported: 5, unchanged: 0, unlabelled: 1, rejected });
  expect(team.stored()).toEqual([]);
  expect(team.import(sheet)).toMatchObject({ imported: 5, rejected });
  expect(team.progress()).toEqual(["approved", "disputed", "rejected", "unreviewed", "unverified"]);
  expect(team.stored().map(({ needed, imported_from }) => `${needed} ${imported_from}`)).toEqual(
    [2, 2, 2, 2, 1].map((needed) => `${needed} labels.csv`),
  );
  expect(team.import(sheet.toUpperCase(), {}, "copy.csv")).toMatchObject({ imported: 0, unchanged: 5 });
  expect(() => importSheet(team.as("ada"), { name: "a.csv", bytes: Buffer.from(sheet) })).toThrow("for admins");
});

test("a sheet keeps to the policy, and overrules neither another sheet nor a review given here", () => {
  const strict = new Team(1, 2);
  strict.import(`id,Ada\n${idOf(1)},yes\n${idOf(1)},yes`);
  expect(strict.progress()).toEqual(["under_review"]);
  expect(strict.import(`id,Ada\n${idOf(1)},yes`)).toMatchObject({ imported: 0, unchanged: 1 });
  const crowd = Array.from({ length: 101 }, (_none, index) => `${idOf(1)},r${index},yes`);
  expect(() => strict.import(`id,reviewer,label\n${crowd.join("\n")}`)).toThrow("more than 100 reviewers");
  expect(strict.stored()).toHaveLength(1);

  const team = new Team(3);
  team.import(`id,label\n${idOf(1)},yes`, { reviewer: "Ada" });
  team.review(2, "Ada", "approve");
  team.review(3, "bo", "approve");
  const { rejected } = team.import(`id,Bo\n${[1, 2, 3].map((pull) => `${idOf(pull)},no`).join("\n")}`);
  expect(rejected).toMatchObject([{ reason: expect.stringContaining("bo has reviewed acme__agent-3 in Bugsmith") }]);
  expect(team.progress()).toEqual(["disputed", "disputed", "approved"]);
});

test("a corrected label counts, but an old sheet undoes no correction and approves no edit", () => {
  const team = new Team(1);
  const label = (word: string, name?: string) => [
    team.import(`id,Ada\n${idOf(1)},${word}`, {}, name).imported,
    ...team.progress(),
  ];
  expect([label("yes"), label("no"), label("yes")]).toEqual([
    [1, "approved"],
    [1, "rejected"],
    [1, "approved"],
  ]);
  expect(label("no", "last week.csv")).toEqual([0, "approved"]);

  const edited = team.addVersion(1, { statement: "Edited" });
  expect(label("yes")).toEqual([0, "unreviewed"]);
  expect(team.import(`id,version,Ada\n${idOf(1)},${edited.slice(0, 12)},yes\n${idOf(1)},abcdef0,yes`)).toMatchObject({
    imported: 1,
    rejected: [{ reason: `${idOf(1)} has no version abcdef0.` }],
  });
  expect(team.progress()).toEqual(["approved"]);
});

test("the export is safe in a spreadsheet, changes nothing here, and gives another installation the same figures", () => {
  const [team, other] = [new Team(3, 2), new Team(3, 2)];
  const notes = ["=1+1", '- a\n- "b", é', "'@already"];
  team.review(1, "=ada", "approve", {
    note: notes[0],
    seconds: 12,
    rubric: { ...EMPTY_RUBRIC, underspecified: 0, difficulty: "longer" },
  });
  team.review(1, "bo", "reject", {
    note: notes[1],
    rubric: { ...EMPTY_RUBRIC, underspecified: 2, reported_failure: "unsure" },
  });
  team.review(1, "cy", "reject", { note: notes[2], kind: "adjudication", blind: false });
  team.withdraw(team.review(2, "bo", "approve"), false);
  team.review(2, "bo", "approve", { created_at: "2025-01-01T00:00:00.123Z" });
  team.withdraw(team.review(2, "cy", "reject"), true);
  team.review(2, "cy", "approve", { blind: false });
  for (const each of [team, other]) each.addVersion(2, { title: " \t=cmd" });
  for (const name of ["bo", "cy"]) team.review(2, name, "approve");

  const { csv } = exportReviews(team.context);
  expect(csv).toMatch(/^\uFEFF"instance_id".*"'=ada".*"'=1\+1".*"' \t=cmd"/s);
  expect(team.import(csv)).toMatchObject({ imported: 0, unchanged: 9, rejected: [] });
  expect(other.import(csv)).toMatchObject({ imported: 9, rejected: [] });
  expect(other.import(csv)).toMatchObject({ imported: 0, unchanged: 9 });
  expect(
    other
      .stored()
      .map(({ note }) => note)
      .slice(0, 3),
  ).toEqual(notes);
  expect(getReviewQuality(other.context)).toEqual(getReviewQuality(team.context));

  other.verify(3, "another test");
  for (const name of ["bo", "cy"]) team.review(3, name, "approve");
  expect(other.import(exportReviews(team.context).csv).rejected[0]?.reason).toContain("approves other tests");
});

test("the API takes a form, and the commands take files", async () => {
  const team = new Team(1);
  const sheet = `id;Ada;Bo\n${idOf(1)};1;1`;
  const handle = createApiHandler({ services: team.context, ports: team.installation.open().ports });
  const body = new FormData();
  body.set("file", new File([sheet], "labels.csv"));
  body.set("preview", "true");
  body.set("ignore", "Bo");
  body.set("reviewers", "Ada");
  const response = await handle(new Request("http://127.0.0.1/api/v1/quality/import", { method: "POST", body }));
  expect(await response.json()).toMatchObject({ preview: true, imported: 1 });

  const preview = ["quality", "import", temporaryFile("labels.csv", sheet), "--preview"];
  expect(await team.installation.run(...preview)).toMatchObject({ status: 2, json: { rejected: { length: 2 } } });
  expect((await team.installation.run(...preview, "--reviewers", "Ada,Bo")).json).toMatchObject({ imported: 2 });

  const titled = sheet.replace("Ada;Bo", "Ada's label;Bo's label");
  const files = [temporaryFile("labels.CSV", titled), temporaryFile("labels.xlsx", "PK\x03\x04")];
  expect(await team.installation.run("import", ...files)).toMatchObject({
    status: 0,
    json: { imported: 2, unchanged: 0, rejected: [{ where: files[1], reason: expect.stringContaining("CSV UTF-8") }] },
  });
  const out = join(temporaryFolder(), "reviews.csv");
  expect((await team.installation.run("quality", "export", "--out", out)).json).toMatchObject({ reviews: 2 });
  const download = await handle(new Request("http://127.0.0.1/api/v1/quality/export"));
  expect(Buffer.from(await download.arrayBuffer())).toEqual(readFileSync(out));
});
