import { z } from "zod";
import { repository } from "../../../engine/task";
import { readDate } from "../imports/dates";

/** Public repositories of agent harnesses whose fixes often come with tests. */
export const WELL_KNOWN_REPOSITORIES = [
  "openai/openai-agents-python",
  "openai/openai-agents-js",
  "huggingface/smolagents",
  "pydantic/pydantic-ai",
  "strands-agents/sdk-python",
  "langchain-ai/langgraph",
  "modelcontextprotocol/python-sdk",
  "modelcontextprotocol/typescript-sdk",
];

export const DEFAULT_FIXES_A_DAY = 10;

const sinceSchema = z.string().transform((text, issues) => {
  const reading = readDate(text);
  if ("date" in reading) return new Date(reading.date).toISOString();
  issues.addIssue({ code: "custom", message: reading.problem });
  return z.NEVER;
});

export const fixesADaySchema = z
  .int()
  .min(0)
  .max(1000)
  .describe(
    "Follows it: on discovery's schedule, its new fixes are read, and up to so many a day are verified. 0 stops",
  );

export const mineRequestSchema = z.object({
  repository: repository.max(2000).describe("A git URL, a folder's full path, or owner/name on GitHub"),
  since: sinceSchema.optional().describe("Commits from before this date are left out"),
  limit: z.int().positive().optional().describe("Only so many of the newest fixes"),
  reproduce: z.boolean().default(false).describe("Also verifies each, without waiting for the judge or for triage"),
  follow: fixesADaySchema.optional(),
});
export type MineRequest = z.infer<typeof mineRequestSchema>;
