import { expect, it } from "vitest";
import { keywordMatcher } from "./keywords";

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
