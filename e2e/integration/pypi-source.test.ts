import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { zipSync } from "fflate";
import { afterAll, expect, test } from "vitest";
import { assemble } from "../../server/engine/assemble/assemble";
import { bugRequestSchema } from "../../server/engine/task/bug-request";
import { Installation } from "./installation";

function wheel(version: string, comparison: string, requirements: string[]) {
  const metadata = [
    `Name: agent-loop`,
    `Version: ${version}`,
    "Requires-Python: >=3.12",
    "License-Expression: MIT",
    ...requirements.map((each) => `Requires-Dist: ${each}`),
  ];
  const files = {
    "agent_loop/__init__.py": `def may_continue(turn):\n    return turn ${comparison} 3\n`,
    "../outside.py": "",
    ".GIT/config": "",
    [`agent_loop-${version}.dist-info/RECORD`]: version,
    [`agent_loop-${version}.dist-info/METADATA`]: `${metadata.join("\n")}\n\nSee https://github.com/other/thing and https://github.com/acme/agent_loop.`,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
}

const FILES: Record<string, Uint8Array> = {
  "agent_loop-1.0-py3-none-any.whl": wheel("1.0", "<=", ["rich>=13"]),
  "agent_loop-1.1-py3-none-any.whl": wheel("1.1", "<", [
    "Rich>=14",
    "tokens>=2; python_version > '3'",
    'torch; extra == "all"',
  ]),
  "agent_loop-2.0-cp312-cp312-linux_x86_64.whl": wheel("2.0", "<", []),
  "agent_loop-3.0-py3-none-any.whl": Buffer.from("not a zip"),
};

const server = createServer(({ url = "", headers }, response) => {
  if (url.startsWith("/files/")) return void response.end(FILES[url.slice("/files/".length)]);
  if (headers.authorization !== `Basic ${btoa("me:p@ss")}`) return void response.writeHead(401).end();
  const files = Object.entries(FILES).map(([filename, bytes]) => ({
    filename,
    url: `../../files/${filename}`,
    hashes: { sha256: createHash("sha256").update(bytes).digest("hex") },
    "upload-time": "2025-03-01T12:00:00.123456Z",
  }));
  response.writeHead(url === "/simple/agent-loop/" ? 200 : 404).end(JSON.stringify({ files }));
});
await once(server.listen(0, "127.0.0.1"), "listening");
afterAll(() => void server.close());

function assembled(source: object, name = "test_loop.py", task = {}) {
  const index = `http://me:p%40ss@127.0.0.1:${(server.address() as AddressInfo).port}/simple`;
  const { ports } = new Installation({ UV_DEFAULT_INDEX: index }).open();
  const request = bugRequestSchema.parse({
    source: { kind: "pypi", package: "Agent_Loop", buggy: "1.0", fixed: "1.1", ...source },
    issue: "# One turn too many",
    test: { name, content: "def test_it(): ..." },
    pull: 5,
  });
  return assemble({ request, written: null }, ports, {
    signal: new AbortController().signal,
    log() {},
    step() {},
    ...task,
  }).then((result) => ({
    ...result.draft,
    ports,
  }));
}

test("two wheels become a workspace, a patch and a recipe of their day", async () => {
  const { content, ports, start_patch_blob } = await assembled({ with: ["openai[realtime]>=1,<2"] });
  expect(content).toMatchObject({
    instance_id: "acme__agent_loop-5-pypi",
    licence: "MIT",
    test_files: ["bugsmith-tests/test_loop.py"],
    recipe: { as_of: "2025-03-02T00:00:00Z", toolchain: { version: "3.12" } },
  });
  expect(ports.blobs.readText(content.gold_patch_blob).match(/(?<=^\+\+\+ b\/).*/gm)).toEqual([
    "PKG-INFO",
    "agent_loop/__init__.py",
  ]);
  expect(start_patch_blob).toBe(content.gold_patch_blob);
  expect(content.dockerfile).toMatch(/Agent_Loop==1\.0.*tokens>=2.*'openai\[realtime\]>=1,<2'/s);
  expect(content.dockerfile).not.toMatch(/torch|rich|1\.1\b|p%40ss/i);
  expect((await assembled({})).content.base_commit).toBe(content.base_commit);
});

test.each([
  [{ package: "unpublished" }, "The Python index has no unpublished."],
  [{ fixed: "1.2" }, "The Python index has no Agent_Loop 1.2."],
  [{ fixed: "2.0" }, "has no pure Python wheel"],
  [{ fixed: "3.0" }, "can't be unpacked"],
])("%o says why it can't be used", async (source, message) => {
  await expect(assembled(source)).rejects.toThrow(message);
});

test("its test must be Python", async () => {
  await expect(assembled({}, "loop.test.js")).rejects.toThrow("must end in .py");
});

test("a package that only a curator has named is asked for without the index's password", async () => {
  const withholdsCredentials = (place: string) => place === "pypi:Agent_Loop";
  await expect(assembled({}, undefined, { withholdsCredentials })).rejects.toThrow("it answered 401");
});
