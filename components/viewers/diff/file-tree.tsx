import { ChevronRight, FileDiff, FileMinus, FilePlus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { visiblePath } from "@/server/engine/base";
import { Counts } from "./file-diff";
import { type DiffFile, type TreeNode, treeOf } from "./parse";

const ENTRY = "flex h-6 w-full items-center gap-1.5 rounded px-1.5 text-left -outline-offset-2 hover:bg-sunken";

function Entry({ name, file, onChoose }: { name: string; file: DiffFile; onChoose(file: DiffFile): void }): ReactNode {
  const Icon = file.status === "new file" ? FilePlus : file.status === "deleted" ? FileMinus : FileDiff;
  return (
    <button type="button" title={visiblePath(file.path)} className={ENTRY} onClick={() => onChoose(file)}>
      <Icon className="size-3.5 shrink-0 text-muted" />
      <span className="min-w-0 flex-1 truncate">{visiblePath(name)}</span>
      <Counts {...file} />
    </button>
  );
}

function Branch({ nodes, onChoose }: { nodes: TreeNode<DiffFile>[]; onChoose(file: DiffFile): void }): ReactNode {
  return (
    <ul className="in-[details]:ml-3">
      {[...nodes.entries()].map(([position, { name, file, children }]) => (
        <li key={position}>
          {file ? (
            <Entry name={name} file={file} onChoose={onChoose} />
          ) : (
            <details open>
              <summary title={visiblePath(name)} className={`${ENTRY} text-muted`}>
                <ChevronRight className="size-3.5 shrink-0 [[open]>summary>&]:rotate-90" />
                <span className="truncate">{visiblePath(name)}/</span>
              </summary>
              <Branch nodes={children} onChoose={onChoose} />
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}

/** Beside the files where there is room, and otherwise above them. */
export const FileTree = memo(function FileTree({
  files,
  onChoose,
}: {
  files: readonly DiffFile[];
  onChoose(file: DiffFile): void;
}): ReactNode {
  return (
    <nav
      aria-label="Files of the patch"
      className="max-h-52 shrink-0 overflow-y-auto rounded-lg border bg-panel p-1 text-xs @4xl:sticky @4xl:top-[calc(var(--top)+3rem)] @4xl:max-h-[65vh] @4xl:w-56 @4xl:self-start"
    >
      <Branch nodes={treeOf(files)} onChoose={onChoose} />
    </nav>
  );
});
