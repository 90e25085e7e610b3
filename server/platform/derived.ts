import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Database } from "../../db/open";
import type { Topic } from "../../db/schema";
import { memoised } from "../engine/base";
import type { Context } from "./context";

/** Nothing in a state may depend on who asks, or when, unless its arguments say so. */
interface Derivation<State, Args extends unknown[]> {
  build(context: Context, ...args: Args): State;
  /** A change to any of these, or to one of the settings, has it built again. */
  builtFrom?: readonly Topic[];
  settings?: readonly string[];
  /** A change to this is taken in key by key. */
  follows?: { topic: Topic; update(context: Context, state: State, keys: string[], ...args: Args): void };
  /** For how many different arguments a state is kept. */
  most?: number;
}

/** Everything up to mark `seen` is in its state. */
interface Kept<State> {
  state: State;
  seen: number;
}

function memoryOf<State>({ $client: sqlite }: Database, max: number) {
  return {
    states: new LRUCache<string, Kept<State>>({ max }),
    newestMark: sqlite.prepare<[], number | null>("select max(id) from change_marks").pluck(),
    // The plus keeps it to the new marks, where the index would lead through all of a topic.
    keysSince: sqlite
      .prepare<[number, Topic], string>("select key from change_marks where id > ? and +topic = ?")
      .pluck(),
  };
}

/**
 * Keeps what is derived from the database in this process's memory, and catches up with the marks that triggers leave
 * before each use. So it is as current as a query, and reading it writes nothing. Callers must not change the state.
 */
export function derived<State, Args extends unknown[] = []>(
  derivation: Derivation<State, Args>,
): (context: Context, ...args: Args) => State {
  const { build, builtFrom = [], settings = [], follows, most = 1 } = derivation;
  const memoryFor = memoised((db: Database) => memoryOf<State>(db, most), new WeakMap());

  return (context, ...args) => {
    const { db } = context;
    // What a transaction sees may yet be rolled back.
    if (db.$client.inTransaction) return build(context, ...args);
    const { states, newestMark, keysSince } = memoryFor(db);

    function caughtUp({ state, seen }: Kept<State>): State {
      const isOutdated =
        builtFrom.some((topic) => keysSince.get(seen, topic) !== undefined) ||
        (settings.length > 0 && keysSince.all(seen, "setting").some((name) => settings.includes(name)));
      if (isOutdated) return build(context, ...args);
      const keys = follows ? keysSince.all(seen, follows.topic) : [];
      if (keys.length > 0) follows?.update(context, state, keys, ...args);
      return state;
    }

    // Read before the data, so that a change which comes meanwhile is taken in next time.
    const seen = newestMark.get() ?? 0;
    const name = JSON.stringify(args);
    const known = states.get(name);
    // If an update fails half way, its state stays forgotten.
    states.delete(name);
    const state = !known ? build(context, ...args) : known.seen === seen ? known.state : caughtUp(known);
    states.set(name, { state, seen });
    return state;
  };
}

/** Keeps the answers that were asked for last. Keys must name content, so that an answer never goes stale. */
export function remembered<Value extends {}>(max: number): (key: string, work: () => Promise<Value>) => Promise<Value> {
  const answers = new LRUCache<string, Value, () => Promise<Value>>({
    max,
    fetchMethod: (_key, _stale, { context: work }) => work(),
    // Whoever waits for an answer still gets it when its key is evicted.
    ignoreFetchAbort: true,
  });
  return (key, work) => answers.forceFetch(key, { context: work });
}

/** As `inArray`, for more values than a statement may have parameters. */
export const isAmong = (column: SQLWrapper, values: readonly (string | number)[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
