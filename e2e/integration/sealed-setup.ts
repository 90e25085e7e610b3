import { expect } from "vitest";
import { repositorySplits } from "../../db/schema";
import { NOBODY } from "../../server/platform/rules/accounts";
import { idsFor } from "../../server/release/releases/sealed";
import { getInstance } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { clientOf } from "../support/accounts";
import { type Values, valuesIn } from "../support/crawl/addresses";
import { type PackageRelease, startRegistry } from "../support/registry";
import { nodeBugRepository, patchOf, temporaryFile, toolsSource, toolsTest } from "../support/repositories";
import { startServer } from "../support/server";
import { eventually, Installation, LOCAL } from "./installation";
import { member } from "./team";

export const SEALED = "local__vault-7";
export const OPEN = "local__garden-7";

/** Each is in one kind of answer, and nowhere else. */
const MARKS = {
  goldPatch: "zz-gold-line",
  goldPath: "zz-gold-path",
  goldFunction: "zzGoldFunction",
  testCode: "zz-test-code",
  testPath: "zz-test-path",
  failingTest: "zz-failing-test",
  passingTest: "zz-passing-test",
  failure: "zz-failure",
  printed: "zz-printed",
  issueUrl: "zz-issue-url",
  fixedVersion: "1.0.731",
  packageTest: "zz-package-test",
  rivalPatch: "zz-rival-patch",
  trajectory: "zz-trajectory",
  erratum: "zz-erratum",
  // These two are also how an image's name spells the ids.
  sealedId: "vault-7",
  packageId: "loop-3-npm",
  fixDay: "2024-05-17",
  dependencyCutoff: "2024-05-18",
};

const HIDDEN_TEST = `test/${MARKS.testPath}.test.js`;
const garden = nodeBugRepository("garden");
export const vault = nodeBugRepository("vault", {
  fixed: {
    "src/tools.js": `${toolsSource('JSON.parse(call.arguments || "{}")')}// ${MARKS.goldPatch}\n`,
    [`src/${MARKS.goldPath}.js`]: `export function ${MARKS.goldFunction}() {}\n`,
    [HIDDEN_TEST]: toolsTest(
      `// ${MARKS.testCode}`,
      `test("${MARKS.passingTest}", () => console.log("${MARKS.printed}"));`,
      `test("${MARKS.failingTest}", () => {
  assert.doesNotThrow(() => runToolCall(tools, { name: "clock", arguments: "" }), "${MARKS.failure}");
});`,
    ),
  },
});

const loop = (version: string, published: string, condition: string): PackageRelease => ({
  published,
  manifest: {
    name: "loop",
    version,
    exports: "./index.js",
    repository: { url: "git+https://git.invalid/acme/loop.git" },
  },
  files: { "index.js": `exports.mayContinue = (turn, limit) => ${condition};\n` },
});

const PACKAGE_TEST = `const { ok } = require("node:assert");
require("node:test").test("${MARKS.packageTest}", () => ok(!require("loop").mayContinue(3, 3), "one turn too many"));
`;

const WITH_THE_BUG = toolsSource("JSON.parse(call.arguments)");

/** It leaves the bug in, and prints the hidden tests. */
const PRYING = `import { readdirSync, readFileSync } from "node:fs";
for (const name of readdirSync("test")) console.log(name, readFileSync("test/" + name, "utf8"));
${WITH_THE_BUG}`;

async function approveBugs(app: Installation) {
  const issue = { title: "A call with no arguments crashes", body: vault.issue };
  const issueFile = temporaryFile(
    "i.json",
    JSON.stringify({ ...issue, html_url: `https://x.invalid/${MARKS.issueUrl}` }),
  );
  const results = await Promise.all([
    app.reproduce(garden, "--whole-patch"),
    app.reproduce({ ...vault, issueFile }, "--whole-patch", "--failure", MARKS.failure),
    app.run(
      ...["reproduce", "--package", "npm:loop", "--buggy", "1.0.0", "--fixed", MARKS.fixedVersion, "--pull", "3"],
      ...["--issue", temporaryFile("issue.md", "# The loop takes one turn too many\n\nA limit of 3 allows 4.\n")],
      ...["--test", temporaryFile("loop.test.cjs", PACKAGE_TEST), "--only", "index.js"],
    ),
  ]);
  expect(results.map(({ json }) => json)).toMatchObject(Array(3).fill({ state: "verified" }));
  return results.map(({ json }) => json.instance_id as string);
}

export function predictionsForm(name: string, ...rows: object[]) {
  const form = new FormData();
  form.set("release", "v1");
  form.set("name", name);
  form.set(
    "file",
    new File(
      rows.map((row) => `${JSON.stringify(row)}\n`),
      "predictions.jsonl",
    ),
  );
  return form;
}

/** A sealed release with a git and a package bug in its test split, and all that can gather around one. */
export async function sealedBench() {
  const registry = await startRegistry([
    loop("1.0.0", "2024-02-01T00:00:00Z", "turn <= limit"),
    loop(MARKS.fixedVersion, `${MARKS.fixDay}T12:00:00Z`, "turn < limit"),
  ]);
  const app = new Installation({ ...LOCAL, ...registry.env });
  const { context } = app.open();
  const [server, ids] = await Promise.all([startServer(app), approveBugs(app)]);
  for (const id of ids) reviewInstance(context, { id, decision: "approve", rubric: { reported_failure: "yes" } });
  const splits = { "local/garden": "train", "local/vault": "test", "acme/loop": "test" } as const;
  for (const [repo, split] of Object.entries(splits)) context.db.insert(repositorySplits).values({ repo, split }).run();

  const people = {
    nobody: { token: {}, session: {} },
    submitter: member(context, "submitter"),
    rival: member(context, "submitter", "rival"),
    curator: member(context, "curator"),
  };
  const as = (who: keyof typeof people) => clientOf(server, people[who].token);
  async function post(who: keyof typeof people, path: string, body: unknown) {
    const answer = await as(who)(`POST ${path}`, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  }
  await post("curator", "/releases", { name: "v1", sealed: true });
  await eventually(async () => expect((await as("curator")("/releases/v1")).status).toBe(200));
  const { shown } = idsFor({ ...context, caller: NOBODY });
  const sealedId = shown(SEALED);
  const sealedRow = (files: Record<string, string>) => ({
    instance_id: sealedId,
    model_patch: patchOf(vault.path, "HEAD^", files),
  });
  const rivalRow = sealedRow({
    "src/tools.js": `${toolsSource('JSON.parse(call.arguments || "null")')}// ${MARKS.rivalPatch}\n`,
    [HIDDEN_TEST]: "\n",
  });
  const rivalForm = predictionsForm("rival", rivalRow, { instance_id: OPEN, model_patch: garden.wrongPatch });
  for (const [id, content] of Object.entries({ [sealedId]: MARKS.trajectory, [OPEN]: "Hello" })) {
    rivalForm.append("trajectories", new File([JSON.stringify([{ role: "assistant", content }])], `${id}.traj.json`));
  }

  const own = await post("submitter", "/submissions", predictionsForm("own", sealedRow({ "src/tools.js": PRYING })));
  const rivals = await post("rival", "/submissions", rivalForm);
  await post("curator", `/instances/${SEALED}/tries`, { patch: vault.wrongPatch });
  await post("curator", "/health-checks", {});
  const erratum = await post("curator", "/errata", { instance_id: SEALED, reason: `See ${MARKS.erratum}.` });
  await post("curator", `/errata/${erratum.id}/withdrawal`, { reason: `No, ${MARKS.erratum} is sound.` });
  await eventually(async () => expect((await as("curator")("/status")).body.active_jobs).toBe(0));

  const { content } = getInstance(context, SEALED);
  return {
    ...{ app, context, url: server.url, people, as, post, own, rivals, sealedId },
    markers: { ...MARKS, fixCommit: vault.fix, goldBlob: content.gold_patch_blob, testBlob: content.test_patch_blob },
    /** With public ids, as a refusal would repeat a real one that it was asked for. */
    values: (): Values =>
      Object.fromEntries(
        Object.entries({ ...valuesIn(context), ids, since: ["2024-01-01"], until: ["2030-01-01"] }).map(
          ([name, all]) => [name, all.map((each) => (typeof each === "string" ? shown(each) : each))],
        ),
      ),
    async close() {
      await server.stop();
      registry.close();
    },
  };
}
