import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { readArchiveHour } from "../../server/collect/discovery/event-archive";
import { temporaryFolder } from "../support/cli";
import { closedPort } from "../support/registry";

const closed = (name) => `${JSON.stringify({ type: "IssuesEvent", repo: { name }, payload: { action: "closed" } })}\n`;
const TEXT = `${closed("a/agent")}${closed("b/other").repeat(20_000)}oops\n${closed("c/MyAgent")}`;
const HOUR = { events: 20_002, closings: 20_002, unreadable: 1, repositories: ["a/agent", "c/MyAgent"] };
const GZIP = gzipSync(TEXT);
const HALF = GZIP.subarray(0, GZIP.length / 2);
const WRONG_CHECKSUM = Buffer.concat([GZIP.subarray(0, -8), Buffer.alloc(4), GZIP.subarray(-4)]);

const read = (location, { signal = new AbortController().signal, stallSeconds = undefined } = {}) =>
  readArchiveHour(location, ["agent"], { signal }, undefined, stallSeconds);
const failure = (why, cause) => ({ why, message: expect.stringContaining(cause) });

function file(bytes, name = "hour.json.gz") {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, bytes);
  return path;
}

async function serve(answer, name = "hour.json.gz") {
  const server = createServer((_request, response) => answer(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/${name}`;
}

describe.each([
  { kind: "a file", place: file, whenDamaged: "bad_input" },
  {
    kind: "a download",
    place: (bytes, name) => serve((response) => response.end(bytes), name),
    whenDamaged: "network",
  },
])("$kind", ({ place, whenDamaged }) => {
  it.each([
    ["hour.json.gz", GZIP],
    ["members.json.gz", Buffer.concat([gzipSync(TEXT.slice(0, 30)), gzipSync(TEXT.slice(30))])],
    ["padded.json.gz", Buffer.concat([GZIP, Buffer.alloc(1_000_000)])],
    ["hour.json", TEXT],
    ["hour.jsonl", TEXT],
  ])("is read as %s", async (name, bytes) => {
    expect(await read(await place(bytes, name))).toEqual(HOUR);
  });

  it.each([
    ["cut off", HALF],
    ["cut off", Buffer.concat([GZIP, HALF])],
    ["corrupt", WRONG_CHECKSUM],
    ["not gzip", TEXT],
  ])("fails when it is %s", async (cause, bytes) => {
    await expect(read(await place(bytes))).rejects.toMatchObject(failure(whenDamaged, cause));
  });

  it.each(["", "<html>\n"])("fails when it holds only %j", async (text) => {
    await expect(read(await place(gzipSync(text)))).rejects.toMatchObject(failure("bad_input", "no GitHub events"));
  });

  it("stops with the signal's reason", async () => {
    const job = new AbortController();
    const location = await place(GZIP);
    const reading = read(location, job);
    job.abort("cancelled");
    await expect(reading).rejects.toBe("cancelled");
    await expect(read(location, job)).rejects.toBe("cancelled");
  });
});

it("gives null where there is no such hour", async () => {
  expect(await read(join(temporaryFolder(), "hour.json.gz"))).toBeNull();
  expect(await read(join(temporaryFolder(), "hour.json"))).toBeNull();
  expect(await read(await serve((response) => response.writeHead(404).end("No such key")))).toBeNull();
});

it("fails on a folder, and on an address that is none", async () => {
  await expect(read(temporaryFolder())).rejects.toMatchObject(failure("bad_input", "EISDIR"));
  await expect(read("http://")).rejects.toMatchObject(failure("bad_input", "Invalid URL"));
});

it("reads a download whose gzip is declared as its encoding", async () => {
  const url = await serve((response) => response.writeHead(200, { "content-encoding": "gzip" }).end(GZIP));
  expect(await read(url)).toEqual(HOUR);
});

it.each([
  ["status 503", (response) => response.writeHead(503).end()],
  ["connection failed", (response) => response.write(HALF, () => response.destroy())],
])("names the network's fault: %s", async (cause, answer) => {
  await expect(read(await serve(answer))).rejects.toMatchObject(failure("network", cause));
});

it("names a refused connection, and never a password", async () => {
  const address = `127.0.0.1:${await closedPort()}/hour.json.gz`;
  await expect(read(`http://${address}`)).rejects.toMatchObject(failure("network", "ECONNREFUSED"));
  expect((await read(`http://me:secret@${address}`).catch((error) => error)).message).not.toContain("secret");
});

it.each([
  ["before", () => {}],
  ["after", (response) => response.write(HALF)],
])("gives up on a server that stalls %s its headers", async (_when, answer) => {
  await expect(read(await serve(answer), { stallSeconds: 0.2 })).rejects.toMatchObject(failure("network", "timed out"));
});

it("hangs up when it is stopped in the middle of a download", async () => {
  const job = new AbortController();
  let hungUp: Promise<unknown>;
  const url = await serve((response) => {
    hungUp = once(response, "close");
    response.write(HALF, () => setTimeout(() => job.abort("cancelled"), 50));
  });
  await expect(read(url, job)).rejects.toBe("cancelled");
  await hungUp;
});
