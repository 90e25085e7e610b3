import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { runnerNamed } from "./list";
import { exportedTestId, findCollision, printResults } from "./print-results";

const AWKWARD = [...'a "\\/#<&é日😀\t\n\r\0\u001f\u0085\u00a0\u2028\u3000\ud800', ">>>>> ", '"id":"', "\\u0041", "%s"];
const name = fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 5 }).map((text) => `t${text}`);
const results = fc.array(fc.tuple(name, fc.integer({ min: 0, max: 2 })), { minLength: 1, maxLength: 40, size: "max" });

const inAscii = (json) => json.replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
const inXml = (text) =>
  text.replace(/[^\w ]/gu, (each) => ("\0\u001f\ud800".includes(each) ? "" : `&#${each.codePointAt(0)};`));
const part = (kind, lines) => `@${kind} 1 a b.x\n${lines.map((line) => `|${line}\n`).join("")}`;
const asLine = ([id, at]) => JSON.stringify({ id, file: "a long name", status: ["passed", "skipped", "failed"][at] });

const REPORTS = {
  jest: (tests) => tests.map(asLine).join("\n"),
  pytest: (tests) => tests.map(asLine).map(inAscii).join("\n"),
  go: (tests) =>
    part(
      "events",
      [...new Map(tests)].flatMap(([Test, at]) => [
        JSON.stringify({ Action: "run", Test }),
        JSON.stringify({ Action: "output", Test, Output: '{"Action":"pass"}' }),
        JSON.stringify({ Action: ["pass", "skip", "fail"][at], Test }),
      ]),
    ),
  cargo: (tests) =>
    part(
      "events",
      [...new Map(tests)].flatMap(([id, at]) => [
        `{ "type": "test", "event": "started", "name": ${JSON.stringify(id)} }`,
        // One that never ends has failed.
        at === 2 ? "" : `x{ "type": "test", "name": ${JSON.stringify(id)}, "event": "${["ok", "ignored"][at]}" }`,
      ]),
    ),
  maven: (tests) =>
    part("xml", [
      '<testsuite name="A">',
      ...tests.flatMap(([id, at]) => [
        `<testcase name="${inXml(id)}" classname="a.A">${["", "<skipped/>", '<failure message="m"/>'][at]}`,
        "<system-out><![CDATA[",
        '<testcase name="invented" classname="a.A"><error/>]]></system-out></testcase>',
      ]),
      tests.length % 2 ? '<testcase name="" classname="a.A"><error message="clean-up"/></testcase>' : "",
      "</testsuite>",
    ]),
};

it.each(Object.keys(REPORTS))("prints what Bugsmith itself reads in a report of %s", (runner) => {
  const check = (tests) => {
    const input = REPORTS[runner](tests);
    const env = { PATH: process.env.PATH, LC_ALL: "C" };
    const { stdout, stderr, status } = spawnSync("awk", [printResults(runnerNamed(runner))], {
      input,
      env,
      encoding: "utf8",
    });
    const read = [...runnerNamed(runner).parseReport(input).tests];
    expect(stderr).toBe("");
    expect(stdout).toBe(read.map(([id, test]) => `[${test.status.toUpperCase()}] ${exportedTestId(id)}\n`).join(""));
    expect(status).toBe(read.some(([, test]) => test.status === "failed") ? 1 : 0);
  };
  fc.assert(fc.property(results, check), { seed: 1, numRuns: 25 });
});

it("gives ids that are one line, with nothing to trim and no marker", () => {
  fc.assert(
    fc.property(name, (id) => void expect(exportedTestId(id)).not.toMatch(/[\n\r]|[\s\u0085]$|>>>>> /)),
    { seed: 1, numRuns: 500 },
  );
});

it("finds a collision only where a required test is in it", () => {
  const alike = ["a\tb", "a\\x09b"];
  expect(findCollision(alike, alike)).toEqual(alike.toReversed());
  expect(findCollision([alike[0]], alike)).toEqual(alike);
  expect(findCollision(["a b", "a  b", "a b "], ["a b", ...alike])).toBeNull();
});
