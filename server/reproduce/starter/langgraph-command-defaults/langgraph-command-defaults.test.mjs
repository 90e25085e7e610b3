import assert from "node:assert/strict";
import test from "node:test";
import { Annotation, Command, END, interrupt, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { z } from "zod";

const Order = z.object({
  total: z.number().default(0),
  currency: z.string().default("USD"),
  comment: z.string().trim().default(""),
});

const THREAD = { configurable: { thread_id: "order-1" } };

function review() {
  interrupt("Approve this order?");
  return {};
}

/** A graph that has priced an order at 250 and now waits for a reviewer. */
async function pausedOrder(input = { currency: "EUR" }, schema = Order, more = {}) {
  const graph = new StateGraph(schema)
    .addNode("price", () => ({ total: 250, ...more }))
    .addNode("review", review)
    .addEdge(START, "price")
    .addEdge("price", "review")
    .addEdge("review", END)
    .compile({ checkpointer: new MemorySaver() });
  await graph.invoke(input, THREAD);
  return graph;
}

function resumeWith(graph, update) {
  return graph.invoke(new Command({ resume: true, update }), THREAD);
}

async function savedOrder(graph) {
  return (await graph.getState(THREAD)).values;
}

function assertOrder(order, expected) {
  assert.equal(order.total, expected.total, `total is ${order.total} after resuming`);
  assert.deepEqual(order, expected);
}

test("resuming with an update changes only the fields that the update names", async () => {
  const graph = await pausedOrder();

  const order = await resumeWith(graph, { comment: "Looks fine" });

  const expected = { total: 250, currency: "EUR", comment: "Looks fine" };
  assertOrder(order, expected);
  assertOrder(await savedOrder(graph), expected);
});

test("an update can set a field back to its default value on purpose", async () => {
  const order = await resumeWith(await pausedOrder(), { total: 0 });

  assert.equal(order.total, 0);
});

test("an update with a value of the wrong type is rejected", async () => {
  const graph = await pausedOrder();

  await assert.rejects(resumeWith(graph, { total: "plenty" }), /total/);
  assert.equal((await savedOrder(graph)).total, 250);
});

test("values in an update are stored as the schema parses them", async () => {
  const order = await resumeWith(await pausedOrder(), { comment: "  Looks fine  " });

  assert.equal(order.comment, "Looks fine");
});

test("a new run still gets defaults for the fields its input leaves out", async () => {
  const graph = await pausedOrder({});

  assert.deepEqual(await savedOrder(graph), { total: 250, currency: "USD", comment: "" });
});

async function assertOrderAfter(command, graph, expected) {
  const { __interrupt__, ...order } = await graph.invoke(new Command(command), THREAD);
  assertOrder(order, expected);
  assertOrder(await savedOrder(graph), expected);
}

test("an update without resume keeps the other fields", async () => {
  const expected = { total: 250, currency: "EUR", comment: "Seen" };

  await assertOrderAfter({ update: { comment: " Seen " } }, await pausedOrder(), expected);
});

test("boolean, array, object and null defaults are not reapplied", async () => {
  const schema = Order.extend({
    paid: z.boolean().default(false),
    tags: z.array(z.string()).default([]),
    meta: z.object({ by: z.string() }).default({ by: "nobody" }),
    owner: z.string().nullable().default(null),
  });
  const more = { paid: true, tags: ["gift"], meta: { by: "shop" }, owner: "sales" };
  const graph = await pausedOrder({}, schema, more);

  const expected = { total: 250, currency: "USD", comment: "Seen", ...more };
  await assertOrderAfter({ resume: "yes", update: { comment: "Seen" } }, graph, expected);
});

test("resuming with no update keeps everything", async () => {
  const input = { currency: "EUR", comment: "Kept" };

  await assertOrderAfter({ resume: true }, await pausedOrder(input), { total: 250, ...input });
});

test("a graph without a Zod schema accepts an update", async () => {
  const graph = await pausedOrder({ comment: "New" }, Annotation.Root({ total: Annotation(), comment: Annotation() }));

  await assertOrderAfter({ resume: true, update: { comment: "Seen" } }, graph, { total: 250, comment: "Seen" });
});
