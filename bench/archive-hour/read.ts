// Reads one hour with the real adapter, and prints the answer and this process's peak memory.
import { createEventArchive } from "../../server/collect/discovery/event-archive";
import type { ArchiveHour } from "../../server/collect/ports/event-archive";

export interface Reading {
  hour: ArchiveHour | null;
  peakBytes: number;
}

const KEYWORDS = ["agent", "agentic", "llm", "mcp", "langchain", "openai", "anthropic"];

const hour = await createEventArchive().readHour(process.argv[2] ?? "", KEYWORDS, new AbortController());
console.log(JSON.stringify({ hour, peakBytes: process.resourceUsage().maxRSS * 1024 } satisfies Reading));
