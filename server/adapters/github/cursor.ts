import type { z } from "zod";
import { jsonIfAny } from "../../formats/json";
import type { Cursor } from "../../ports/github";

/** A cursor that can't be read starts its walk again, which repeats work but misses none. */
export function readCursor<Position>(cursor: Cursor | null, schema: z.ZodType<Position>): Position | null {
  return schema.safeParse(jsonIfAny(cursor)).data ?? null;
}
