import { z } from "zod";

/** One line of a stored patch or log. */
export const lineAnchorSchema = z.object({
  blob: z.string().regex(/^[0-9a-f]{64}$/),
  line: z.int().positive(),
  file: z
    .object({ path: z.string().min(1).max(4096), side: z.enum(["old", "new"]) })
    .nullable()
    .describe("For a patch, whose lines are numbered as in their file. A context line is on the new side"),
});
export type LineAnchor = z.infer<typeof lineAnchorSchema>;

/** The value of `at` in an address that opens a viewer at this line. */
export function anchorKey({ blob, line, file }: LineAnchor): string {
  return [blob, line, ...(file ? [file.side, file.path] : [])].join(":");
}

export function parseAnchorKey(key: string): LineAnchor | null {
  const [blob, line, side, ...path] = key.split(":");
  const file = side === undefined ? null : { side, path: path.join(":") };
  return lineAnchorSchema.safeParse({ blob, line: Number(line), file }).data ?? null;
}
