import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS } from "../../../engine/base/time";
import { machineTrouble } from "../../../engine/checks/disturbance";
import { diagnose, dueAt, TRIES } from "./check";

const SEEDED = { seed: 6, numRuns: 300 };

test("only a step that goes wrong in every one of its tries is rot", () => {
  const tries = (kind) =>
    fc.array(fc.record({ kind: fc.constant(kind), ok: fc.boolean() }), { minLength: 1, maxLength: TRIES[kind] });
  const property = fc.property(tries("build"), tries("gold"), tries("empty"), (...kinds) => {
    const { verdict, fault } = diagnose(kinds.flat());
    const failures = kinds.map((steps) => steps.filter(({ ok }) => !ok).length);
    expect(verdict === "healthy").toBe(failures.every((count) => count === 0));
    expect(fault).toBe(
      ["does_not_build", "gold_fails", "empty_resolves"].find((_, at) => failures[at] === [2, 3, 3][at]) ?? null,
    );
    expect(verdict === "rotten").toBe(fault !== null);
  });
  fc.assert(property, SEEDED);
});

test("a check is due an interval after the last answer, and a day after one that could not run", () => {
  const day = (number) => (number === null ? null : new Date(number * DAY_MS).toISOString());
  const due = (checked, tried) =>
    dueAt({ released_at: day(0), checked_at: day(checked), tried_at: day(tried) }, 7) / DAY_MS;
  expect([due(null, null), due(7, 7), due(7, 14), due(7, 9)]).toEqual([7, 14, 15, 14]);
});

test.each([
  ["npm error code E429", true],
  ["write /var/lib/containers: no space left on device", true],
  ["[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed", true],
  ["npm error code SELF_SIGNED_CERT_IN_CHAIN", true],
  ["Max retries exceeded (Caused by ResponseError('too many 503 error responses'))", true],
  ["npm error code E404\nnpm error 404 Not Found - GET https://registry.test/parser", false],
  ["npm error code EINTEGRITY", false],
  ["ERROR: No matching distribution found for idna==0.0.1", false],
])("%s is the machine's trouble: %s", (log, expected) => {
  expect(machineTrouble(log, "podman") !== null).toBe(expected);
});

test.each([
  ["pip", "ERROR: HTTP error STATUS while getting https://index.test/a.whl"],
  ["uv", "  cause: HTTP status server error (STATUS) for url (https://index.test/simple/a/)"],
  ["Poetry", "STATUS Server Error:  for url: https://index.test/simple/a/"],
  ["npm", "npm error code ESTATUS"],
  ["pnpm", " ERR_PNPM_FETCH_STATUS  GET https://index.test/a:   - STATUS"],
  ["Yarn 1", 'error Error: https://index.test/a.tgz: Request failed "STATUS "'],
  ["Yarn 1's crash", "  responseCode: STATUS"],
  ["Yarn", "➤ YN0035: │   Response Code: STATUS ( )"],
  ["Maven 3.8", "transfer failed for https://index.test/a.pom, status: STATUS -> [Help 1]"],
  ["Maven 3.9", "Could not transfer artifact a:b:pom:1 from/to central: status code: STATUS, reason phrase:"],
  ["Cargo", "failed to get successful HTTP response from `https://index.test/config.json` (127.0.0.1), got STATUS"],
  ["Go", "go: a.test/b@v1.0.0: reading https://index.test/a.test/b/@v/v1.0.0.info: STATUS  "],
  ["git", "fatal: unable to access 'https://index.test/a/': The requested URL returned error: STATUS"],
])("%s tells of an index that is down by its status alone", (_tool, line) => {
  const isTrouble = (status: number) => machineTrouble(line.replaceAll("STATUS", String(status)), "podman") !== null;
  expect([503, 502, 500, 522, 429, 404, 410].map(isTrouble)).toEqual([true, true, true, true, true, false, false]);
});

test("a missing tool is the machine's trouble only outside a container", () => {
  expect(machineTrouble("sh: 2: npm: not found\n", "local")).toContain("lacks a tool");
  expect(machineTrouble("sh: 2: npm: not found\n", "podman")).toBeNull();
});
