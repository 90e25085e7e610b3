import { expect, test } from "vitest";
import { sha256 } from "../../server/engine/base/hash";
import { authoriseBlob } from "../../server/main/system/blobs";
import { temporaryFolder } from "../support/cli";
import { temporaryFile, writeFiles } from "../support/repositories";
import { Installation } from "./installation";

const TABLE = "system,instance_id,resolved\nkept,a-1,1\nremoved,a-1,0\n";

test("a file of reported results is public only while all its systems are on the board", async () => {
  const app = new Installation();
  const { context } = app.open();
  const readAs = (role: "curator" | null) => () =>
    authoriseBlob({ ...context, caller: { role, account_id: null } }, sha256(TABLE));
  const bringIn = () => app.run("import", temporaryFile("table.csv", TABLE), "--board", "outside");

  await bringIn();
  expect(readAs(null)).not.toThrow();
  await app.run("boards", "remove", "outside", "--system", "removed");
  expect(readAs(null)).toThrow();
  expect(readAs("curator")).not.toThrow();
  await bringIn();
  expect(readAs(null)).not.toThrow();
});

async function boardFrom(files: Record<string, unknown>, ...args: string[]) {
  const [app, folder] = [new Installation(), temporaryFolder()];
  writeFiles(folder, Object.fromEntries(Object.entries(files).map(([path, value]) => [path, JSON.stringify(value)])));
  const imported = await app.run("import", folder, "--board", "outside", ...args);
  if (imported.status !== 0) return imported.stdout;
  const { json } = await app.run("leaderboard", "outside");
  return json.map(({ name, resolved, total }: Record<string, unknown>) => `${name}: ${resolved} of ${total}`);
}

test("the reports that SWE-bench's harness writes for each instance are one system a model", async () => {
  const report = (model: string, id: string, resolved: boolean) => ({
    [`logs/run-1/${model}/${id}/report.json`]: { [id]: { patch_exists: true, resolved } },
  });
  const files = { ...report("big", "a-1", true), ...report("big", "a-2", true) };
  expect(await boardFrom({ ...files, ...report("small", "a-1", true), ...report("small", "a-2", false) })).toEqual([
    "big: 2 of 2",
    "small: 1 of 2",
  ]);
});

test("a report that names only what it resolved takes its total from beside it, or asks for one", async () => {
  const results = { "mine/results/results.json": { no_generation: ["a-3"], resolved: ["a-1", "a-2"] } };
  const totals = { a: { resolved: 2, total: 4 }, b: { resolved: 0, total: 6 } };
  const beside = { "mine/results/resolved_by_repo.json": totals, "mine/results/resolved_by_time.json": totals };
  expect(await boardFrom({ ...results, ...beside })).toEqual(["mine: 2 of 10"]);
  expect(await boardFrom(results)).toContain("Say how many were run");
  expect(await boardFrom(results, "--total", "8")).toEqual(["mine: 2 of 8"]);

  const other = (...ids: string[]) => ({ "other.json": Object.fromEntries(ids.map((id) => [id, false])) });
  expect(await boardFrom({ ...results, ...other("a-1") })).toEqual(["other: 0 of 1"]);
  expect(await boardFrom({ ...results, ...other("a-1", "a-2", "a-3", "a-4") })).toEqual([
    "mine: 2 of 4",
    "other: 0 of 4",
  ]);
});

test("per_instance_details.json is named after its folder", async () => {
  const details = (second: boolean) => ({ "a-1": { cost: 0.5, resolved: true }, "a-2": { cost: 1, resolved: second } });
  expect(
    await boardFrom({
      "one/per_instance_details.json": details(true),
      "two/per_instance_details.json": details(false),
    }),
  ).toEqual(["one: 2 of 2", "two: 1 of 2"]);
});
