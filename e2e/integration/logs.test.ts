import { expect, test } from "vitest";
import { createApiHandler } from "../../server/main/handler";
import { countLogLines, findFirstInLog, readLogWindow, searchStoredLog } from "../../server/main/system/blobs";
import { Installation } from "./installation";

const { context, ports } = new Installation().open();
const handle = createApiHandler({ services: context, ports });

const LINES = Array.from({ length: 30_000 }, (_unused, index) => `\x1b[32m✔\x1b[0m step ${index + 1} is done`);
LINES[21_000] = "\x1b[31mTypeError\x1b[0m: tool is not a function";
const TEXT = `${LINES.join("\n")}\n`;
const hash = context.blobs.put(TEXT);

async function get(path: string, blob = hash) {
  const response = await handle(new Request(`http://127.0.0.1/api/v1/logs/${blob}/${path}`));
  return { status: response.status, body: await response.json() };
}

test("a log is read window by window, from either end", async () => {
  const { body: last } = await get("window?index=-1");
  expect(last).toMatchObject({ size: Buffer.byteLength(TEXT), index: last.windows - 1 });
  const windows = await Promise.all([...Array(last.windows).keys()].map((index) => get(`window?index=${index}`)));
  expect(windows.length).toBeGreaterThan(20);
  expect(windows.map(({ body }) => body.text).join("") === TEXT).toBe(true);

  const { lines, lines_before } = (await get("lines")).body;
  expect(lines).toBe(30_000);
  expect(windows.map(({ body }) => body.text.split("\n")[0])).toEqual(lines_before.map((before) => LINES[before]));
});

test("the whole log is searched as it reads, without its colour codes", async () => {
  expect((await get("search?text=✔ STEP 2999")).body).toMatchObject({ total: 11, first: { line: 2999 } });
  expect((await get("search?text=32m")).body).toEqual({ total: 0, windows: [], first: null });
  expect((await get("search?text=.*")).body.total).toBe(0);

  const { first } = (await get("first")).body;
  expect(first.line).toBe(21_001);
  expect((await get(`window?index=${first.window}`)).body.text.split("\n")[first.row]).toBe(LINES[21_000]);
  expect((await get("first?text=TypeError: tool")).body.first).toEqual(first);
  expect((await get("first?text=typeerror: tool")).body.first).toBeNull();
});

test("an empty log has one empty window", async () => {
  const empty = context.blobs.put("");
  expect((await get("window", empty)).body).toMatchObject({ size: 0, windows: 1, text: "" });
  expect((await get("lines", empty)).body.lines).toBe(0);
});

test.each([
  ["window?index=9999", hash, 404],
  ["window?index=-9999", hash, 404],
  ["window?index=1.5", hash, 400],
  ["search?text=%20", hash, 400],
  [`search?text=${"a".repeat(1001)}`, hash, 400],
  ["lines", "0".repeat(64), 404],
  ["lines", "no-such-blob", 404],
])("bad input is refused (%#)", async (path, blob, status) => {
  expect((await get(path, blob)).status).toBe(status);
});

test("the public can't read or search a log", async () => {
  const nobody = { ...context, caller: { role: null, account_id: null } };
  for (const read of [
    async () => readLogWindow(nobody, hash, 0),
    async () => countLogLines(nobody, hash),
    async () => searchStoredLog(nobody, hash, "step"),
    async () => findFirstInLog(nobody, hash),
  ]) {
    await expect(read()).rejects.toMatchObject({ kind: "signed_out" });
  }
});

test("a search stops when its reader has gone", async () => {
  const leaving = new AbortController();
  const search = searchStoredLog(context, hash, "step", leaving.signal);
  leaving.abort();
  await expect(search).rejects.toThrow("aborted");
});
