import { join } from "node:path";
import { pipeline, Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { createGunzip } from "node:zlib";
import { Parser } from "tar";
import { LIMITS, messageOf } from "../base";
import { withDeadline } from "../base/time";
import { grammarOf, NOTHING_TOUCHED, type Touched, type TouchedFile } from "../checks/localisation/score";
import { type FileBody, filesIn } from "../patch";
import type { Localiser, Task } from "../ports";
import type { CodeOutline } from "../probe/changes";
import type { Survey } from "../probe/survey";
import { type ParseRequest, ParserThread } from "./parser-thread";

const CHUNK_BYTES = 256 * 1024;

/** The text of each of these files that a workspace's archive holds, or null for one that would pass a limit. */
async function archivedFiles(
  archive: Blob,
  paths: ReadonlySet<string>,
  most: { each: number; inAll: number },
): Promise<Map<string, string | null>> {
  let room = most.inAll;
  const texts = new Map<string, string | null>();
  if (paths.size === 0) return texts;
  const inWorkspace = (path: string): string => path.replace(/^\.\//, "");
  const parser = new Parser({
    filter: (path) => paths.has(inWorkspace(path)),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      const fits = entry.size <= Math.min(most.each, room);
      if (fits) room -= entry.size;
      entry.on("end", () => texts.set(inWorkspace(entry.path), fits ? Buffer.concat(chunks).toString("utf8") : null));
      entry.on("data", (chunk) => fits && chunks.push(chunk));
    },
  });
  const packed = Readable.fromWeb(archive.stream() as ReadableStream);
  // Any error reaches the loop, and leaving the loop early is not one.
  for await (const chunk of pipeline(packed, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
    parser.write(chunk);
    if (texts.size === paths.size) break;
  }
  return texts;
}

const unparsed = (why: Touched["unparsed"]): Touched => ({ ...NOTHING_TOUCHED, unparsed: why });
/** Each file's diffs by its name before the patch, or null for a new file. */
function changesByPath(patch: string): Map<string, FileBody[] | null> {
  const changes = new Map<string, FileBody[] | null>();
  for (const { path, oldPath, status, body } of filesIn(patch)) {
    const name = status === "renamed" ? oldPath : path;
    if (name === "") continue;
    if (changes.has(name)) changes.get(name)?.push({ body });
    else changes.set(name, status === "added" || status === "copied" ? null : [{ body }]);
  }
  return changes;
}

function orGiveUp<Answer>(
  parsing: Promise<Answer>,
  path: string,
  signal: AbortSignal,
  task: Task,
): Promise<Answer | null> {
  return parsing.catch((error: unknown) => {
    task.signal.throwIfAborted();
    task.log(`\nGave up parsing ${path}: ${signal.aborted ? "it took too long" : messageOf(error)}\n`);
    return null;
  });
}

export function createLocaliser(packageRoot: string): Localiser {
  const thread = new ParserThread(join(packageRoot, "dist", "parser", "main.js"));
  async function parseOne<Answer extends CodeOutline | Survey>(
    path: string,
    request: Omit<ParseRequest, "grammar">,
    task: Task,
  ): Promise<Answer | null> {
    const grammar = grammarOf(path);
    if (!grammar || request.text.length > LIMITS.parsedFileBytes) return null;
    return thread.inTurn(() => {
      const signal = withDeadline(task.signal, LIMITS.parserSeconds);
      return orGiveUp(thread.parse<Answer>({ grammar, ...request }, signal), path, signal, task);
    });
  }

  return {
    read: (archive, paths) => archivedFiles(archive, paths, { each: LIMITS.fittedBytes, inAll: LIMITS.fittedBytes }),

    outline: (path, text, task) => parseOne<CodeOutline>(path, { text }, task),

    survey: (path, text, rows, task) => parseOne<Survey>(path, { text, rows }, task),

    async touchedBy(archive, patches, task) {
      const byPatch = patches.map(changesByPath);
      const paths = new Set<string>();
      for (const changes of byPatch) {
        for (const [path, diffs] of changes)
          if (diffs && grammarOf(path) && paths.size < LIMITS.localisedFiles) paths.add(path);
      }
      const texts = await archivedFiles(archive, paths, { each: LIMITS.parsedFileBytes, inAll: Infinity });

      async function touched(path: string, diffs: FileBody[] | null, signal: AbortSignal): Promise<Touched> {
        const grammar = grammarOf(path);
        const text = texts.get(path);
        if (!diffs) return NOTHING_TOUCHED;
        if (!grammar) return unparsed("other_language");
        const size = diffs.reduce((sum, { body }) => sum + body.length, 0);
        if (text === null || !paths.has(path) || size > LIMITS.parsedChangeBytes) return unparsed("too_large");
        if (text === undefined) return unparsed("does_not_fit");
        return (
          (await orGiveUp(thread.parse<Touched>({ grammar, text, diffs }, signal), path, signal, task)) ??
          unparsed("gave_up")
        );
      }

      return thread.inTurn(async () => {
        const signal = withDeadline(task.signal, LIMITS.parserSeconds);
        const all: TouchedFile[][] = [];
        for (const files of byPatch) {
          const results: TouchedFile[] = [];
          for (const [path, diffs] of files) {
            // Spread, each of a hundred thousand would take several times the memory.
            const { functions, added_functions, outside_functions, unparsed } = await touched(path, diffs, signal);
            results.push({ path, is_new: !diffs, functions, added_functions, outside_functions, unparsed });
          }
          all.push(results);
        }
        return all;
      });
    },
  };
}
