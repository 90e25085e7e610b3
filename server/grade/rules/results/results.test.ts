import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { boardOfLayout, layOut } from "../board/reported";
import { placesIn } from "../board/slices";
import { standingsOf } from "../board/standings";
import { figureCsv, figureSvg } from "../figure-files";
import { buildFigure } from "../figures/build";
import { readResults } from ".";

const read = (content, name = "results.csv") =>
  readResults({
    name,
    bytes: Buffer.from(
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    ),
  });
const boardOf = (runs) => boardOfLayout("b", layOut(runs.map((run) => ({ ...run, source: null, created_at: "" }))));
function standings(runs) {
  const board = boardOf(runs);
  return standingsOf(board, [...board.instances.keys()]).entries;
}

const HEADER = "system,instance_id,resolved,cost";
const ROWS = ["Alpha,a__b-1,true,0.25", "Alpha,a__b-2,false,1234.5", "Beta,a__b-1,false,1", "Beta,a__b-2,false,0.5"];
const CLEAN = [HEADER, ...ROWS].join("\n");
const withRows = (...rows) => [CLEAN, ...rows].join("\n");

describe("a table", () => {
  it("of too many cells is refused, though it has few rows", () => {
    expect(() => read(withRows(`${",".repeat(20_000_000)}x`))).toThrow("over the limit of 20000000 cells");
  });

  it("is read as runs", () => {
    expect(standings(read(CLEAN))).toMatchObject([
      { name: "Alpha", resolved: 1, total: 2, cost_usd: { mean: 617.375 } },
      { name: "Beta", resolved: 0, total: 2, cost_usd: { mean: 0.75 } },
    ]);
  });

  it.each(
    Object.entries({
      "Excel's mark, line ends and capitals": `\ufeff${CLEAN.replace(/true|false/g, (word) => word.toUpperCase()).replaceAll("\n", "\r\n")}\r\n`,
      "semicolons, decimal commas and German": CLEAN.replaceAll(",", ";")
        .replaceAll(".", ",")
        .replaceAll("true", "WAHR")
        .replaceAll("false", "FALSCH"),
      "Excel's line that names the separator": `sep=;\n${CLEAN.replaceAll(",", ";")}`,
      tabs: CLEAN.replaceAll(",", "\t"),
      "spaces after the commas": CLEAN.replaceAll(",", ", "),
      "a title and empty rows": `Results, March,,\n,,,\n${HEADER}\n\n${ROWS.join("\n,,,\n")}\n,,,\n`,
      "typed titles": CLEAN.replace(HEADER, "System,Instance ID,Resolved?,Cost (USD)"),
      "an index column and one more": [`,${HEADER},notes`, ...ROWS.map((row, at) => `${at},${row},seen`)].join("\n"),
      "currency and thousands": CLEAN.replace("0.25", "$0.25").replace("1234.5", '"$1,234.50"'),
      "yes and no": CLEAN.replace("true", "Yes").replaceAll("false", "no"),
      "ones and zeros": CLEAN.replace("true", "1.0").replaceAll("false", "0"),
      "pass and fail": CLEAN.replace("true", "PASS").replaceAll("false", "Fail"),
      "ticks and crosses": CLEAN.replace("true", "✓").replaceAll("false", "✗"),
      "a name in two cases": CLEAN.replace("Alpha,a__b-1", "alpha,a__b-1"),
      "a repeated header and row": withRows(HEADER, ROWS[0]),
      "totals that agree": withRows("Total,,1,1236.25", "Alpha,Total,50%,"),
      "a subtotal under each system": [HEADER, ...ROWS.slice(0, 2), "Total,,1,", ...ROWS.slice(2), "Total,,0,"].join(
        "\n",
      ),
      "JSON lines": ROWS.map((row) =>
        JSON.stringify(Object.fromEntries(row.split(",").map((cell, at) => [HEADER.split(",")[at], cell]))),
      ).join("\n"),
    }),
  )("reads the same with %s", (_how, text) => {
    expect(read(text)).toEqual(read(CLEAN));
  });

  it("may have a column for each system, where an empty cell is missing", () => {
    expect(standings(read("Instance,Alpha,Beta\na__b-1,1,0\na__b-2,0,\nTotal,1,1"))).toMatchObject([
      { name: "Alpha", resolved: 1, total: 2, missing: 0, discrepancies: [] },
      {
        name: "Beta",
        resolved: 0,
        total: 2,
        missing: 1,
        discrepancies: [expect.stringContaining("states 1 resolved")],
      },
    ]);
  });

  it("with a column for each system takes no total for an instance, and no empty column for a system", () => {
    expect(read("id,Alpha,Beta,Notes\nx,1,0,\ny,0,0,\nTotal solved,1,0,")).toEqual(read("id,Alpha,Beta\nx,1,0\ny,0,0"));
  });

  it("has one name however its accents are stored, and two where they are on the same instances", () => {
    expect(read("system,id,resolved\nB\u00e9ta,x,1\nBe\u0301ta,y,1")).toHaveLength(1);
    expect(read("system,id,resolved\nv4.1,x,1\nv41,x,0")).toHaveLength(2);
  });

  it.each([
    [CLEAN, []],
    [CLEAN.replace("cost", "Price"), [expect.stringContaining('were not read: "Price".')]],
    ["id,status\nx,pass", ['With no column titled resolved, "status" is read as a system.']],
  ])("names the columns that it doesn't know: %#", (text, expected) => {
    const warnings = [];
    readResults({ name: "a.csv", bytes: Buffer.from(text) }, undefined, (reason) => warnings.push(reason));
    expect(warnings).toEqual(expected);
  });

  it("gives labels that a slice can name", () => {
    const { instances } = boardOf(read('id,resolved,component\nx,1,"Tools, MCP"\ny,0,tools'));
    expect(placesIn(instances, { component: instances[0].component })).toEqual([0]);
  });

  it("takes its system from an agent and a model, or else from its file or folder", () => {
    expect(read("agent,model,id,resolved\nmini,small,x,1")[0]).toMatchObject({
      system: "mini + small",
      model: "small",
    });
    const named = (path) => read("id,resolved\nx,1", path)[0].system;
    expect(["runs/mine.csv", "runs/mine/results/results.csv"].map(named)).toEqual(["mine", "mine"]);
  });

  it.each([
    [withRows("Beta,a__b-3,maybe,1"), 'Row 6: "maybe" is not true or false.'],
    [withRows("Beta,a__b-3,,1"), "Row 6: It doesn't say whether it was resolved."],
    [withRows(",a__b-3,true,1"), "Row 6: The system's name is empty. If cells are merged"],
    [withRows("Beta,a__b-3,true,0,25"), "Row 6: It has more cells than the header."],
    [withRows("Beta,a__b-3,true,€3"), 'Row 6: "€3" is not an amount'],
    [withRows("Beta,A__B-1,true,1"), 'Row 6: "Beta" has another result for A__B-1 in row 4.'],
    [`${HEADER}\nAlpha,x,true,"1,234"`, "may part thousands or decimals"],
    ["system,instance_id,cost\nAlpha,x,1", "It has no column titled resolved."],
    ["system,instance_id,reward\nAlpha,x,1", "It has no column titled resolved."],
    ["system,instance_id,resolved,Resolved\nAlpha,x,1,0", "Two columns are titled"],
    ["system,resolved\nAlpha,372", "It needs columns titled system, instance_id and resolved"],
    [CLEAN.replace("Alpha", "Alpha."), "share no instance, and may be one system"],
    [CLEAN.replace("Alpha", "Ａｌｐｈａ"), "share no instance, and may be one system"],
    ["system,run,id,resolved\nA,1,x,1\nA,,y,1\nA,2,x,1\nA,,y,1", "has a run in some rows, and none in others"],
    ["system,run,id,resolved\nA,1,x,1\nA,3,y,1", "2 runs that share no instance"],
    ["agent,model,id,resolved\nmini,small,x,1\n,small,y,1", "Row 3: The agent is empty"],
    ["id,Alpha\nx,1\nSource: our own runs", 'Row 3: "Source: our own runs" has no result'],
    [CLEAN.replace("cost", "Cost (€)"), "is not in dollars"],
    [withRows(...Array(1501).fill("Alpha,Total,1,")), "over 1500 rows of totals"],
    [HEADER, "It holds no results."],
    [Buffer.from(`\ufeff${CLEAN}`, "utf16le"), "is not UTF-8 text"],
    [Buffer.from("PK\x03\x04"), "is a workbook"],
  ])("is refused with its cause: %#", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });

  it("that is small but would fill the memory is refused", () => {
    const titles = Array.from({ length: 500 }, (_none, at) => `s${at}`);
    const ids = (count) => Array.from({ length: count }, (_none, at) => `i${at}`);
    const wide = [`id,${titles}`, `x,${titles.map(() => 1)}`, ...ids(4000)].join("\n");
    expect(() => read(wide)).toThrow("over the limit of 2,000,000 results");
    const sparse = [Object.fromEntries(titles.map((title) => [title, 1])), ...ids(40_000).map((id) => ({ id }))];
    expect(() => read(sparse)).toThrow("501 different fields");
  });

  it("has a total that disagrees called out, and is counted by its rows", () => {
    expect(standings(read(withRows("Alpha,Total,2,9.99")))[0]).toMatchObject({
      resolved: 1,
      discrepancies: [
        "A total states 2 resolved, but its rows have 1 of 2 (50.0%).",
        expect.stringContaining("cost of 9.99"),
      ],
    });
  });

  it("gives the same board in any order of its rows", () => {
    const row = fc.tuple(fc.constantFrom("a", "A", "b", "c"), fc.nat(2), fc.nat(15), fc.boolean(), fc.nat(999));
    const rows = fc.uniqueArray(row, {
      minLength: 1,
      size: "large",
      selector: (cells) => cells.slice(0, 3).join().toLowerCase(),
    });
    // Runs that share no instance are refused.
    const repeats = ["a", "b", "c"].flatMap((system) => [0, 1, 2].map((run) => [system, run, "all", true, 1]));
    const boardFrom = (some) =>
      standings(read(`system,run,id,resolved,cost\n${[...repeats, ...some].map((cells) => `${cells}.1`).join("\n")}`));
    fc.assert(
      fc.property(
        rows.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))),
        ([all, shuffled]) => void expect(boardFrom(shuffled)).toEqual(boardFrom(all)),
      ),
      { seed: 7, numRuns: 50 },
    );
  });
});

describe("a report", () => {
  it("counts every id that it names, and calls out a total that disagrees", () => {
    const report = {
      total_instances: 4,
      resolved_instances: 2,
      resolved: ["a"],
      unresolved_ids: ["b"],
      error_ids: ["c"],
      incomplete_ids: ["d"],
    };
    expect(standings(read(report, "mine.json"))).toMatchObject([
      {
        name: "mine",
        resolved: 1,
        total: 4,
        missing: 1,
        discrepancies: ["It states resolved_instances as 2, but lists 1."],
      },
    ]);
  });

  it("is not flattered by naming only what it resolved", () => {
    expect(standings(read({ total_instances: 10, resolved_ids: ["a", "b"] }))).toMatchObject([{ rate: 0.2 }]);
    expect(read({ resolved_ids: ["a"] })[0].discrepancies).toEqual([expect.stringContaining("may be too high")]);
  });

  it("may be ids with true or false, or Live-Harness-Bench's summary", () => {
    const results = ["F2P_SUCCESS", "PATCH_APPLY_FAILED"].map((verdict, at) => ({ issue: `issue_${at}`, verdict }));
    for (const report of [{ a: true, b: false }, { a: { resolved: true }, b: null }, { results }]) {
      expect(standings(read(report))).toMatchObject([{ resolved: 1, total: 2 }]);
    }
  });

  it.each([
    ['{"a": true,\n"a": false}', "another result for a in line 1"],
    [{ resolved_ids: ["a"], unresolved_ids: ["a"] }, "both resolved and unresolved"],
    [{ title: "An issue" }, '"title" on line 1 is not true or false'],
    [{ results: [{ issue: "x", verdict: "FINE" }] }, "Result 1 needs an issue, and a verdict"],
    ['{"a": true,}', "not valid JSON"],
  ])("is refused with its cause: %#", (report, cause) => {
    expect(() => read(report)).toThrow(cause);
  });

  it("that states a huge total is refused at once", () => {
    expect(() => boardOf(read({ total_instances: 1e9, resolved_ids: ["a"] }))).toThrow("the limit is 50,000");
  });
});

it("a name stays text in a picture and in a spreadsheet, and the matrix reads back as it was", () => {
  const runs = read('system,id,resolved\n"=1+1 <script>&\u001b",x,1\nplain,y,0');
  const figure = buildFigure(boardOf(runs), {}, "matrix");
  expect(figureSvg(figure)).toContain("=1+1 &#x3C;script>&#x26;&#x3C;ESC>");
  expect(figureCsv(figure)).toContain(`"'=1+1 <script>&<ESC>"`);
  const rates = (some) => standings(some).map(({ name, rate }) => [name, rate]);
  expect(rates(read(figureCsv(figure)))).toEqual(rates(runs));
});
