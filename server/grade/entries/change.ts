import type { z } from "zod";
import { atomically, authorise, type Context } from "../../platform";
import { catchUp } from "../submissions/on-release";
import type { EntryView } from "../views/boards";
import { changeEntry, type entryChangeSchema } from "./entry";

/** Gives the submissions that a restored run adds to later releases, which are yet to be graded. */
export function changeAndCatchUp(
  context: Context,
  input: z.input<typeof entryChangeSchema>,
): { entry: EntryView; carried: number[] } {
  authorise(context, "submitter");
  return atomically(context, () => {
    const entry = changeEntry(context, input);
    return { entry, carried: input.withdrawn === false ? catchUp(context, entry.name) : [] };
  });
}
