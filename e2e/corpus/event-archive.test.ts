import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readArchiveHour } from "../../server/collect/discovery/event-archive";
import { corpusPath } from "./corpus";

const SAMPLE = corpusPath("github", "gharchive-2021-07-21.jsonl");
const events = readFileSync(SAMPLE, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const closings = events.filter(
  ({ payload }) => payload.action === "closed" && (payload.issue || payload.pull_request.merged),
);
const namesOf = (some) => [...new Set(some.map(({ repo }) => repo.name))];
const read = (keywords) => readArchiveHour(SAMPLE, keywords, new AbortController());

it("finds every closed issue and merge in real events", async () => {
  expect(closings).toHaveLength(33);
  expect(await read([])).toEqual({ events: 246, closings: 33, unreadable: 0, repositories: namesOf(closings) });
});

it.each(["fix", "bump", "firebase"])("keeps those that say %s", async (keyword) => {
  const expected = events.filter((event) => {
    const { repo, payload } = event;
    const { title, body, base } = closings.includes(event) ? (payload.issue ?? payload.pull_request) : {};
    return new RegExp(`\\b${keyword}`, "i").test([repo.name, base?.repo.description, title, body].join(" "));
  });
  expect(expected).not.toEqual([]);
  expect((await read([keyword])).repositories).toEqual(namesOf(expected));
});
