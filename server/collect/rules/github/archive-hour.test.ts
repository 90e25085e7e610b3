import fc from "fast-check";
import { expect, it } from "vitest";
import { LIMITS } from "../../../engine/base/limits";
import { keywordMatcher, scanHour } from "./archive-hour";

const hasKeyword = keywordMatcher(["agent", "LLM", "openai", "c++", "tool call"]);

it.each([
  "agents",
  "my-agent",
  "my_agent",
  "MyAgent",
  "RAGAgent",
  "AGENT",
  "vLLM",
  "AzureOpenAI",
  "a\nllm",
  "使用agent",
  "in C++",
  "Tool calls",
  "reagent agent",
])("finds a keyword in %j", (text) => expect(hasKeyword(text)).toBe(true));

it.each(["enrollment", "ENROLLMENT", "Magenta", "réagent", "cc", ""])("finds none in %j", (text) =>
  expect(hasKeyword(text)).toBe(false),
);

it("finds a keyword that overlaps one inside a word", () => {
  expect(keywordMatcher(["llm", "mcp"])("AllMcp")).toBe(true);
});

it("ignores blank keywords, and takes any text when there are no others", () => {
  expect(keywordMatcher([" ", "llm"])("a b")).toBe(false);
  expect(keywordMatcher([])("")).toBe(true);
});

const issue = (name, fields = {}, action = "closed") => ({
  type: "IssuesEvent",
  repo: { name },
  payload: { action, issue: fields },
});
const pull = (name, fields = {}, action = "closed") => ({
  type: "PullRequestEvent",
  repo: { name },
  payload: { action, pull_request: fields },
});
const lineOf = (event) => (typeof event === "string" ? event : JSON.stringify(event));
const scan = (events, keywords = []) => scanHour([Buffer.from(events.map(lineOf).join("\n"))], keywords);

function* cut(bytes, sizes) {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length];
    yield bytes.subarray(at, at + size);
    at += size;
  }
}

it("takes closed issues and merges, in old and new payloads", async () => {
  const hour = await scan([
    issue("yes/closed"),
    issue("no/opened", {}, "opened"),
    pull("yes/merged", { merged: true }),
    pull("yes/action", {}, "merged"),
    pull("yes/unsaid"),
    pull("no/unmerged", { merged: false }),
    pull("no/undated", { merged_at: null }),
    pull("no/labeled", { merged: true }, "labeled"),
    { ...issue("no/discussion"), type: "DiscussionEvent" },
  ]);
  expect(hour).toEqual({
    events: 9,
    closings: 4,
    unreadable: 0,
    repositories: ["yes/closed", "yes/merged", "yes/action", "yes/unsaid"],
  });
});

it("looks for keywords in the name, description, title and body only", async () => {
  const events = [
    issue("yes/MyAgent"),
    issue("yes/title", { title: "Agents hang", body: null }),
    issue("yes/body", { body: "First\nagent" }),
    pull("yes/description", { base: { repo: { description: "An agent" } } }),
    pull("no/elsewhere", { user: { login: "agent" }, head: { repo: { description: "agent" } } }),
  ];
  expect((await scan(events, ["agent"])).repositories).toEqual([
    "yes/MyAgent",
    "yes/title",
    "yes/body",
    "yes/description",
  ]);
});

it("takes any other event whose repository's name holds a keyword, as closings have become rare", async () => {
  const event = (type, name, payload = {}) => ({ type, payload, repo: { name } });
  const events = [
    event("PushEvent", "yes/my-agent"),
    event("WatchEvent", "agents/yes", { label: { name: "kind/bug" } }),
    event("PushEvent", "no/reagent"),
    event("ForkEvent", "no/fork", { forkee: { name: "some/agent" } }),
    issue("no/opened", { title: "agent" }, "opened"),
  ];
  expect(await scan(events, ["agent"])).toMatchObject({ closings: 0, repositories: ["yes/my-agent", "agents/yes"] });
  expect((await scan(events)).repositories).toEqual([]);
});

it("gives each valid name once", async () => {
  const names = ["A/b.js", "a/B.JS", "/", "a", "a/b/c", "a/..", "../a", "-a/b", "a/b\n", 7, undefined];
  expect((await scan(names.map((name) => issue(name)))).repositories).toEqual(["A/b.js"]);
});

it("is not misled by an event inside another", async () => {
  const inner = issue("no/inner");
  const events = [issue("no/body", { body: `\n${lineOf(inner)}\n` }, "opened"), issue("no/nested", inner, "opened")];
  expect(await scan(events)).toEqual({ events: 2, closings: 0, unreadable: 0, repositories: [] });
});

it("reads letters that are spelt as escapes", async () => {
  expect((await scan([lineOf(issue("a/b")).replace("closed", "\\u0063losed")])).repositories).toEqual(["a/b"]);
});

it("counts lines that are no events, but not blank ones", async () => {
  const lines = ["<html>", "[]", "null", "{}", '{"type":"User"}', lineOf(issue("a/b")).slice(0, -1), " \t\r", ""];
  expect(await scan(lines)).toEqual({ events: 0, closings: 0, unreadable: 6, repositories: [] });
});

it.each([65_536, Number.POSITIVE_INFINITY])("skips lines over the limit, in chunks of %d", async (size) => {
  const over = lineOf(issue("no/over")).padEnd(LIMITS.archiveLineBytes + 1);
  const lines = [over, lineOf(issue("yes/at")).padEnd(LIMITS.archiveLineBytes), lineOf(issue("yes/after")), over];
  const hour = await scanHour(cut(Buffer.from(lines.join("\n")), [size]), []);
  expect(hour).toEqual({ events: 2, closings: 2, unreadable: 2, repositories: ["yes/at", "yes/after"] });
});

function spell(value, space, reversed) {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(
    ([key, member]) => `"${key}"${space}:${space}${spell(member, space, reversed)}`,
  );
  return `{${space}${(reversed ? members.reverse() : members).join(`,${space}`)}}${space}`;
}

function parseEachLine(lines) {
  const hour = { events: 0, closings: 0, unreadable: 0, repositories: [] };
  for (const line of lines.filter((line) => line.trim())) {
    try {
      const { type, repo, payload } = JSON.parse(line);
      const { title, body, merged } = payload.issue ?? payload.pull_request;
      const isMerge = payload.action === "merged" || (payload.action === "closed" && merged !== false);
      const isWanted = type === "IssuesEvent" ? payload.action === "closed" : isMerge;
      const isNew = !hour.repositories.some((name) => name.toLowerCase() === repo.name.toLowerCase());
      const text = isWanted ? `${repo.name} ${title} ${body}` : repo.name;
      if (isNew && /\bagent|🤖/i.test(text)) hour.repositories.push(repo.name);
      if (isWanted) hour.closings++;
      hour.events++;
    } catch {
      hour.unreadable++;
    }
  }
  return hour;
}

it("agrees with JSON.parse of each line, however the hour is spelt and cut", async () => {
  const text = fc.constantFrom(null, "an Agent", "reagent", "é 🤖", "\\", lineOf(issue("x/y")), '"action":"closed"\n');
  const event = fc
    .tuple(
      fc.constantFrom(issue, pull),
      fc.constantFrom("a/b", "A/B", "c/d", "e/f", "g/my-agent"),
      fc.record({ title: text, body: text, merged: fc.boolean() }, { requiredKeys: [] }),
      fc.constantFrom("closed", "merged", "opened"),
      fc.constantFrom("", " ", " \t"),
      fc.boolean(),
    )
    .map(([make, name, fields, action, space, reversed]) => spell(make(name, fields, action), space, reversed));
  const line = fc.oneof({ arbitrary: event, weight: 4 }, fc.constantFrom("", " ", "{}", "oops", '{"type":"PushEvent"'));
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.constantFrom("", "\uFEFF"),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 900 })), { minLength: 1 }),
      async (lines, mark, newline, endsLine, sizes) => {
        const bytes = Buffer.from(mark + lines.join(newline) + (endsLine ? newline : ""));
        expect(await scanHour(cut(bytes, sizes), ["agent", "🤖"])).toEqual(parseEachLine(lines));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
