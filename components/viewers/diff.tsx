"use client";

import parseDiff from "parse-diff";
import { type ReactNode, useMemo } from "react";
import { isSourcePath } from "@/server/domain/changes";
import { isTestPath } from "@/server/domain/test-paths";
import { clip, plural } from "@/server/domain/text";
import { blobUrl } from "../api";
import { Tag } from "../ui/bits";
import { DownloadLink } from "../ui/button";
import { Loaded } from "../ui/loaded";
import { Code } from "./code";
import { highlight } from "./highlight";
import { Line, Lines, LONGEST_LINE, MOST_LINES, Omitted, Viewer } from "./lines";
import { quotedChanges } from "./quotations";
import { useBlob } from "./use-blob";

const SHADES = { add: "bg-good-soft", del: "bg-bad-soft", normal: "" };

const pathOf = (file: parseDiff.File): string => (file.deleted ? file.from : file.to) ?? "";

const syntaxOf = (path: string): string | undefined => path.split(".").at(-1)?.toLowerCase();

/** Source is what a reader came for, then tests, then docs. */
const placeOf = (file: parseDiff.File): number => (isSourcePath(pathOf(file)) ? 0 : isTestPath(pathOf(file)) ? 1 : 2);

function guttersOf(change: parseDiff.Change): (number | string)[] {
  if (change.content.startsWith("\\")) return ["", ""];
  if (change.type === "normal") return [change.ln1, change.ln2];
  return change.type === "add" ? ["", change.ln] : [change.ln, ""];
}

function Hunks({
  file,
  path,
  room,
  quoted,
}: {
  file: parseDiff.File;
  path: string;
  room: number;
  quoted: Set<parseDiff.Change>;
}): ReactNode {
  const rows = file.chunks.flatMap((chunk) => [chunk.content, ...chunk.changes]);
  return (
    <Lines aria-label={`Changes to ${path}`}>
      {[...rows.slice(0, room).entries()].map(([position, row]) =>
        typeof row === "string" ? (
          <Line
            key={position}
            gutters={["", ""]}
            className="text-muted not-first:mt-1.5 not-first:border-t not-first:pt-1.5"
          >
            {clip(row, LONGEST_LINE)}
          </Line>
        ) : (
          <Line key={position} gutters={guttersOf(row)} className={SHADES[row.type]}>
            <span className="inline-block w-4 text-muted select-none">{row.content[0]}</span>
            {quoted.has(row) ? (
              <mark>{clip(row.content.slice(1), LONGEST_LINE)}</mark>
            ) : (
              highlight(clip(row.content.slice(1), LONGEST_LINE), syntaxOf(path))
            )}
          </Line>
        ),
      )}
      {rows.length > room && (
        <Omitted>{plural(rows.length - room, "more line is", "more lines are")} in the download.</Omitted>
      )}
      {rows.length === 0 && <Omitted>No lines changed: the file is binary, empty, renamed or has a new mode.</Omitted>}
    </Lines>
  );
}

function FileDiff({
  file,
  room,
  quotations,
}: {
  file: parseDiff.File;
  room: number;
  quotations: readonly string[];
}): ReactNode {
  const quoted = quotedChanges(file, room > 0 ? quotations : []);
  const path = pathOf(file);
  // A whole new file reads better as code than as a wall of green.
  const asCode = file.new && file.additions > 0 && file.additions <= room && quoted.size === 0;
  const added = file.chunks.flatMap((chunk) => chunk.changes).filter((change) => change.content.startsWith("+"));
  return (
    <Viewer
      title={<span className="font-mono text-xs">{path}</span>}
      actions={
        <span className="flex items-center gap-2 pr-1.5 text-xs tabular-nums">
          {isTestPath(path) && <Tag>test</Tag>}
          {(file.new || file.deleted) && <Tag>{file.new ? "new file" : "deleted"}</Tag>}
          <span className="text-good">+{file.additions}</span>
          <span className="text-bad">−{file.deletions}</span>
        </span>
      }
    >
      {asCode ? (
        <Code label={path} text={added.map((change) => change.content.slice(1)).join("\n")} language={syntaxOf(path)} />
      ) : (
        <Hunks file={file} path={path} room={room} quoted={quoted} />
      )}
    </Viewer>
  );
}

function Diff({ patch, quotations }: { patch: string; quotations: readonly string[] }): ReactNode {
  const files = useMemo(() => parseDiff(patch).sort((a, b) => placeOf(a) - placeOf(b)), [patch]);
  if (patch === "") return <p className="rounded-lg border bg-panel p-4 text-sm text-muted">The patch is empty.</p>;
  if (files.length === 0) {
    return (
      <Viewer title="Not a diff, so shown as it came">
        <Code label="Patch" text={patch} />
      </Viewer>
    );
  }
  let room = MOST_LINES;
  return [...files.entries()].map(([position, file]) => {
    const view = <FileDiff key={position} file={file} room={Math.max(room, 0)} quotations={quotations} />;
    room -= file.chunks.reduce((sum, chunk) => sum + chunk.changes.length + 1, 0);
    return view;
  });
}

export function StoredDiff({ blob, quotations = [] }: { blob: string; quotations?: readonly string[] }): ReactNode {
  return <Loaded query={useBlob(blob)}>{(text) => <Diff patch={text} quotations={quotations} />}</Loaded>;
}

export function PatchViewer({
  blob,
  fileName,
  quotations = [],
  children,
}: {
  blob: string;
  fileName: string;
  quotations?: readonly string[];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="space-y-3">
      <div className="flex items-center justify-between gap-4">
        <div className="min-w-0 text-sm text-muted wrap-anywhere">{children}</div>
        <DownloadLink small href={blobUrl(blob, fileName)}>
          Download
        </DownloadLink>
      </div>
      <StoredDiff blob={blob} quotations={quotations} />
    </div>
  );
}
