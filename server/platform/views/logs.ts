import { z } from "zod";

export const logWindowView = z.object({
  size: z.int().describe("Of the whole log, in bytes"),
  windows: z.int().describe("How many the log has"),
  index: z.int(),
  text: z.string(),
  continues: z.boolean().describe("Whether its first line began in an earlier window"),
  colours: z.string().describe("The colour codes just before it"),
  rest: z.string().describe("More of its last line, where the next window continues that"),
});
export type LogWindowView = z.infer<typeof logWindowView>;

export const logLinesView = z.object({
  lines: z.int(),
  lines_before: z.array(z.int()).describe("For each window, how many lines begin before it"),
});

const logPlaceView = z.object({
  line: z.int(),
  window: z.int(),
  row: z.int().describe("Among the lines of its window, from 0"),
});

export const logMatchesView = z.object({
  total: z.int().describe("How many lines match. A line counts once in each window where it does"),
  windows: z.array(z.object({ index: z.int(), total: z.int() })),
  first: logPlaceView.nullable(),
});

export const firstMatchView = logMatchesView.pick({ first: true });

export type LogWindow = Omit<LogWindowView, "size" | "windows">;
export type LineIndex = z.infer<typeof logLinesView>;
export type LogMatches = z.infer<typeof logMatchesView>;
