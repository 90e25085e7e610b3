import { setImmediate } from "node:timers/promises";
import { inArray, type SQL, sql } from "drizzle-orm";
import { instances, sketches } from "../../../db/schema";
import { writeIfAble } from "../../../db/write-lock";
import { fixKeys, type VersionContent } from "../../engine/task";
import { type Context, derived, isAmong } from "../../platform";
import { findVersion } from "../../reproduce";
import type { Duplicate } from "../rules/checklist/checks";
import {
  estimateSimilarity,
  NEAR,
  patchShingles,
  type Shingles,
  SketchIndex,
  similarity,
  sketchOf,
  statementShingles,
} from "../rules/checklist/similarity";
import type { ChecklistView } from "../views/instances";

type Parts<Value> = Record<"patch" | "statement", Value>;

interface Sketched extends Parts<Shingles> {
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

function shinglesOf({ blobs }: Context, content: VersionContent): Parts<Shingles> {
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
async function openSketchbook(context: Context): Promise<Sketchbook> {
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

const MOST = { compared: 20, listed: 10 };
/** Three standard errors of an estimate below what counts. */
const LIKELY = NEAR - 0.15;

const nearness = ({ same_fix, patch, statement }: Pick<Duplicate, "same_fix" | "patch" | "statement">): number =>
  Number(same_fix) * 2 + Math.max(patch, statement);

/** Sketches pick the likely ones among the other instances' current versions, and those are compared in full. */
export async function findDuplicates(
  context: Context,
  content: VersionContent,
): Promise<Pick<ChecklistView, "duplicates" | "compared_with">> {
  const book = await openSketchbook(context);
  const own = shinglesOf(context, content);
  const keys = fixKeys(content);
  const likely = new Set([
    ...keys.flatMap((key) => book.byFix.get(key) ?? []),
    ...book.patch.alike(own.patch, LIKELY),
    ...book.statement.alike(own.statement, LIKELY),
  ]);

  const duplicates = [...likely]
    .filter(
      ({ instance_id, version }) => instance_id !== content.instance_id && book.current.get(instance_id) === version,
    )
    .map((other) => ({
      instance_id: other.instance_id,
      version: other.version,
      same_fix: other.fix_keys.some((key) => keys.includes(key)),
      patch: estimateSimilarity(own.patch, other.patch),
      statement: estimateSimilarity(own.statement, other.statement),
    }))
    .sort((a, b) => nearness(b) - nearness(a) || (a.instance_id < b.instance_id ? -1 : 1))
    .slice(0, MOST.compared)
    .map(({ version, same_fix }): Duplicate => {
      const other = findVersion(context, version).content;
      const { patch, statement } = shinglesOf(context, other);
      return {
        instance_id: other.instance_id,
        title: other.title,
        same_fix,
        patch: similarity(own.patch, patch),
        statement: similarity(own.statement, statement),
      };
    })
    .filter((other) => nearness(other) >= NEAR)
    .sort((a, b) => nearness(b) - nearness(a));
  const compared_with = book.current.size - Number(book.current.has(content.instance_id));
  return { duplicates: duplicates.slice(0, MOST.listed), compared_with };
}
