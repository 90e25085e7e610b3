import { afterAll, expect, test } from "vitest";
import { authoriseBlob } from "../../server/main/system/blobs";
import { OPERATIONS } from "../integration/access-rules";
import { OPEN, predictionsForm, sealedBench, vault } from "../integration/sealed-setup";
import { Crawl } from "../support/crawl";
import { operationsWith } from "../support/crawl/addresses";

const bench = await sealedBench();
afterAll(bench.close);
const { as, markers, sealedId } = bench;

const crawlAs = (who: keyof typeof bench.people, wanted: Record<string, string> = markers) =>
  new Crawl(bench.url, bench.people[who].session, wanted);
const ruleOf = (name: string) => [OPERATIONS[name]].flat()[0];

test.each(["nobody", "submitter"] as const)("a crawl of everything, as %s, finds no answer", async (who) => {
  const values = bench.values();
  const crawl = await (await crawlAs(who).operations(values)).pages(values);
  expect(crawl.found).toEqual({});
  expect(crawl.errors).toEqual([]);

  const open = who === "nobody" ? ["public"] : ["public", "submitter"];
  const expected = operationsWith(values).filter(({ name }) => open.includes(ruleOf(name)));
  const answered = crawl.answered.map(({ name }) => name);
  const missed = expected.flatMap(({ name }) => (answered.includes(name) ? [] : name));
  const untried = crawl.answered.flatMap(({ name, untried }) => untried.map((key) => `${name}.${key}`));
  expect({ missed, untried }, "Give these something to read, in sealed-setup.ts").toEqual({ missed: [], untried: [] });
  for (const inside of [/archive=zip.* > /, / > gzip > .+/, / > parquet$/, / > base64 1 > .*(git pack|zlib)$/])
    expect(crawl.places).toContainEqual(expect.stringMatching(inside));
});

test("the same crawl finds every answer as a curator, also inside each packed format", async () => {
  const crawl = await crawlAs("curator").operations(
    bench.values(),
    (name) => ruleOf(name) === "public" || name === "system.blob",
  );
  expect(Object.keys(crawl.found).sort()).toEqual(Object.keys(markers).sort());

  for (const query of ["format=parquet", "format=swebench", "format=harbor&archive=zip"]) {
    const packed = crawlAs("curator");
    const response = await fetch(`${bench.url}/api/v1/releases/v1/export?${query}`, {
      headers: bench.people.curator.token,
    });
    await packed.read(query, Buffer.from(await response.arrayBuffer()));
    expect(packed.found, query).toHaveProperty("testCode");
  }
});

test("a static site, which a curator makes for the public, holds no answer either", async () => {
  const response = await fetch(`${bench.url}/api/v1/boards/v1/site`, { headers: bench.people.curator.token });
  const crawl = crawlAs("nobody");
  await crawl.read("site", Buffer.from(await response.arrayBuffer()));
  expect(crawl.places).toContainEqual(expect.stringContaining("instances.html"));
  expect(crawl.found).toEqual({});
});

test("the public still gets the statement, the environment and the train split's answers", async () => {
  const { body } = await as("nobody")("/releases/v1/export");
  const rows = Object.fromEntries(
    body
      .trim()
      .split("\n")
      .map((line: string) => [JSON.parse(line).instance_id, JSON.parse(line)]),
  );
  const statement = expect.stringContaining("The tool should run with no arguments");
  expect(rows[sealedId]).toMatchObject({ problem_statement: statement, dockerfile: expect.stringContaining("FROM") });
  expect(rows[OPEN].patch).toContain("call.arguments ||");
  const instance = (await as("submitter")(`/released-instances/${sealedId}`)).body;
  expect(instance).toMatchObject({ withheld: true, problem_statement: statement });
  expect((await as("submitter")(`/blobs/${instance.workspace_blob}`)).status).toBe(200);
});

test("a submitter whose patch prints the tests gets its outcome and their own patch, and no more", async () => {
  const pathOf = ({ results }: typeof bench.own) =>
    `/predictions/${results.find((each: { instance_id: string }) => each.instance_id === sealedId).prediction_id}`;
  const whole = (await as("curator")(pathOf(bench.own))).body;
  expect((await as("curator")(`/blobs/${whole.run.log_blob}`)).body).toContain(markers.testCode);
  expect(whole.localisation.file.located).toBe(true);

  const { body } = await as("submitter")(pathOf(bench.own));
  expect(body).toMatchObject({ state: "tests_failed", withheld: true, run: null, tests: [], localisation: null });
  expect((await as("submitter")(`/blobs/${body.patch_blob}`)).body).toContain("readdirSync");
  expect((await as("submitter")(`/submissions/${bench.own.id}`)).body.localisation.file.located).toBe(0);
  expect((await as("rival")(pathOf(bench.own))).body.patch_blob).toBeNull();
  expect((await as("rival")(`/blobs/${body.patch_blob}`)).status).toBe(403);

  expect((await as("curator")(pathOf(bench.rivals))).body.set_aside).toHaveLength(1);
  expect((await as("rival")(pathOf(bench.rivals))).body).toMatchObject({ state: "resolved", set_aside: [] });
});

test("outcomes are no oracle: a submitter has no single tries, and five uploads a day", async () => {
  const tried = await as("submitter")(`POST /instances/${sealedId}/tries`, { patch: vault.wrongPatch });
  expect(tried).toMatchObject({ status: 403, body: { message: expect.stringContaining("is sealed") } });
  const upload = async (who: "submitter" | "rival", name: string, instance_id: string) =>
    (await as(who)("POST /submissions", predictionsForm(name, { instance_id, model_patch: "" }))).status;
  const statuses = [];
  for (let count = 2; count <= 6; count++) statuses.push(await upload("submitter", `own ${count}`, sealedId));
  expect(statuses).toEqual([202, 202, 202, 202, 429]);
  expect([await upload("submitter", "train", OPEN), await upload("rival", "another", sealedId)]).toEqual([202, 202]);
});

test("a curator who becomes a submitter doesn't keep the gold control's patches", async () => {
  const account_id = bench.context.db.$client.prepare("select id from accounts where role = 'curator'").pluck().get();
  const former = { ...bench.context, caller: { role: "submitter" as const, account_id: account_id as string } };
  expect(() => authoriseBlob(former, markers.goldBlob)).toThrow("for curators");
});

test("once a curator lifts the seal, the same crawl finds every answer as nobody", async () => {
  expect((await as("curator")("POST /releases", { name: "v2" })).status).toBe(409);
  await bench.post("curator", "/releases", { name: "v2", unseal: true });
  const crawl = await crawlAs("nobody").operations({ ...bench.values(), name: ["v1"], release: ["v1"] });
  expect(Object.keys(crawl.found).sort()).toEqual(Object.keys(markers).sort());
});
