import { setImmediate } from "node:timers/promises";
import { inArray, type SQL, sql } from "drizzle-orm";
import { instances, sketches } from "../../../db/schema";
import { writeIfAble } from "../../../db/write-lock";
import { fixKeys, type VersionContent } from "../../engine/task";
import { type Context, derived, isAmong } from "../../platform";
import { findVersion } from "../../reproduce";
import { patchShingles, type Shingles, sketchOf, statementShingles } from "../rules/checklist/similarity";
import { SketchIndex } from "../rules/checklist/sketch-index";

type Parts<Value> = Record<"patch" | "statement", Value>;

export interface Sketched extends Parts<Shingles> {
  instance_id: string;
  version: string;
  fix_keys: string[];
}

/** The indexes also hold versions that have been replaced since. */
interface Sketchbook extends Parts<SketchIndex<Sketched>> {
  byFix: Map<string, Sketched[]>;
  /** Each instance's current version. */
  current: Map<string, string>;
  indexed: Set<string>;
  /** By version, the instances that have yet to be indexed. */
  waiting: Map<string, string>;
}

const AT_ONCE = 25;

const toBytes = (shingles: Shingles): Buffer => Buffer.from(sketchOf(shingles).buffer);
const fromBytes = (bytes: Buffer): Shingles => new Uint32Array(new Uint8Array(bytes).buffer);

export function shinglesOf({ blobs }: Context, content: VersionContent): Parts<Shingles> {
  return {
    // One instance's lost file must not take every other instance's checklist with it.
    patch: patchShingles(blobs.has(content.gold_patch_blob) ? blobs.readText(content.gold_patch_blob) : ""),
    statement: statementShingles(`${content.title}\n${content.statement}`),
  };
}

function takeIn({ db }: Context, book: Sketchbook, condition?: SQL): Sketchbook {
  for (const { id, current_version } of db.select().from(instances).where(condition).orderBy(sql`rowid`).all()) {
    book.current.set(id, current_version);
    if (!book.indexed.has(current_version)) book.waiting.set(current_version, id);
  }
  return book;
}

const keptBook = derived<Sketchbook>({
  build: (context) =>
    takeIn(context, {
      patch: new SketchIndex(),
      statement: new SketchIndex(),
      byFix: new Map(),
      current: new Map(),
      indexed: new Set(),
      waiting: new Map(),
    }),
  follows: { topic: "instance", update: (context, book, ids) => takeIn(context, book, isAmong(instances.id, ids)) },
});

/** Each version is read once, and its sketch is stored for other processes. */
function sketchesOf(context: Context, wanted: string[]): (typeof sketches.$inferSelect)[] {
  const stored = context.db.select().from(sketches).where(inArray(sketches.version, wanted)).all();
  const made = wanted
    .filter((version) => !stored.some((each) => each.version === version))
    .map((version) => {
      const { content } = findVersion(context, version);
      const { patch, statement } = shinglesOf(context, content);
      return { version, fix_keys: fixKeys(content), patch: toBytes(patch), statement: toBytes(statement) };
    });
  if (made.length > 0)
    writeIfAble(context.db, () => context.db.insert(sketches).values(made).onConflictDoNothing().run());
  return [...stored, ...made];
}

/** With every current version in it. They are added a few at a time, so that other requests are answered meanwhile. */
export async function openSketchbook(context: Context): Promise<Sketchbook> {
  const book = keptBook(context);
  while (book.waiting.size > 0) {
    for (const { version, fix_keys, ...bytes } of sketchesOf(context, [...book.waiting.keys()].slice(0, AT_ONCE))) {
      const instance_id = book.waiting.get(version) as string;
      const patch = fromBytes(bytes.patch);
      const statement = fromBytes(bytes.statement);
      const sketched = { instance_id, version, fix_keys, patch, statement };
      book.patch.add(sketched, patch);
      book.statement.add(sketched, statement);
      for (const key of fix_keys) book.byFix.set(key, (book.byFix.get(key) ?? []).concat(sketched));
      book.indexed.add(version);
      book.waiting.delete(version);
    }
    await setImmediate();
  }
  return book;
}
