import type { ReactNode } from "react";
import { seconds } from "@/components/ui/bits";
import { Modal } from "@/components/ui/modal";
import { StoredDiff } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import type { RunRecord } from "@/server/engine/task";

export interface ShownRun {
  title: string;
  patch_blob: string;
  run: RunRecord;
  /** The test to find in the log. */
  test?: string;
}

export type OpenRun = (shown: ShownRun) => void;

/** A log names a test without its file. */
export const ownName = (id: string): string => id.split(/ > |::/).at(-1) ?? id;

/** Text in which what stands between backticks is code. */
export function WithCode({ children }: { children: string }): ReactNode {
  return [...children.split("`").entries()].map(([place, piece]) =>
    place % 2 === 0 ? (
      piece
    ) : (
      <code key={place} className="rounded bg-sunken px-1 font-mono text-xs">
        {piece}
      </code>
    ),
  );
}

export function RunDialog({ shown, onClose }: { shown: ShownRun; onClose(): void }): ReactNode {
  const { title, patch_blob, run, test } = shown;
  return (
    <Modal title={title.replaceAll("`", "")} className="max-w-7xl" onClose={onClose}>
      <div className="grid gap-3 lg:grid-cols-2">
        <section aria-label="The patch" className="max-h-[70vh] min-w-0 overflow-y-auto [--top:0px]">
          <StoredDiff blob={patch_blob} />
        </section>
        <StoredLog
          blob={run.log_blob}
          title="Its run"
          fileName="run.log"
          detail={seconds(run.duration_ms)}
          mark={test && ownName(test)}
          className="max-h-[70vh]"
        />
      </div>
    </Modal>
  );
}
