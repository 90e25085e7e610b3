import fc from "fast-check";
import { expect, test } from "vitest";
import { patchQuotedIn, repositoryNamedIn } from "./leaks";

const REPOSITORIES = ["Acme/Swarm-Kit", "vercel/ai", "openai/openai-agents-js"];
const LINE = 'const parsed = JSON.parse(call.arguments || "{}");';
const PATCHES = [{ instance_id: "one", patch: `--- a/x.js\n+++ b/x.js\n@@ -1 +1 @@\n-const old = 1;\n+${LINE}\n` }];

test.for([
  ["In swarm_kit, look twice.", "Acme/Swarm-Kit"],
  ["Unlike SwarmKit", "Acme/Swarm-Kit"],
  ["See https://github.com/Vercel/ai.", "vercel/ai"],
  ["As in vercel__ai-12", "vercel/ai"],
  ["An AI agent calls OpenAI, in a swarm.", null],
])("%j names a repository or none", ([text, named]) => {
  expect(repositoryNamedIn(text, REPOSITORIES)).toBe(named);
});

test("a line of a gold patch is found however it is spaced, and an idiom is let through", () => {
  const tokens = LINE.replaceAll('"', "'").match(/\w+|\S/g);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(" ", "\n  ", "\t", "\n+ "), { minLength: 30 }), (gaps) => {
      const text = `Write this: ${tokens.map((token, at) => token + gaps[at]).join("")}`;
      return patchQuotedIn(text, PATCHES)?.instance_id === "one";
    }),
    { seed: 8 },
  );
  expect(patchQuotedIn("Guard each `JSON.parse` of a call's arguments, which may be empty.", PATCHES)).toBeNull();
});
