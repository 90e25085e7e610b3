import { readFile, writeFile } from "node:fs/promises";
import { z } from "zod";
import { allOf, continued, jsonIfAny } from "../base";
import type { Task } from "../ports";
import { type Engine, type KeptImage, keptImage } from "./engine";
import { inBooks, whileMaking, whileUsing } from "./usage";

// A lockfile that moves one package would cost the whole install's disk again. So the install is made afresh in a
// stage that is thrown away, and the image is an earlier one, changed to have exactly that stage's files.

const FRESH = "/fresh";
const WORK = "/tmp/bugsmith-difference";
// Each adds a layer, and Docker allows about 125.
const MOST_IN_A_LINE = 30;

/** Writes a sorted record of each thing's kind, and of each file's content. A path from find never holds `//`. */
const listing = (root: string, name: string): string[] => [
  `cd ${root}`,
  "roots=$(ls -d env 2>/dev/null; echo testbed)",
  String.raw`find $roots -type d -printf '%p//d\0' -o -printf '%p//%y %m %U %l\0' >${WORK}/kinds`,
  `find $roots -type f -exec b2sum -z -l 256 {} + >${WORK}/sums`,
  String.raw`sed -z -i 's|^\(.\{64\}\)  \(.*\)|\2//\1|' ${WORK}/sums`,
  `sort -z -o ${WORK}/${name} ${WORK}/kinds ${WORK}/sums`,
];

const onlyIn = (columns: string, name: string): string[] => [
  `comm -z ${columns} ${WORK}/earlier ${WORK}/fresh >${WORK}/${name}`,
  `sed -z -i 's|//.*||' ${WORK}/${name}`,
  `sort -z -u -o ${WORK}/${name} ${WORK}/${name}`,
];

// There is no pipe, since one would hide a failure.
const COPY_WHAT_DIFFERS = allOf([
  "export LC_ALL=C",
  `mkdir ${WORK}`,
  ...listing(FRESH, "fresh"),
  ...listing("/", "earlier"),
  ...onlyIn("-23", "gone"),
  ...onlyIn("-13", "new"),
  `xargs -0 rm -rf -- <${WORK}/gone`,
  `tar -c -f ${WORK}/new.tar -C ${FRESH} --no-recursion --hard-dereference --null -T ${WORK}/new`,
  `tar -x -p -f ${WORK}/new.tar`,
]);
// For a base image without GNU's tools.
const COPY_ALL = `cd / && rm -rf env testbed && cp -a ${FRESH}/testbed . && { [ ! -e ${FRESH}/env ] || cp -a ${FRESH}/env .; }`;

/** A Dockerfile that gives the same `/env` and `/testbed` as this one of one stage, as one layer on another image. */
export function asDifference(dockerfile: string, earlier: string): string {
  const copy = continued([`( ${COPY_WHAT_DIFFERS} )`, `|| ( ${COPY_ALL} )`, `&& rm -rf ${WORK}`]);
  const why = "# Only what differs from an earlier install is stored.";
  const last = `FROM ${earlier}\n\n${why}\nRUN --mount=type=bind,from=fresh,target=${FRESH} ${copy}\n`;
  return `${dockerfile.replace(/^FROM .*/m, "$& AS fresh")}\n${last}`;
}

const newestSchema = z.object({ key: z.string(), length: z.int() });

/**
 * Makes the next image of a line of installs. `make` is given the image to build on, or none where a line begins.
 * Only one job begins a line, so that the others have something to build on.
 */
export async function inLine<Result>(
  engine: Engine,
  line: string,
  image: KeptImage,
  task: Task,
  make: (earlier?: string) => Promise<Result>,
): Promise<Result> {
  const { config } = engine;
  const note = inBooks(config, `${engine.kind}-${line}.newest`);
  async function making(length: number, earlier?: string): Promise<{ made: Result }> {
    const made = await make(earlier);
    await writeFile(note, JSON.stringify({ key: image.key, length }));
    return { made };
  }
  /** Null where there is nothing to build on. */
  async function onNewest(): Promise<{ made: Result } | null> {
    const newest = newestSchema.safeParse(jsonIfAny(await readFile(note, "utf8").catch(() => ""))).data;
    if (!newest || newest.length >= MOST_IN_A_LINE || newest.key === image.key) return null;
    const { entry, ownTag } = keptImage(engine, newest.key);
    return whileUsing(config, entry, async () =>
      (await engine.inspect(ownTag)) ? making(newest.length + 1, ownTag) : null,
    );
  }
  const begin = async (): Promise<{ made: Result }> => (await onNewest()) ?? making(1);
  return ((await onNewest()) ?? (await whileMaking(config, line, task.signal, begin))).made;
}
