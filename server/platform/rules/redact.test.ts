import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { REDACTED, redact, redactPatch } from "./redact";

const RANDOM = ["Zq81mVt4", "Lw0Xc7Rb", "2Ny5Hd93", "Kf6JsT1u", "Pe4G"].join("");
const PREFIXES = "sk- sk-proj- sk-ant-api03- ghp_ github_pat_ AIza hf_ xoxb- tvly-dev- gsk_ xai- glpat-".split(" ");
const KEYS = [...PREFIXES.map((prefix) => prefix + RANDOM), `AKIA${RANDOM.toUpperCase().slice(0, 16)}`];
const [KEY] = KEYS;
const PEM = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");

it.each(KEYS.map((key) => [key.slice(0, 7), key]))("redacts a key that starts %s", (_, key) => {
  for (const before of ["", "key: ", '"', "\\n", "\x1b[31m", "?a="]) {
    expect(redact(`${before}${key}" ok`)).toBe(`${before}${REDACTED}" ok`);
  }
});

it.each([
  "Authorization: Bearer @",
  "export GATEWAY_API_KEY=@",
  'ENV MY_TOKEN="@"',
  '{"client_secret": "@"}',
  '{\\"apiKey\\": \\"@\\"}',
  'os.environ["AZURE_KEY"] = "@"',
  `${PEM}\n@@\n@\n-----END`,
])("redacts the value in %j", (template) => {
  expect(redact(template.replaceAll("@", RANDOM))).toBe(template.replace(/@+/g, REDACTED));
});

it("redacts the password in an address", () => {
  expect(redact(`postgres://me:${RANDOM}@db/x`)).toBe(`postgres://me:${REDACTED}@db/x`);
});

it.each([
  'OPENAI_API_KEY = os.environ.get("OPENAI_API_KEY")',
  "api_key = settings.azure_openai_api_key_v2",
  "const accessToken = base64EncodedAccessToken;",
  "OPENAI_API_KEY=sk-your-openai-api-key-goes-here",
  `key = "sk-${"x".repeat(40)}"`,
  "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
  'cache_key = "5d41402abc4b2a76b9719d911017c592"',
  "task-8f14e45fceea167a5a36dedd4bea2543 and hf_hub_download",
  "MAX_TOKEN = 100000000000000000",
  "postgres://user:password@localhost/db",
  `if pem.startswith("${PEM}"):`,
])("leaves %j alone", (text) => {
  expect(redact(text)).toBe(text);
});

it("redacts known secrets, the longest first, and ignores blank ones", () => {
  expect(redact("a.c* a.c*d abc", ["a.c*", "", " ", "a.c*d", "RED"])).toBe(`${REDACTED} ${REDACTED} abc`);
});

it("changes nothing the second time, and keeps every line", () => {
  const piece = fc.constantFrom(...KEYS, RANDOM, PEM, REDACTED, "Bearer ", "A_KEY=", "://u:", "ED]", ...'@ \n"-.=a\\');
  fc.assert(
    fc.property(fc.array(piece), fc.array(piece, { maxLength: 2 }), (pieces, secrets) => {
      const text = pieces.join("");
      const once = redact(text, secrets);
      expect(redact(once, secrets)).toBe(once);
      expect(once.split("\n")).toHaveLength(text.split("\n").length);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it.each(["a", "sk-", "eyJ-", "A_KEY=", "Bearer ", "://a:", " ", `${PEM}\n`])("is quick on a million of %j", (piece) => {
  const start = performance.now();
  redact(piece.repeat(1e6));
  expect(performance.now() - start).toBeLessThan(10_000);
});

const patchOf = (hunk) => `diff --git a/f b/f\n--- a/f\n+++ b/f\n${hunk}`;

function applied(patch, content) {
  const folder = mkdtempSync(join(tmpdir(), "redact-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "f"), content);
  execFileSync("git", ["apply"], { cwd: folder, input: patch });
  return readFileSync(join(folder, "f"), "utf8");
}

it("redacts shapes only in a patch's added lines, so that it applies", () => {
  const patch = patchOf(`@@ -1,2 +1,3 @@\n ${KEY}\n-old ${KEY}\n+new ${KEY}\n+++ ${KEY}\n`);
  expect(applied(redactPatch(patch), `${KEY}\nold ${KEY}\n`)).toBe(`${KEY}\nnew ${REDACTED}\n++ ${REDACTED}\n`);
});

it("follows a redacted line through a series of commits", () => {
  const series = patchOf(`@@ -1 +1 @@\n-a\n+${KEY}\n`) + patchOf(`@@ -1 +1 @@\n-${KEY}\n+b\n`);
  expect(redactPatch(series)).not.toContain(KEY);
  expect(applied(redactPatch(series), "a\n")).toBe("b\n");
});

it("redacts known secrets in every line of a patch", () => {
  expect(redactPatch(patchOf("@@ -1 +1 @@\n-hush\n+hush!\n"), ["hush"])).toBe(
    patchOf(`@@ -1 +1 @@\n-${REDACTED}\n+${REDACTED}!\n`),
  );
});
