import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Texts } from "../../server/engine/task/version";
import { createApiHandler } from "../../server/main/handler";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { findRelease } from "../../server/release/releases/read";
import { addBug, reproduceCandidate } from "../../server/reproduce/candidates/add";
import { retryCandidate } from "../../server/reproduce/rounds/attempts";
import { borrowRecipe } from "../../server/reproduce/rules/recipe";
import { targetOf } from "../../server/reproduce/stages/verify";
import { getHistory, saveEdit } from "../../server/review/editing/save";
import { getTexts } from "../../server/review/editing/texts";
import { chooseGoldPatch, getInstance } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { temporaryFolder } from "../support/cli";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { publishRelease } from "../support/publish";
import {
  BUG_TEST,
  BUGGY_FILES,
  type BugRepository,
  FIXED_FILES,
  nodeBugRepository,
  temporaryFile,
  toolsTest,
} from "../support/repositories";
import { fixWithoutTests, GOOD_TEST, inTurn } from "../support/revisions";
import { Installation } from "./installation";
import { withModel } from "./rounds-setup";

const TEST = "test:test/tools.test.js";
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const BLANK_TEST = BUG_TEST.replace("no arguments", "blank arguments").replace('arguments: ""', 'arguments: " "');

/** An installation in this process, with helpers for one of its instances. */
function editing(app: Installation, id: string) {
  const { context, ports } = app.open();
  const instance = () => getInstance(context, id);
  const isFinished = () => listActiveJobs(context).length === 0;
  const finish = () => work(context, ports, { id: "test", signal: new AbortController().signal, isFinished });
  return {
    ...{ context, ports, id, instance, finish },
    texts: async () => (await getTexts(context, ports, { id })).texts,
    save: (texts: Texts, base = instance().version, actor = "curator-a@example.test") =>
      saveEdit({ ...context, actor }, ports, { id, base, texts }),
    history: () => getHistory(context, id),
    async add({ path, fix, issue }: BugRepository, more = {}) {
      addBug(context, { source: { kind: "git", repo: path, fix }, issue, ...more });
      await finish();
    },
  };
}

describe("an approved and released instance with CRLF files", () => {
  const inCrlf = (files: Record<string, string>) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, crlf(text)]));
  const bug = nodeBugRepository("edited", {
    buggy: inCrlf(BUGGY_FILES),
    fixed: { ...inCrlf(FIXED_FILES), "README.md": "New\n" },
  });
  const app = new Installation();
  const { context, ports, id, instance, finish, texts, save, history, add } = editing(app, "local__edited-7");
  const read = context.blobs.readText;
  let first: ReturnType<typeof instance>;
  let original: Texts;
  let released: string;

  beforeAll(async () => {
    await add(bug);
    reviewInstance(context, { id, decision: "approve" });
    publishRelease(context, { name: "v1" });
    released = read(findRelease(context, "v1").all_blob);
    [first, original] = [instance(), await texts()];
  });

  test.for<[string, (texts: Texts) => Texts, string]>([
    [
      "no change",
      (all) => Object.fromEntries(Object.entries(all).map(([name, text]) => [name, crlf(text)])),
      "changes nothing",
    ],
    ["only a hunk's counts", ({ patch }) => ({ patch: patch.replace(/,\d+ @@/, ",99 @@") }), "changes nothing"],
    [
      "a patch that doesn't apply",
      ({ patch }) => ({ patch: patch.replace("const tool =", "let tool =") }),
      "doesn't apply to the buggy code: patch failed: src/tools.js",
    ],
    [
      "a patch to the tests",
      ({ patch }) => ({ patch: patch + read(first.content.test_patch_blob) }),
      "touches the tests",
    ],
    ["a test outside the project", () => ({ "test:../test/a.test.js": "" }), "is not the path of a test"],
    ["source as a test", () => ({ "test:src/tools.js": "" }), "is not the path of a test"],
    ["no test at all", () => ({ [TEST]: null }), "No test file would be left"],
    ["an empty title", () => ({ title: " " }), "the title is empty"],
    ["a Dockerfile with no FROM", () => ({ dockerfile: "RUN true" }), "no FROM line"],
    ["a huge test", () => ({ [TEST]: "x".repeat(2 ** 20 + 1) }), "over the limit of 1 MB"],
  ])("refuses %s", async ([, edit, message]) => {
    await expect(save(edit(original))).rejects.toThrow(message);
    expect(history()).toHaveLength(1);
  });

  test("only a curator reads or saves its texts", async () => {
    const submitter = { ...context, caller: { ...context.caller, role: "submitter" as const } };
    await expect(getTexts(submitter, ports, { id })).rejects.toThrow("for curators");
    await expect(saveEdit(submitter, ports, {})).rejects.toThrow("for curators");
  });

  test("a test and a patch pasted with CRLF run, the files keep their line ends, and the approval stays behind", async () => {
    const patch = original.patch.replace(
      /^\+ {2}const input.*/m,
      '+  const text = call.arguments.trim();\n+  const input = JSON.parse(text || "{}");',
    );
    const saved = await save({
      patch: crlf(patch),
      [TEST]: `${original[TEST]}\n${BLANK_TEST}\n`,
      "test:test/pasted.test.js": crlf(toolsTest(BUG_TEST.replace("runs", "pasted: runs"))),
    });
    expect(saved).toMatchObject({ parts: ["patch", "test"], parent: first.version, merged: false, returns: false });
    await finish();

    const { state, content } = instance();
    expect({ state, edited: content.edited }).toEqual({ state: "verified", edited: ["patch", "test"] });
    expect(read(content.gold_patch_blob)).toContain("+  const text = call.arguments.trim();\r\n");
    expect(read(content.gold_patch_blob).match(/^-[^-].*/gm)).toHaveLength(1);
    const [pasted, own] = read(content.test_patch_blob).split(/^(?=diff )/m);
    expect(pasted).not.toContain("\r");
    expect(own).toContain('blank arguments", () => {\r\n');
    expect(own).not.toMatch(/^-[^-]/m);

    const [{ editor, changes, tests }, before] = history();
    expect([editor, before.state]).toEqual(["curator-a@example.test", "approved"]);
    expect(read(changes[0].blob)).toContain('-  const input = JSON.parse(call.arguments || "{}");');
    expect(tests.FAIL_TO_PASS).toEqual({
      added: [expect.stringContaining("pasted"), expect.stringContaining("blank")],
      removed: [],
    });
    expect(read(findRelease(context, "v1").all_blob)).toBe(released);
    expect(() => context.db.$client.exec("delete from edits")).toThrow("append-only");
  });

  test("undoing it by hand gives the earlier version back, with its approval", async () => {
    const saved = await save({ ...original, "test:test/pasted.test.js": null });
    expect(saved).toMatchObject({ version: first.version, returns: true });
    expect(instance().state).toBe("approved");
  });

  test("a name that only the fix has is flagged in an edited test, until the statement gives it", async () => {
    const patch = original.patch.replace(/^\+ {2}const input.*/m, "$&\n+  function readArguments() {}");
    await save({ patch, [TEST]: `${original[TEST]}assert.ok(tools.readArguments);\n` });
    expect(instance().content.test_flags).toMatchObject([{ kind: "new_name" }]);
    await save({ statement: "Call it readArguments." });
    expect(instance().content.test_flags).toBeUndefined();
    await save(original);
  });

  test("two saves at once are merged, and the choice of patches is kept", async () => {
    const saves = await Promise.all([
      save({ statement: original.statement.replace("Some models", "Many models") }, first.version),
      save(
        { statement: original.statement.replace("should run", "must run") },
        first.version,
        "curator-b@example.test",
      ),
    ]);
    expect(saves.map(({ merged }) => merged).sort()).toEqual([false, true]);
    expect(instance().content.statement).toMatch(/^Many models.*must run/s);
    expect(listActiveJobs(context).filter(({ kind }) => kind === "verify")).toMatchObject([
      { subject: instance().version },
    ]);
    const { content } = chooseGoldPatch(context, { id, patch: "narrowed" });
    expect(content).toMatchObject({ gold_patch_blob: first.narrowing.narrowed_patch_blob, edited: ["statement"] });
  });

  test("a conflict is refused with both texts", async () => {
    const { version } = instance();
    const texts = { title: "Mine", statement: original.statement.replace("Some models", "Few models") };
    const response = await createApiHandler({ services: context, ports })(
      new Request(`http://127.0.0.1/api/v1/instances/${id}/edits`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ base: first.version, texts }),
      }),
    );
    expect(response.status).toBe(409);
    expect((await response.json()).data).toMatchObject({
      version,
      texts: { title: "Mine", statement: expect.stringMatching(/^Few models.*must run/s) },
      theirs: { statement: expect.stringMatching(/^Many models.*must run/s) },
    });
    expect(instance().version).toBe(version);
  });

  test("running the candidate again keeps the statement, and other inputs replace it when asked to", async () => {
    const { version, candidate_id } = instance();
    await finish();
    reproduceCandidate(context, candidate_id);
    await finish();
    expect(instance()).toMatchObject({ version, state: "verified" });
    await add(bug, { failure: bug.failure, narrow: false, replace: true });
    expect(history()[0]).toMatchObject({ kind: "pipeline", parent: version, replaced_edits: ["statement"] });
  });

  test("the commands write the texts out, and verify an edit of them", async () => {
    const out = temporaryFolder();
    const { version } = (await app.run("texts", id, "--out", out)).json;
    expect(readFileSync(join(out, "test/test/tools.test.js"), "utf8")).toBe(original[TEST]);
    const edit = (title: string) =>
      app.run("edit", id, "--title", title, "--base", version.slice(0, 12), "--note", "Shorter");
    expect((await edit("Empty arguments crash")).json).toMatchObject({ state: "verified", parts: ["statement"] });
    expect(await edit("Another")).toMatchObject({ status: 2, json: { theirs: { title: "Empty arguments crash" } } });
    expect((await app.run("history", id)).json[0]).toMatchObject({ parent: version, note: "Shorter" });

    const title = join(out, "title.txt");
    expect(await edit(title)).toMatchObject({ status: 2, json: { error: expect.stringContaining("--title-file") } });
    const back = await app.run("edit", id, "--title-file", title, "--base", instance().version);
    expect(back.json).toMatchObject({ version });
  });

  test("files that were written out know their version, so an edit of them loses none that was saved since", async () => {
    const out = temporaryFolder();
    await app.run("texts", id, "--out", out);
    const file = join(out, "title.txt");
    const editTo = (title: string) => {
      writeFileSync(file, title);
      return app.run("edit", id, "--title-file", file);
    };
    await editTo("Mine");
    expect((await editTo("Mine again")).json).toMatchObject({ merged: false });
    await save({ title: "Theirs" });
    expect(await editTo("Late")).toMatchObject({ status: 2, json: { theirs: { title: "Theirs" } } });
  });
});

test("no model, retry or second run writes over a curator's test, even one that fails", async () => {
  const script = inTurn(GOOD_TEST);
  let calls = 0;
  const { bugsmith } = await withModel((request) => script(request, ++calls));
  const { context, instance, finish, save, add } = editing(bugsmith, "local__written-7");
  await add(fixWithoutTests("written"));
  const callsBefore = calls;
  const { version } = await save({ "test:test/issue.test.js": toolsTest(BLANK_TEST) });
  await finish();
  const { candidate_id, content } = instance();
  expect(content).toMatchObject({ test_origin: "model", edited: ["test"] });
  for (const stage of ["start", "environment", "test"] as const) {
    expect(() => retryCandidate(context, { id: candidate_id, stage })).toThrow("the test that a curator edited");
  }
  reproduceCandidate(context, candidate_id);
  await finish();
  expect(instance()).toMatchObject({ version, state: "not_reproduced" });
  expect(calls).toBe(callsBefore);

  // A starter is trusted to run unisolated only with its own code.
  context.db.$client.exec("update candidates set origin = 'starter'");
  const strict = bugsmith.with({}).open().context;
  expect(targetOf(strict, instance(), "own").may_run_unisolated).toBe(false);
  const statementOnly = { ...instance(), content: { ...content, edited: ["statement" as const] } };
  expect(targetOf(strict, statementOnly, "own").may_run_unisolated).toBe(true);
});

test("a Dockerfile that was pasted with CRLF needs a container, and is what that builds", async (testContext) => {
  skipIfMissing(testContext, missingEngine("node"));
  const app = new Installation();
  const { instance, finish, save, add, id } = editing(app, "local__by-hand-7");
  await add(nodeBugRepository("by-hand"));
  const { recipe, dockerfile } = instance().content;
  const image = `localhost/bugsmith-test-base:${process.pid}`;
  askEngine("tag", WITH_ENGINE.BUGSMITH_NODE_IMAGE, image);
  onTestFinished(() => void askEngine("rmi", image));
  const steps = 'run ["sh", "-c", "test -s $SSL_CERT_FILE && echo built-by-$((6*7))"]\nRUN echo \\\n  continued\n';
  await save({ dockerfile: crlf(dockerfile.replace(/BASE_IMAGE=.*/, `BASE_IMAGE=${image}`) + steps) });
  await finish();
  expect(instance()).toMatchObject({
    state: "error",
    job: { error: expect.stringContaining("A curator edited this Dockerfile") },
  });
  expect(borrowRecipe({ ...recipe, steps: [{ why: "Other", run: "true" }] }, instance().content.recipe)).toBeNull();

  const bundle =
    process.env.BUGSMITH_CA_BUNDLE ?? process.env.NODE_EXTRA_CA_CERTS ?? temporaryFile("ca.pem", rootCertificates[0]);
  const inContainer = editing(app.with({ ...WITH_ENGINE, BUGSMITH_CA_BUNDLE: bundle }), id);
  retryCandidate(inContainer.context, { id: instance().candidate_id, stage: "verify" });
  await inContainer.finish();
  const { state, verification, job } = instance();
  expect(state, job.error).toBe("verified");
  expect(verification.build.built_on).toBe(image);
  expect(inContainer.context.blobs.readText(verification.build.log_blob)).toContain("built-by-42");
});
