import { ChevronsDownUp, ChevronsUpDown, FolderTree, SearchIcon } from "lucide-react";
import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { flushSync } from "react-dom";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { IconButton } from "@/components/ui/button";
import { Segmented } from "@/components/ui/form";
import { Commands, focusLines, GROUP, useActive } from "@/components/viewers/keys";
import { FEW_LINES } from "@/components/viewers/lazy";
import { quotedLines } from "@/components/viewers/quotations";
import { nthOf, SearchBar, useSearch } from "@/components/viewers/search-bar";
import { type Place, useAnchors } from "@/components/viewers/use-anchors";
import { plural } from "@/server/engine/base";
import { textFinder } from "@/server/platform/rules";
import { Counts, FileDiff } from "./file-diff";
import { FileTree } from "./file-tree";
import { type DiffFile, type Layout, lineAt, placeOf } from "./parse";
import { useDiff } from "./use-diff";

const KEY = "diff-layout";

function subscribe(listener: () => void): () => void {
  window.addEventListener("storage", listener);
  return () => window.removeEventListener("storage", listener);
}

function setLayout(layout: Layout): void {
  localStorage.setItem(KEY, layout);
  // The browser tells only the other tabs.
  window.dispatchEvent(new StorageEvent("storage", { key: KEY }));
}

/** One choice for every diff, which this browser remembers. */
function useLayout(): Layout {
  const read = (): Layout => (localStorage.getItem(KEY) === "split" ? "split" : "unified");
  return useSyncExternalStore(subscribe, read, () => "unified");
}

function LayoutCommands({
  isSplit,
  foldLabel,
  fold,
}: {
  isSplit: boolean;
  foldLabel: string;
  fold(): void;
}): ReactNode {
  const label = "Switch between split and unified diffs";
  useShortcut({ keys: "v", label, group: GROUP }, () => setLayout(isSplit ? "unified" : "split"));
  useShortcut({ label: foldLabel, group: GROUP }, fold);
  return null;
}

interface FilesProps {
  files: readonly DiffFile[];
  blob: string | undefined;
  quotations: readonly string[];
}

export function Files({ files, blob, quotations }: FilesProps): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  const active = useActive("diff", root);
  const layout = useLayout();
  const [anchors, notes] = useAnchors(blob);
  const { rows, folded, cursor, actions } = useDiff(files, layout);
  const [hasTree, setHasTree] = useState(true);

  // Callers make their list afresh at each render.
  const quotationsJson = JSON.stringify(quotations);
  const quoted = useMemo(
    () => new Set(files.flatMap((file) => quotedLines(file, JSON.parse(quotationsJson)))),
    [files, quotationsJson],
  );

  const toLinked = useEffectEvent((place: Place) => {
    const file = files.find((candidate) => lineAt(candidate, place));
    const line = file && lineAt(file, place);
    if (line && line !== cursor?.line) actions.goTo(file, line, "jump");
  });
  useEffect(() => void (anchors.linked && toLinked(anchors.linked)), [anchors.linked]);

  const search = useSearch();
  const sought = useMemo(() => (search.text ? textFinder(search.text) : undefined), [search.text]);
  const matches = useMemo(() => {
    if (!sought) return [];
    const lines = files.flatMap((file) => file.lines.map((line) => ({ file, line })));
    return lines.filter(({ file, line }) => line.text.search(sought.pattern) >= 0 && placeOf(file, line));
  }, [files, sought]);
  const match = matches[nthOf(search, matches.length)];
  const toMatch = useEffectEvent(() => match && actions.goTo(match.file, match.line, "jump"));
  const wantedMatch = match && `${search.steps} ${search.text}`;
  useEffect(() => void (wantedMatch && toMatch()), [wantedMatch]);

  const toFile = useCallback(
    (file: DiffFile) => {
      flushSync(() => actions.setOpen([file], true));
      const view = root.current?.querySelectorAll("[data-file]")[files.indexOf(file)];
      view?.querySelector("section")?.focus({ preventScroll: true });
      view?.scrollIntoView();
    },
    [files, actions],
  );

  const sum = (count: (file: DiffFile) => number): number => files.reduce((total, file) => total + count(file), 0);
  const isShort = sum(({ lines }) => lines.length) <= FEW_LINES;
  const isAllFolded = folded.size === files.length;
  const foldLabel = isAllFolded ? "Unfold all files" : "Fold all files";
  const fold = (): void => actions.setOpen(files, isAllFolded);
  return (
    <div ref={root} data-diff className="sticks @container space-y-2">
      <div className="sticky top-(--top) z-20 flex h-10 items-center gap-1 rounded-lg border bg-panel pr-1 pl-3">
        <span className="pr-1 text-xs whitespace-nowrap text-muted">{plural(files.length, "file")}</span>
        <Counts added={sum(({ added }) => added)} removed={sum(({ removed }) => removed)} />
        <div className="flex min-w-0 flex-1 justify-end pl-2">
          {search.openings > 0 ? (
            <SearchBar
              label="Text to find in the patch"
              search={search}
              total={matches.length}
              onLeave={() => focusLines(root.current)}
              className="max-w-md flex-1"
            />
          ) : (
            <IconButton label="Search the patch" keys="W" icon={SearchIcon} onClick={search.open} />
          )}
        </div>
        {files.length > 1 && (
          <>
            <IconButton
              label="File tree"
              icon={FolderTree}
              aria-pressed={hasTree}
              onClick={() => setHasTree(!hasTree)}
            />
            <IconButton label={foldLabel} icon={isAllFolded ? ChevronsUpDown : ChevronsDownUp} onClick={fold} />
          </>
        )}
        <Segmented
          label="Layout"
          value={layout}
          options={{ unified: "Unified", split: "Split" }}
          onChange={setLayout}
        />
      </div>
      <div className="flex flex-col gap-2 @4xl:flex-row">
        {files.length > 1 && hasTree && <FileTree files={files} onChoose={toFile} />}
        <div className="min-w-0 flex-1 space-y-3">
          {[...files.entries()].map(([position, file]) => (
            <FileDiff
              key={position}
              file={file}
              anchors={anchors}
              quoted={quoted}
              sought={sought}
              isShort={isShort}
              actions={actions}
              rows={rows.get(file) ?? []}
              isOpen={!folded.has(file)}
              cursor={cursor?.file === file ? cursor : undefined}
              onSearch={search.open}
            />
          ))}
        </div>
      </div>
      {notes}
      {active.ofAll && (
        <Commands
          what="patch"
          root={root}
          search={search}
          anchors={anchors}
          place={cursor && placeOf(cursor.file, cursor.line)}
        />
      )}
      {active.ofKind && <LayoutCommands isSplit={layout === "split"} foldLabel={foldLabel} fold={fold} />}
    </div>
  );
}
