import assert from "node:assert/strict";
import test from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

function text(message) {
  return [{ type: "text", text: message }];
}

const inputSchema = { sku: z.string() };
const outputSchema = { units: z.number() };

/** Serves the handler as a tool, by default with an output schema, and calls it once from a real client. */
async function callStockTool(handler, schemas = { inputSchema, outputSchema }) {
  const server = new McpServer({ name: "warehouse", version: "1.0.0" });
  server.registerTool("get_stock", schemas, handler);

  const client = new Client({ name: "shop", version: "1.0.0" });
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  await client.connect(clientEnd);
  try {
    // The tools are never listed, so the client knows no schema and only the server validates.
    return await client.callTool({ name: "get_stock", arguments: schemas.inputSchema ? { sku: "A-17" } : {} });
  } finally {
    await client.close();
  }
}

/** A refusal may be a protocol error or an error result: both tell the caller that the call failed. */
async function assertRefused(call) {
  const refused = await call.then(
    (result) => result.isError === true,
    () => true,
  );
  assert.ok(refused, "the client received a successful result");
}

test("an error result from a tool with an output schema reaches the client unchanged", async () => {
  const result = await callStockTool(async () => ({ isError: true, content: text("No such SKU") }));

  assert.equal(result.isError, true);
  assert.deepEqual(result.content, text("No such SKU"));
});

test("an exception in a tool with an output schema reaches the client as an error result", async () => {
  const result = await callStockTool(async () => {
    throw new Error("Inventory is offline");
  });

  assert.equal(result.isError, true);
  assert.match(result.content[0].text, /Inventory is offline/);
});

test("a successful result that matches the output schema is delivered", async () => {
  const result = await callStockTool(async () => ({ content: [], structuredContent: { units: 12 } }));

  assert.ok(!result.isError);
  assert.deepEqual(result.structuredContent, { units: 12 });
});

test("a successful result without structured content is refused", async () => {
  await assertRefused(callStockTool(async () => ({ content: text("12 units") })));
});

test("a successful result that breaks the output schema is refused", async () => {
  const result = { isError: false, content: [], structuredContent: { units: "twelve" } };

  await assertRefused(callStockTool(async () => result));
});

function assertFailure(result, content) {
  assert.equal(result.isError, true);
  assert.deepEqual(result.content, content);
}

test("an error with structured details outside the schema is delivered", async () => {
  const failure = { isError: true, content: text("Unknown shelf"), structuredContent: { code: 404 } };

  assertFailure(await callStockTool(async () => failure), text("Unknown shelf"));
});

test("a tool without an input schema can return an error", async () => {
  const result = await callStockTool(async () => ({ isError: true, content: text("No data") }), { outputSchema });

  assertFailure(result, text("No data"));
});

test("a tool without an input schema can throw", async () => {
  function handler() {
    throw new Error("Scanner is down");
  }

  const result = await callStockTool(handler, { outputSchema });

  assert.equal(result.isError, true);
  assert.match(result.content[0].text, /Scanner is down/);
});

test("error content of any length and kind arrives whole", async () => {
  const image = { type: "image", data: "aGVsbG8=", mimeType: "image/png" };
  for (const content of [[...text("Unknown shelf"), ...text("Try B")], [image], [...text("See map"), image], []]) {
    assertFailure(await callStockTool(async () => ({ isError: true, content: structuredClone(content) })), content);
  }
});

test("a tool without an output schema still succeeds with plain content", async () => {
  const result = await callStockTool(async () => ({ content: text("12 units") }), { inputSchema });

  assert.ok(!result.isError);
  assert.deepEqual(result.content, text("12 units"));
});
