import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { afterAll, afterEach, beforeEach, expect, test } from "vitest";
import { LIMITS, MEGABYTE } from "../../server/engine/base/limits";
import { Installation, LOCAL } from "../integration/installation";
import { member } from "../integration/team";
import { type Answer, clientOf } from "../support/accounts";
import { nodeBugRepository } from "../support/repositories";
import { type Server, startServer } from "../support/server";

const CAP_MB = { heap: 1024, data: 2048 };
const ID = "local__harness-7";
const bug = nodeBugRepository("harness");
const app = new Installation(LOCAL);
await app.verifyAndApprove(bug, "--whole-patch");
await app.run("release", "v1");
const { context } = app.open();
const people = Array.from({ length: 6 }, (_unused, index) => member(context, "admin", `admin${index}`));

let server: Server | undefined;
const isUp = async () => server && (await fetch(`${server.url}/api/health`).catch(() => null))?.ok;

beforeEach(async () => {
  if (!(await isUp())) {
    server = await startServer({
      data: app.data,
      env: { BUGSMITH_LOG_LEVEL: "error", NODE_OPTIONS: `--max-old-space-size=${CAP_MB.heap}` },
    });
    // The heap's cap leaves out buffers. This one is the kernel's.
    if (process.platform === "linux")
      execFileSync("prlimit", [`--pid=${server.pid}`, `--data=${CAP_MB.data * MEGABYTE}`]);
  }
  // Starts the peak afresh.
  if (process.platform === "linux") writeFileSync(`/proc/${server?.pid}/clear_refs`, "5");
});
afterEach(async ({ task }) => {
  expect(await isUp(), "The server is still up").toBe(true);
  if (process.platform !== "linux") return;
  const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server?.pid}/status`, "utf8"))?.[1]);
  console.log(`${task.name}: the server peaked at ${Math.round(peak / 1024)} MB`);
});
afterAll(() => server?.stop());

const post = (path: string, body: unknown, who = 0) =>
  clientOf(server as Server, people[who]?.token)(`POST ${path}`, body);

function formOf(fields: Record<string, string | File>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_unused, index) => `${line(index)}\n`).join("");
const LINE = "+  const result = await tools.run(call.name, JSON.parse(call.arguments));\n";
const textOf = (bytes: number) => LINE.repeat(Math.ceil(bytes / LINE.length)).slice(0, bytes);
function patchOf(bytes: number) {
  const count = Math.floor((bytes - 100) / LINE.length);
  return `--- /dev/null\n+++ b/src/big.js\n@@ -0,0 +1,${count} @@\n${LINE.repeat(count)}`;
}
const row = (instance_id: string, model_patch = "") => JSON.stringify({ instance_id, model_patch });

/** Gzip's members can be joined, so content that repeats is packed only once. */
function archiveOf(count: number, pathOf: (index: number) => string, content: string) {
  const size = Buffer.byteLength(content);
  const packed = gzipSync(content + "\0".repeat(-size & 511), { level: 1 });
  const headers = Array.from({ length: count }, (_unused, index) => {
    const header = new Header({ path: pathOf(index), size, type: "File" });
    header.encode();
    return header.block as Buffer;
  });
  const members = size === 0 ? [gzipSync(Buffer.concat(headers))] : headers.flatMap((each) => [gzipSync(each), packed]);
  return new File([Buffer.concat([...members, gzipSync(Buffer.alloc(1024))])], "upload.tar.gz");
}

const submit = (fields: Record<string, string | File>, who = 0) =>
  post(
    "/submissions",
    formOf({ release: "v1", name: `mine${who}`, file: new File([row(ID)], "p.jsonl"), ...fields }),
    who,
  );
const predictionsOf = (bytes: number) => {
  const patch = patchOf(0.97 * MEGABYTE);
  return new File([lines(bytes / MEGABYTE, (index) => row(index ? `a__b-${index}` : ID, patch))], "p.jsonl");
};
const bring = (files: File) => post("/imports", formOf({ files }));
const record = (body = "") =>
  JSON.stringify({ number: 7, title: "It stops", url: "https://github.com/acme/loop/issues/7", body, linked_prs: [] });
const addBug = (fields: object) =>
  post("/candidates", { source: { kind: "git", repo: bug.path, fix: bug.fix }, issue: "# Title\n\nText", ...fields });
let boards = 0;
const report = (text: string) =>
  post("/boards", formOf({ board: `b${++boards}`, files: new File([text], "results.csv") }));
const label = (text: string) =>
  post("/quality/import", formOf({ preview: "true", file: new File([text], "sheet.csv") }));

interface Limit {
  below: number;
  past: number;
  send(size: number): Promise<Answer>;
  /** What only a refusal says. */
  refusal: RegExp;
}
const around = (limit: number, step = 1) => ({ below: limit - step, past: limit + step });

const CASES: Record<string, Limit> = {
  "a request without sign-in": {
    ...around(LIMITS.signedOutRequestBytes, 100),
    send: (size) => clientOf(server as Server)("POST /sign-out", { padding: "x".repeat(size) }),
    refusal: /Sign in first/,
  },
  "values in a request's JSON": {
    ...around(LIMITS.jsonValues / 2, 10),
    send: (size) => post(`/instances/${ID}/tries`, { patch: bug.wrongPatch, padding: Array(size).fill({}) }),
    refusal: /more than 2,000,000 values/,
  },
  "an upload of predictions": {
    below: LIMITS.predictionsFileBytes,
    past: LIMITS.predictionsFileBytes + 3 * MEGABYTE,
    send: (size) => submit({ file: predictionsOf(size) }),
    refusal: /over the limit of 65 MB/,
  },
  "predictions, unpacked": {
    ...around(LIMITS.submissionBytes / MEGABYTE, 4),
    send: (count) =>
      submit({
        file: archiveOf(count, (index) => `${index ? `a__b-${index}` : ID}/generated_patch.diff`, patchOf(MEGABYTE)),
      }),
    refusal: /over 256 MB together/,
  },
  "rows of predictions": {
    ...around(LIMITS.submissionRows),
    send: (count) =>
      submit({ file: new File([lines(count, (index) => row(index ? `a__b-${index}` : ID))], "p.jsonl") }),
    refusal: /100,000/,
  },
  "a trajectory": {
    ...around(LIMITS.trajectoryBytes / MEGABYTE, 2),
    send(count) {
      const messages = Array(count * 16).fill({ role: "assistant", content: textOf(MEGABYTE / 16) });
      return submit({ trajectories: new File([JSON.stringify(messages)], `${ID}.traj.json`) });
    },
    refusal: /32 MB/,
  },
  "a configuration": {
    ...around(LIMITS.configurationBytes, 10_000),
    send: (size) => submit({ configuration: textOf(size) }),
    refusal: /configuration: /,
  },
  "a patch": {
    ...around(LIMITS.patchBytes, 1000),
    send: (size) => post(`/instances/${ID}/tries`, { patch: patchOf(size) }),
    refusal: /over 16 MB/,
  },
  "an issue": {
    ...around(LIMITS.issueBytes, 100),
    send: (size) => addBug({ issue: `# Title\n\n${textOf(size)}` }),
    refusal: /2 MB/,
  },
  "a test file": {
    ...around(LIMITS.testFileBytes),
    send: (size) => addBug({ test: { name: "big.test.js", content: textOf(size) } }),
    refusal: /1 MB/,
  },
  "a skill": {
    ...around(LIMITS.skillBytes, 100),
    send: (size) =>
      post("/skills", { text: `---\nname: mine\ndescription: Mine\n---\n${"Read it.\n".repeat(size / 9)}` }),
    refusal: /"status":400/,
  },
  "a label sheet": {
    ...around(LIMITS.labelSheetRows, 2),
    send: (count) =>
      label(
        `instance_id,reviewer,decision,note\n${lines(count, (index) => `a__b-${index},ann,yes,${"word ".repeat(60)}`)}`,
      ),
    refusal: /"status":400/,
  },
  "rows of reported results": {
    ...around(LIMITS.resultsRows, 2),
    send: (count) =>
      report(
        `system,instance_id,resolved\n${lines(count, (index) => `s${index % 400},a__b-${Math.floor(index / 400)},${index % 3 === 0}`)}`,
      ),
    refusal: /1,?000,?000/,
  },
  "systems on a board": {
    ...around(LIMITS.boardSystems),
    send: (count) => report(`system,instance_id,resolved\n${lines(count, (index) => `s${index},a__b-1,true`)}`),
    refusal: /"status":400/,
  },
  "an upload to import": {
    ...around(LIMITS.importUploadBytes / MEGABYTE, 4),
    // Repeats of one record cost all but the storing.
    send: (count) =>
      bring(new File(Array(count).fill(new Blob([`${record(textOf(0.99 * MEGABYTE))}\n`])), "issues.jsonl")),
    refusal: /over the limit of 257 MB/,
  },
  "an imported archive, unpacked": {
    ...around(LIMITS.importUnpackedBytes / MEGABYTE / 16),
    send: (count) => bring(archiveOf(count, (index) => `data/${index}.bin`, "\0".repeat(16 * MEGABYTE))),
    refusal: /unpacks to over/,
  },
  "entries of an imported archive": {
    ...around(LIMITS.importEntries),
    send: (count) => bring(archiveOf(count, (index) => `data/${index}.bin`, "")),
    refusal: /100,000/,
  },
  "the depth of an imported archive": {
    ...around(LIMITS.importDepth),
    send: (depth) => bring(archiveOf(1, () => `${"a/".repeat(depth)}issue.json`, record())),
    refusal: /deep/,
  },
};

test.each(Object.entries(CASES))("%s", async (_name, { below, past, send, refusal }) => {
  const said = ({ body }: Answer) => JSON.stringify(body);
  expect(said(await send(past))).toMatch(refusal);
  const taken = await send(below);
  expect(taken.status, said(taken).slice(0, 500)).toBeLessThan(300);
  expect(refusal.exec(said(taken))?.[0]).toBeUndefined();
});

test("six of the largest uploads at once", async () => {
  const file = predictionsOf(LIMITS.predictionsFileBytes);
  const answers = await Promise.all(people.map((_person, who) => submit({ file }, who)));
  expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(202));
});
