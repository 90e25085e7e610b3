import { z } from "zod";
import { jobView } from "../../platform";

export const mineView = z.object({
  id: z.int(),
  place: z.string(),
  name: z.string().describe("owner/name, once it has been read"),
  site: z.string().nullable().describe("Its page on GitHub"),
  fixes_a_day: z.int().describe("0 unless it is followed"),
  next_read_at: z.string().nullable(),
  commits: z.int().describe("A merged branch counts as one"),
  fixes: z.int(),
  job: jobView.nullable().describe("The newest reading of its history"),
});
export type MineView = z.infer<typeof mineView>;
