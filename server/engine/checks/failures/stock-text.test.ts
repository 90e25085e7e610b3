import assert from "node:assert/strict";
import { assert as chai, describe, expect, it, vi } from "vitest";
import { whoMatches } from "../../../review/rules/reported-failure";
import { matchFailure } from "./match";

const COLOUR = "# The button is the wrong colour\n\nOur screenshot check says:\n\n";
const verdictOn = (message: string, issue: string, expectedFailure: string | null = null) =>
  matchFailure({ message, output: "", whileLoading: false }, { issue, expectedFailure }).verdict;

function messageOf(check: () => void): string {
  try {
    check();
  } catch (error) {
    return `AssertionError: ${(error as Error).message}`;
  }
  throw new Error("The check passed.");
}

const THROWN = [
  () => assert.equal(2, 3),
  () => assert.deepEqual([1], [2]),
  () => assert.notEqual(1, 1),
  () => assert.notDeepEqual([], []),
  () => assert.equal({}, {}),
  () => assert.throws(() => {}, TypeError),
  () => assert.match("a", /b/),
  () => expect(2).toBe(3),
  () => expect(undefined).toBeDefined(),
  () => expect([1]).toHaveLength(2),
  () => expect({ a: 1, b: 2, c: [3] }).toMatchObject({ a: 2 }),
  () => expect(1).toBeGreaterThanOrEqual(2),
  () => expect(vi.fn()).toHaveBeenCalledTimes(1),
  () => expect(() => {}).toThrow(),
  () => chai.isTrue(false),
  () => chai.isFunction(undefined),
].map(messageOf);

const PRINTED = [
  "AssertionError: The expression evaluated to a falsy value:",
  "AssertionError: Missing expected rejection.",
  "Error: test timed out after 100ms",
  "Error: Test timed out in 5000ms.",
  "Error: Promise resolution is still pending but the event loop has already resolved",
  'Error: Timeout of 2000ms exceeded. For async tests and hooks, ensure "done()" is called; if returning a Promise, ensure it resolves.',
  'Error: thrown: "Exceeded timeout of 5000 ms for a test.',
  "AssertionError: expect(received).toBe(expected) // Object.is equality\n\nExpected: true\nReceived: undefined",
  "Error: expect(jest.fn()).toHaveBeenCalledWith(...expected)",
  "AssertError: expected stub to be called once but was called 0 times",
  "AssertionError: assert False is True",
  "AssertionError: assert None is not None",
  "AssertionError: Lists differ: [1] != [2]",
  "AssertionError: unexpectedly None",
  "AssertionError: Expected 'mock' to have been called once. Called 0 times.",
  "AssertionError: Regex pattern did not match.",
  "AssertionError: ValueError not raised",
  "Failed: DID NOT RAISE <class 'ValueError'>",
  "Failed: Timeout (>5.0s) from pytest-timeout.",
  "AssertionError: expected: <true> but was: <false>",
  "AssertionError: Expected java.lang.IllegalArgumentException to be thrown, but nothing was thrown.",
  "AssertionError: Expecting actual not to be null",
  "AssertionError: Not equal: expected: 1 actual : 2",
  "AssertionError: An error is expected but got nil.",
  "AssertionError: mismatch (-want +got):",
  "panic: test timed out after 10m0s",
  "AssertionError: assertion `left == right` failed left: 1 right: 2",
  "AssertionError: assertion failed: result.is_ok()",
  "AssertionError: test did not panic as expected",
  "panic: called `Option::unwrap()` on a `None` value",
];

describe("a runner's stock text", () => {
  it.each([...THROWN, ...PRINTED])("is no evidence, though the issue has it too: %j", (message) => {
    expect(verdictOn(message, COLOUR + message)).toBe("unclear");
  });

  it("is not what a parser says of unexpected input, so that needs no reviewer's yes", () => {
    const message = "SyntaxError: Unexpected end of JSON input";
    const match = matchFailure({ message, output: "", whileLoading: false }, { issue: message, expectedFailure: null });
    expect(whoMatches(match)).toBe("rules");
  });

  it("is no evidence as the expected failure, which must still be there", () => {
    const message = messageOf(() => assert.equal(2, 3));
    expect(verdictOn(message, COLOUR, "Expected values to be strictly equal")).toBe("unclear");
    expect(verdictOn(message, COLOUR, "AssertionError")).toBe("unclear");
    expect(verdictOn("TypeError: no colour", COLOUR, "AssertionError")).toBe("mismatch");
    expect(verdictOn(message, COLOUR, "2 !== 3")).toBe("matched");
  });

  it("doesn't make a crash while loading the reported one", () => {
    const failure = { message: "Error: test timed out after 100ms", output: "", whileLoading: true };
    expect(matchFailure(failure, { issue: COLOUR + failure.message, expectedFailure: null }).verdict).toBe("mismatch");
  });

  it.each([
    messageOf(() => assert.equal(2, 3, "the system prompt was dropped")),
    messageOf(() => expect("tool_call_id").toBe("call_id")),
    "AssertionError: assert 'user' == 'assistant'",
    "Failed: DID NOT RAISE <class 'MaxTurnsExceeded'>",
    "Error: tool call failed",
    "TimeoutError: timed out after 30s",
    "panic: assignment to entry in nil map",
  ])("doesn't hide the project's own words: %j", (message) => {
    expect(verdictOn(message, `It ends with:\n${message}`)).toBe("matched");
  });
});
