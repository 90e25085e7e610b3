import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import { expect, it } from "vitest";
import { markQuotations } from "./quotations";

const render = (markdown: string, quotation: string) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { rehypePlugins: [[markQuotations, [quotation]]] }, markdown));

it.each([
  ["So it **never** stops here.", "it **never** stops", "it never stops"],
  ["See [the loop](https://example.test/a) fail.", "See [the loop](https://example.test/a) fail", "See the loop fail"],
  ["```\nKeyError: tool_calls\n```", "KeyError: tool_calls", "KeyError: tool_calls"],
  ["1. Start the agent\n2. Cancel the run", "1. Start the agent\n2. Cancel the run", "Start the agentCancel the run"],
  ["<script>alert(document)</script>", "alert(document)</script", "alert(document)&lt;/script"],
])("marks a quotation in %j", (markdown, quotation, marked) => {
  const html = render(markdown, quotation);
  expect([...html.matchAll(/<mark>(.*?)<\/mark>/g)].map(([, text]) => text).join("")).toBe(marked);
  expect(html).not.toContain("<script");
});
