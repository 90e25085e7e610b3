import { filesOf, pathsOf, quote, textOf } from "../../../engine/patch";
import type { ChangedFile } from "../../github/schemas";

interface PullDiff {
  patch: string;
  /** Both names of a renamed file. */
  paths: string[];
  /** Files whose change is not in the patch. */
  missing: string[];
}

function gather(files: { paths: string[]; text: string | null }[]): PullDiff {
  return {
    patch: files.map(({ text }) => text ?? "").join(""),
    paths: [...new Set(files.flatMap(({ paths }) => paths))],
    missing: files.flatMap(({ paths, text }) => (text === null ? paths.slice(-1) : [])),
  };
}

/** Leaves out binary files, for which GitHub sends no content, and text that is not UTF-8. Either would not apply. */
export function readDiff(diff: Buffer): PullDiff {
  return gather(
    filesOf(diff.toString()).map((file) => {
      const text = textOf(file);
      // Text whose bytes are not in the diff was changed by decoding.
      const isLost = file.binary === "named" || (text.includes("\ufffd") && !diff.includes(text));
      return { paths: pathsOf(file), text: isLost ? null : text };
    }),
  );
}

function rebuildFile({ filename, previous_filename, status, changes, patch }: ChangedFile): string | null {
  if (!patch && !(status === "renamed" && changes === 0)) return null;
  const before = previous_filename ?? filename;
  const from = quote(`a/${before}`);
  const to = quote(`b/${filename}`);
  const lines = [`diff --git ${from} ${to}`];
  if (status === "added") lines.push("new file mode 100644");
  if (status === "removed") lines.push("deleted file mode 100644");
  const move = status === "copied" ? "copy" : "rename";
  if (before !== filename) lines.push(`${move} from ${quote(before)}`, `${move} to ${quote(filename)}`);
  if (patch)
    lines.push(
      `--- ${status === "added" ? "/dev/null" : from}`,
      `+++ ${status === "removed" ? "/dev/null" : to}`,
      patch,
    );
  return `${lines.join("\n")}\n`;
}

/** The list has no hunks for binary, empty or very large files, and no file modes. */
export function rebuildDiff(files: readonly ChangedFile[]): PullDiff {
  return gather(
    files.map((file) => ({
      paths: [...(file.status === "renamed" && file.previous_filename ? [file.previous_filename] : []), file.filename],
      text: rebuildFile(file),
    })),
  );
}
