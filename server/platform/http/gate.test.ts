import fc from "fast-check";
import { expect, test } from "vitest";
import { clientAddress, whyForeign } from "./gate";

const SOLO = { isSolo: true, bindsBeyondLoopback: false, publicUrl: null };
const TEAM = { ...SOLO, isSolo: false };
const PROXIED = { ...TEAM, publicUrl: "https://bench.example.test" };
const OPEN = { ...TEAM, bindsBeyondLoopback: true };

test.each([
  [SOLO, { host: "127.0.0.1:3000" }, "1.1", true],
  [SOLO, { host: "127.0.0.1:3000" }, "1.0", false],
  [SOLO, { host: "127.0.0.1:3000", via: "1.1 proxy" }, "1.1", false],
  [TEAM, { host: "127.0.0.1:3000", "x-forwarded-for": "192.0.2.1" }, "1.0", true],
  [TEAM, { host: "bench.example.test" }, "1.1", false],
  [PROXIED, { host: "bench.example.test", origin: "https://bench.example.test" }, "1.1", true],
  [PROXIED, { host: "127.0.0.1:3000", origin: "https://bench.example.test" }, "1.0", true],
  [PROXIED, { host: "bench.example.test", origin: "http://bench.example.test" }, "1.1", false],
  [PROXIED, { host: "other.example.test" }, "1.1", false],
  [OPEN, { host: "192.0.2.1:3000", origin: "http://192.0.2.1:3000" }, "1.1", true],
  [OPEN, { host: "192.0.2.1:3000", origin: "http://192.0.2.1:4000" }, "1.1", false],
  [OPEN, { host: "192.0.2.1", origin: "https://x.test", "x-forwarded-host": "x.test" }, "1.1", false],
])("%j, asked with %j over HTTP/%s, answers: %s", (site, headers, httpVersion, answers) => {
  expect(whyForeign({ headers, httpVersion }, site) === null).toBe(answers);
});

test("nothing that a client writes in X-Forwarded-For changes its address", () => {
  const proxies = ["127.0.0.1", "10.0.0.0/8"];
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.ipV4(), fc.ipV6(), fc.string())), (claims) => {
      expect(clientAddress("192.0.2.1", claims.join(), proxies)).toBe("192.0.2.1");
      expect(clientAddress("127.0.0.1", claims.join(), [])).toBe("127.0.0.1");
      expect(clientAddress("::ffff:127.0.0.1", [...claims, "192.0.2.1", " 10.1.2.3"].join(), proxies)).toBe(
        "192.0.2.1",
      );
    }),
    { seed: 1 },
  );
});
