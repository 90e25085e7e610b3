import { parseInput } from "../../engine/base";
import { atomically, authorise, type Context, readSetting, writeSetting } from "../../platform";
import type { Setting } from "../../platform/rules";
import { type Bench, benchSchema, DEFAULT_BENCH } from "../rules/bench";

const BENCH: Setting<Bench> = { name: "bench", initial: DEFAULT_BENCH };

export function getBench(context: Context): Bench {
  authorise(context, "public");
  return readSetting(context, BENCH);
}

export const benchChangeSchema = benchSchema.partial();

/** A release keeps what the bench was called when it was published, since that is in its files. */
export function changeBench(context: Context, input: unknown): Bench {
  authorise(context, "admin");
  const changes = Object.entries(parseInput(benchChangeSchema, input)).filter(([, value]) => value !== undefined);
  return atomically(context, () => {
    const bench = { ...getBench(context), ...Object.fromEntries(changes) };
    if (changes.length > 0) writeSetting(context, BENCH, bench);
    return bench;
  });
}
