import { expect, it } from "vitest";
import { parseIssue } from "./issue";

it.each([
  "# Lost results\n\nBody\n\n## Steps",
  "\ufeff\r\n## Lost results ##\r\nBody\r\n\r\n## Steps\r\n",
  "#Lost results\nBody\n\n## Steps",
  "#\u00a0Lost\u00a0results\nBody\n\n## Steps",
  "\u001b[32m# Lost results\u001b[0m\0\nBody\n\n## Steps",
  "Lost results\n===\nBody\n\n## Steps",
  "---\nlabels: bug\n---\n# Lost results\nBody\n\n## Steps",
])("takes the first heading of %j for the title", (text) => {
  expect(parseIssue(text)).toEqual({ title: "Lost results", body: "Body\n\n## Steps", url: null, pull: null });
});

it.each(["```\n# comment\n```", "````\n```\n# comment\n```\n````", "~~~\n```\n~~~", "```run()```"])(
  "finds the title after the code %j",
  (code) => {
    expect(parseIssue(`${code}\n# Title`)).toMatchObject({ title: "Title", body: code });
  },
);

it("reads JSON, with its web address and first merged pull request", () => {
  const issue = {
    title: " Lost\nresults ",
    body: null,
    url: "https://example.com/api/1",
    html_url: "https://example.com/1",
    linked_prs: [
      { number: 2, merged: false },
      { number: "3", merged: true },
    ],
  };
  expect(parseIssue(JSON.stringify(issue))).toEqual({
    title: "Lost results",
    body: "",
    url: "https://example.com/1",
    pull: 3,
  });
});

it("drops an address that isn't on the web", () => {
  expect(parseIssue('{"title":"T","url":"javascript:alert(1)"}').url).toBeNull();
});

it.each([
  ["Only text", "it has no title"],
  ['{"body":"x"}', "the issue's JSON has no title"],
  ['{"title":" "}', "its title is empty"],
  ['\n\n{"title":\nNaN}', "line 4: not valid JSON"],
])("refuses %j with %j", (text, message) => {
  expect(() => parseIssue(text)).toThrow(message);
});
