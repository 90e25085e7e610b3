import { call, ORPCError } from "@orpc/server";
import { expect, test, vi } from "vitest";
import { OPERATOR } from "../rules/accounts";
import { type ApiContext, procedure } from "./base";

test("a fault is logged, and a conflict is only answered", async () => {
  const log = vi.fn();
  const context = { services: { caller: OPERATOR, log: { error: log } } } as unknown as ApiContext;
  const fault = new Error("Broken");
  for (const error of [new ORPCError("CONFLICT"), fault]) {
    const failing = procedure.route({ method: "GET" }).handler(() => Promise.reject(error));
    await expect(call(failing, undefined, { context })).rejects.toThrow(error.message);
  }
  expect(log.mock.calls.map(([{ err }]) => err)).toEqual([fault]);
});

test("a request that was abandoned is not logged, unless it also met a fault", async () => {
  const log = vi.fn();
  const context = { services: { caller: OPERATOR, log: { error: log } } } as unknown as ApiContext;
  const [abandoned, fault] = [new Error("Abandoned"), new Error("Broken")];
  const signal = AbortSignal.abort(abandoned);
  for (const error of [abandoned, fault]) {
    const failing = procedure.route({ method: "GET" }).handler(() => Promise.reject(error));
    await expect(call(failing, undefined, { context, signal })).rejects.toThrow(error.message);
  }
  expect(log.mock.calls.map(([{ err }]) => err)).toEqual([fault]);
});
