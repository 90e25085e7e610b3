import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../../../engine/base/limits";
import { readReviews } from "./reviews";
import { unguardCell, writeSheet } from "./write";

function read(content: string | Uint8Array, ignore: string[] = [], people = ["Ada", "Bo"]) {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return readReviews({ name: "labels.csv", bytes }, { reviewer: "me", blind: true, ignore, people });
}
const said = (content: string, ignore?: string[]) =>
  read(content, ignore).reviews.map(({ names, reviewer, decision }) => `${names.join("=")} ${reviewer} ${decision}`);
const reasons = (content: string) => read(content).problems.map(({ row, reason }) => `${row}: ${reason}`);

it.each([
  ["a row a review", "instance_id,reviewer,decision\na/b#7,Ada,approve\na/b#7,Bo,reject\n"],
  ["semicolons, a mark and CRLF", "\uFEFFInstance ID;Annotator;Label\r\na/b#7;Ada;1\r\na/b#7;Bo;0\r\n"],
  ["tabs and an empty cell", "ID\tNotes\tCurator\tKeep? (Y/N)\na/b#7\t\tAda\tY\na/b#7\t\tBo\tn"],
  [
    "a title and empty rows",
    'Labels, "final", by issue\n\n,,\nid,rater,verdict\n\na/b#7,Ada,TRUE\n,,\na/b#7,Bo,FALSE\n',
  ],
  ["Excel's sep line", "sep=;\nid;rater;approved\na/b#7;Ada;WAHR\na/b#7;Bo;FALSCH\n"],
  ["spaces and a repeated header", 'id, rater, label\n a/b#7 , "Ada", Yes \nid, rater, label\na/b#7, Bo, 0.0\n'],
  ["a column a reviewer", "Issue URL,Ada,Bo\nhttps://github.com/a/b/issues/7#issuecomment-1,✔️,❌\n"],
  ["titled columns", "repo,PR #,Ada's label,Verdict (Bo),Bo notes\nhttps://github.com/a/b,#7,yes,no,vague\n"],
  ["a pull request's page", "url,Ada,Bo\ngithub.com/a/b/pull/7/files,ok,bad\n"],
  ["a column that excludes", "repository,issue_number,user_id,filter_out\na/b,7.0,Ada,False\na/b,7,Bo,True\n"],
  ["wide digits, exponents and a total", "repo,issue,Ada,Bo\na/b,７,1.00E+00,ｎｏ\nTotal,7,1,0\n"],
  ["a long tail of empty rows", `id,Ada,Bo\na/b#7,yes,no\n${",,\n".repeat(LIMITS.labelSheetRows + 9)}`],
  ["a quotation in a typed note", 'id,rater,label,note\na/b#7,Ada,yes,says "fine"\na/b#7,Bo,no,"a, b"\n'],
])("reads %s", (_what, content) => {
  expect(said(content)).toEqual(["a/b#7 Ada approve", "a/b#7 Bo reject"]);
  expect(reasons(content)).toEqual([]);
});

it("gives each reviewer their own notes and rubric, and takes a final column as adjudication", () => {
  const { reviews, unlabelled } = read(
    "id,Ada,Ada notes,Bo,Bo difficulty,Final\nx,yes,clear,no,1-4 hours,no\ny,yes,,yes,,yes\nz,,,-,,\n",
  );
  expect(reviews).toMatchObject([
    { reviewer: "Ada", note: "clear", rubric: null, blind: true },
    { reviewer: "Bo", note: "", rubric: { difficulty: "under_4_hours" } },
    { reviewer: "Final", kind: "adjudication", decision: "reject", blind: false },
    { names: ["y"], reviewer: "Ada" },
    { names: ["y"], reviewer: "Bo" },
  ]);
  expect(unlabelled).toBe(1);
});

it("takes addresses and roles as reviewers' names", () => {
  const header = "id,Curator-A@example.test,curator-a@example.test notes,Rater 2,Annotator 3 (Zoë),has_tests";
  expect(read(`${header}\nx,yes,clear,no,no,yes`, ["has_tests"], []).reviews).toMatchObject([
    { reviewer: "curator-a@example.test", note: "clear" },
    { reviewer: "Rater 2" },
    { reviewer: "Annotator 3 (Zoë)" },
  ]);
});

it("maps SWE-bench Verified's columns, with or without filter_out", () => {
  const header = "instance_id,version,underspecified,underspecified_notes,false_negative,false_negative_notes";
  const ensemble = `${header},difficulty,difficulty_decided_by,filter_out\nx,3.1,1.0,Gaps,2.0,Narrow,<15 min fix,max,True`;
  expect(read(ensemble).reviews).toMatchObject([
    {
      ...{ reviewer: "me", decision: "reject", note: "Gaps\n\nNarrow", version: null },
      rubric: { underspecified: 1, unfair_tests: 2, difficulty: "under_15_min" },
    },
  ]);
  const each = `${header},other_major_issues,user_id,underspecified_problematic\nx,,1,,1,,0,u1,False\nx,,2,,0,,0,u2,True\nx,,0,,0,,1,u3,False`;
  expect(said(each)).toEqual(["x u1 approve", "x u2 reject", "x u3 reject"]);
});

describe("a column of yes and no that Bugsmith doesn't know", () => {
  const TITLES = [
    "not approved",
    "Not_Approved?",
    "approved (not)",
    "never accept",
    "Blocked",
    "not final",
    "Cy",
    "Status",
  ];

  it.each([...TITLES, "cy@example.test did not approve", "Reviewer objects"])("is nobody's decision: %s", (title) => {
    for (const [others, cells] of [
      ["", ""],
      [",reviewer", ",Ada"],
      [",Ada", ",yes"],
      [",underspecified,unfair_tests", ",0,0"],
    ]) {
      const { reviews, problems, columns } = read(`id,${title}${others}\nx,yes${cells}`);
      expect(reviews).toEqual([]);
      expect(problems).toEqual([{ row: 1, column: title, reason: expect.stringContaining("--reviewers") }]);
      expect(columns[1]).toEqual({ title, read_as: null, is_unknown: true });
    }
  });

  it("is left out beside a column of decisions, and read once it is named as a reviewer's", () => {
    expect(said("id,reviewer,decision,not approved\nx,Cy,reject,yes")).toEqual(["x Cy reject"]);
    expect(read("id,Cy\nx,no", [], ["cy"]).reviews).toMatchObject([{ reviewer: "Cy", decision: "reject" }]);
  });
});

it("takes no decision from a rubric that is not filled in, and says so", () => {
  const rows = ["TODO,TODO,", "n/a,n/a,", "-,?,", "0,,", "tbd,1,", "0,0,TODO", ",,", "3,TODO,", "0,1,"];
  const sheet = `id,underspecified,unfair_tests,other_major_issues\n${rows.map((row) => `x,${row}`).join("\n")}`;
  expect(said(sheet)).toEqual(["x me reject", "x me approve"]);
  expect(read(sheet)).toMatchObject({ unlabelled: 1, problems: [2, 3, 4, 5, 6, 7].map((row) => ({ row })) });
  expect(reasons(sheet)[0]).toContain("no decision");
});

describe("dates", () => {
  const sheet = (...dates: string[]) => `id;label;date\n${dates.map((date) => `x;yes;${date}`).join("\n")}`;

  it.each(["2025-03-04", "4 March 2025", "Mar 4, 2025", "04.03.2025", "4-Mar-25", "45720"])("reads %s", (date) => {
    expect(read(sheet(date)).reviews[0]?.created_at).toBe("2025-03-04T00:00:00.000Z");
  });

  it("refuses a time that no clock shows", () => {
    expect(reasons(sheet("2025-01-31 10:75"))).toEqual([expect.stringContaining('"2025-01-31 10:75" is not a date')]);
  });

  it("settles day and month from the rest of the column, or asks", () => {
    expect(read(sheet("04/03/2025", "25/03/2025")).reviews[0]?.created_at).toMatch(/^2025-03-04/);
    expect(read(sheet("4/3/25 9:30", "3/25/25")).reviews[0]?.created_at).toMatch(/^2025-04-03T09:30/);
    expect(reasons(sheet("04/03/2025"))).toEqual([
      expect.stringContaining('2: "04/03/2025" may have the day or the month'),
    ]);
  });
});

it("rejects a row that it can't be sure of, by its number in the spreadsheet", () => {
  const rows = [
    'x,Ada,yes,"two\nlines",',
    "",
    "x,Ada,maybe,,",
    "x,Ada,x,,",
    "x,,yes,,",
    ",Ada,yes,,",
    "x,Ada,no,a,b,c",
    "x,Ada,no,,4",
  ];
  expect(reasons(`Title\nid,reviewer,label,note,underspecified\n${rows.join("\n")}`)).toEqual([
    expect.stringContaining('5: "maybe" is not a decision'),
    expect.stringContaining('6: "x" may be a tick or a cross'),
    "7: It names no reviewer.",
    "8: It names no instance.",
    expect.stringContaining("9: It has more cells than the header"),
    expect.stringContaining('10: "4" is not an answer'),
  ]);
});

it.each([
  ["a workbook", Buffer.from("504b030414000600", "hex"), /is a workbook.*CSV UTF-8/],
  ["Latin-1", Buffer.from("id,rater,label\nx,Zoë,yes", "latin1"), /not UTF-8.*CSV UTF-8/],
  ["UTF-16", Buffer.from("\ufeffid,label\nx,yes", "utf16le"), /not UTF-8/],
  ["UTF-16 with no mark", Buffer.from("id,label\nx,yes", "utf16le"), /not UTF-8/],
  ["nothing", "\n", /is empty/],
  ["no header", "x,yes\n", /has no header/],
  ["no decisions", "id,title\nx,Crash\n", /no column of decisions/],
  ["an open quotation", 'id,label,note\nx,yes,"a\ny,no,"b"\n', /quotation mark out of place/],
  ["two labels", "id,Label,Label\nx,yes,no\n", /both titled as decisions/],
  ["two labels under different titles", "id,Decision,Verdict\nx,yes,no\n", /both titled as decisions/],
  ["a label of another kind", "id,Decision,Label\nx,yes,bug\n", /"Decision", "Label" are both/],
  ["numbered pairs", "id,Reviewer 1,Label 1\nx,Ada,ok\n", /"Reviewer 1", "Label 1" are both/],
  ["reviewers beside a label", "id,Ada,Bo,Label\nx,yes,no,no\n", /title it "Final"/],
  ["too many rows", `id,label\n${"x,yes\n".repeat(LIMITS.labelSheetRows + 1)}`, /over the limit of 50000 rows/],
  ["too many bytes", Buffer.alloc(LIMITS.labelSheetBytes + 1), /over the limit of 16 MB/],
])("refuses %s, and names the cause", (_what, content, message) => {
  expect(() => read(content)).toThrow(message);
});

it("leaves out the columns that it is told to", () => {
  expect(said("id,Ada,Urgent\nx,yes,no\n", ["urgent"])).toEqual(["x Ada approve"]);
  expect(() => read("id,Ada\nx,yes\n", ["Bo"])).toThrow('no column "Bo"');
});

it("writes no cell that a spreadsheet would run, and gets every text back", () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@＝'\" \t\r\n\u00a0\u200b,;aé") });
  fc.assert(
    fc.property(fc.array(text, { minLength: 2 }), (cells) => {
      const csv = writeSheet([cells]);
      const [written = []] = parse(csv, { bom: true, record_delimiter: "\r\n" });
      expect(csv[0]).toBe("\uFEFF");
      for (const cell of written) expect(cell).not.toMatch(/^[\t\r]|^[\s\u200b]*[=+\-@＝]/);
      expect(written.map(unguardCell)).toEqual(cells);
    }),
    { seed: 5, numRuns: 200 },
  );
});

it("takes the columns beside Final for reviewers' only where it settles every row", () => {
  const sheet = "Issue URL,Ada,Bo,Bo notes,Final\nhttps://github.com/owner/repo/issues/9,yes,no,Too vague,no\n";
  expect(read(sheet, [], []).reviews).toMatchObject([
    { reviewer: "Ada", decision: "approve" },
    { reviewer: "Bo", decision: "reject", note: "Too vague" },
    { kind: "adjudication", decision: "reject" },
  ]);
  expect(read(`${sheet}https://github.com/owner/repo/issues/8,yes,yes,,\n`, [], []).reviews).toEqual([]);
});
