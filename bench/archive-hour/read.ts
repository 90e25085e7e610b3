// Reads one hour with the real adapter, and prints the answer and this process's peak memory.
import { readArchiveHour } from "../../server/collect/discovery/event-archive";
import type { ArchiveHour } from "../../server/collect/rules/github/archive-hour";

export interface Reading {
  hour: ArchiveHour | null;
  peakBytes: number;
}

const KEYWORDS = ["agent", "agentic", "llm", "mcp", "langchain", "openai", "anthropic"];

const hour = await readArchiveHour(process.argv[2] ?? "", KEYWORDS, new AbortController());
console.log(JSON.stringify({ hour, peakBytes: process.resourceUsage().maxRSS * 1024 } satisfies Reading));
