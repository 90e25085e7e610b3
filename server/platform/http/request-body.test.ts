import { afterEach, expect, test, vi } from "vitest";
import { LIMITS } from "../../engine/base/limits";
import { UploadLine } from "./request-body";

afterEach(() => vi.useRealTimers());

function lineOfUploads() {
  vi.useFakeTimers();
  const line = new UploadLine();
  const begun = new Map<string, (failure?: Error) => void>();
  /** The name's first letter is its sender. */
  const send = (name: string, signal = new AbortController().signal) =>
    line.inTurn(
      name.charAt(0),
      signal,
      () => new Promise((resolve, reject) => begun.set(name, (failure) => (failure ? reject(failure) : resolve(name)))),
    );
  const begunSoFar = () => vi.advanceTimersByTimeAsync(0).then(() => [...begun.keys()]);
  return { send, begun, begunSoFar };
}

test("two senders go at once, each with one upload, and a failure frees its turn", async () => {
  const { send, begun, begunSoFar } = lineOfUploads();
  const [first] = ["a1", "a2", "b1", "c1"].map((name) => send(name));
  expect(await begunSoFar()).toEqual(["a1", "b1"]);
  begun.get("a1")?.(new Error("Broken"));
  await expect(first).rejects.toThrow("Broken");
  expect(await begunSoFar()).toEqual(["a1", "b1", "a2"]);
});

test("an upload leaves the line when its sender does, has too many waiting, or waits too long", async () => {
  const { send, begun, begunSoFar } = lineOfUploads();
  void send("a");
  const leaving = new AbortController();
  const left = send("a-left", leaving.signal);
  leaving.abort();
  const waiting = Array.from({ length: LIMITS.uploadsWaiting }, (_unused, index) => send(`a${index}`));
  expect([await left, await send("a-extra")]).toEqual([null, null]);
  await vi.advanceTimersByTimeAsync(LIMITS.uploadWaitSeconds * 1000);
  expect(new Set(await Promise.all(waiting))).toEqual(new Set([null]));
  begun.get("a")?.();
  expect(await begunSoFar()).toEqual(["a"]);
});
