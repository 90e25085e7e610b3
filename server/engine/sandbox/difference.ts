import { appendFile, readFile } from "node:fs/promises";
import { z } from "zod";
import { allOf, continued, jsonIfAny } from "../base";
import type { EnvironmentSpec, Task } from "../ports";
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

const installSchema = z.object({ key: z.string(), fixedAt: z.string(), length: z.int() });

/**
 * Makes an image of a line of installs, which are alike but for their dependencies. `make` is given the image to build
 * on, if there is one. That is never a later commit's, whose manifests and packages could hold the fix.
 */
export async function inLine(
  engine: Engine,
  line: string,
  { key, fixedAt }: Pick<KeptImage, "key"> & Pick<EnvironmentSpec, "fixedAt">,
  task: Task,
  make: (earlier?: string) => Promise<string>,
): Promise<string> {
  const { config } = engine;
  const note = inBooks(config, `${engine.kind}-${line}.installs`);
  async function making(length: number, earlier?: string): Promise<string> {
    const log = await make(earlier);
    await appendFile(note, `${JSON.stringify({ key, fixedAt, length })}\n`);
    return log;
  }
  /** Null where there is nothing to build on. */
  async function onEarlier(): Promise<string | null> {
    const lines = (await readFile(note, "utf8").catch(() => "")).split("\n");
    const installs = lines.flatMap((each) => installSchema.safeParse(jsonIfAny(each)).data ?? []);
    // An image that was collected and made again counts as what it was made last.
    const nearest = [...new Map(installs.map((each) => [each.key, each])).values()]
      .filter((each) => each.fixedAt <= fixedAt && each.key !== key)
      .sort((a, b) => a.fixedAt.localeCompare(b.fixedAt))
      .at(-1);
    if (!nearest || nearest.length >= MOST_IN_A_LINE) return null;
    const { entry, ownTag } = keptImage(engine, nearest.key);
    return whileUsing(config, entry, async () =>
      (await engine.inspect(ownTag)) ? making(nearest.length + 1, ownTag) : null,
    );
  }
  // Only one job at a time begins a line, so that the others have something to build on.
  return (await onEarlier()) ?? whileMaking(config, line, task.signal, async () => (await onEarlier()) ?? making(1));
}
