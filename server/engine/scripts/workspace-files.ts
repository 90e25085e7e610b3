import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { Parser } from "tar";
import { IO_FOLDER } from "../runners/runner";

const LARGEST_FILE = 8 * 1024 * 1024;

/** Visits some files of a workspace's archive, one at a time. Files over 8 MB are left out. */
export async function eachWorkspaceFile(
  archive: Blob,
  wants: (path: string) => boolean,
  visit: (path: string, text: string) => void,
): Promise<void> {
  const pathOf = (name: string): string => name.replace(/^\.\//, "");
  const parser = new Parser({
    filter: (name, { size }) => size <= LARGEST_FILE && wants(pathOf(name)),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
      entry.on("end", () => entry.type === "File" && visit(pathOf(entry.path), Buffer.concat(chunks).toString()));
    },
  });
  // Unpacked here, as tar would do it on the thread that answers requests.
  await pipeline(Readable.from(archive.stream()), createGunzip({ chunkSize: 1024 * 1024 }), async (chunks) => {
    for await (const chunk of chunks) parser.write(chunk);
  });
  parser.end();
}

/** The text of each, by path. */
export async function readWorkspaceFiles(
  archive: Blob,
  wants: (path: string) => boolean,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  await eachWorkspaceFile(archive, wants, (path, text) => files.set(path, text));
  return files;
}

const [COMPLAINTS, IN_THE_WAY, BUILT] = ["complaints", "in-the-way", "built"].map((name) => `${IO_FOLDER}/${name}`);

/** The names of files that list paths, one a line. */
interface Lists {
  /** What of the patch is left out. The files that the build made are added to it. */
  aside: string;
  /** More that is left out. */
  named?: string;
  /** The gold patch's own, which a patch may write even where the build has. */
  ofFix?: string;
}

/**
 * A command that runs `git apply` with these arguments. No fuzz, no three-way merge and no reversal: a patch means
 * what it says or doesn't apply. But `git add -A` also takes in what a build wrote, so where that is in the way, a
 * file of the commit is put back before a second try, and one that the build made stays as it is.
 */
export function applyOverBuild(args: string, { aside, named = "/dev/null", ofFix = "/dev/null" }: Lists): string {
  // The last rule is for a name that is not UTF-8, whose bytes were lost on the way.
  const exclusions = `$(cat ${named} ${aside} | sed 's/[*?[\\\\]/\\\\&/g; s/^/--exclude=/; s/\uFFFD/*/g')`;
  return String.raw`(
set -f; IFS='
'
apply() { LC_ALL=C git apply --whitespace=nowarn ${exclusions} ${args}; }
apply 2>${COMPLAINTS}
status=$?
[ $status = 1 ] || { cat ${COMPLAINTS} >&2; exit $status; }
export LC_ALL=C
sed -n 's/^error: \(.*\): [^:]*$/\1/p' ${COMPLAINTS} >${IN_THE_WAY}
tr '\n' '\0' <${IN_THE_WAY} | git checkout-index -q -f -z --stdin 2>/dev/null
git ls-files --others -z | tr '\n\000' '\001\n' | grep -a -x -F -f ${IN_THE_WAY} >${BUILT}
grep -a -v -x -F -f ${ofFix} ${BUILT} >>${aside}
grep -a -x -F -f ${ofFix} ${BUILT} | tr '\n' '\0' | xargs -0 rm -f --
apply
)`;
}
