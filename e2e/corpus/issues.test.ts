import { expect, it } from "vitest";
import { parseIssue } from "../../server/engine/task/issue";
import { corpusFiles } from "./corpus";

it.each(corpusFiles("issues/agentbug-smith"))("reads $name", ({ text }) => {
  const { title, body, url, linked_prs } = JSON.parse(text);
  const issue = parseIssue(text);
  expect(issue).toMatchObject({ url, pull: linked_prs.find((pull) => pull.merged)?.number ?? null });
  expect(issue.title.split(" ")).toEqual(title.match(/\S+/g));
  expect(issue.body.match(/\S+/g)).toEqual((body ?? "").match(/\S+/g));
});
