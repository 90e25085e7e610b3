import Link from "next/link";
import type { ReactNode } from "react";
import { Tag } from "@/components/ui/bits";
import { Status, StatusLink, stateWord } from "@/components/ui/status";
import { benchUrl, type Cell } from "@/server/grade/rules";

const VERDICTS = { correct: "Confirmed correct", incorrect: "Judged incorrect", pending: "Pending review" };

/** What each run did on an instance. An outcome opens its patch, log and trajectory. */
export function Cells({ cells, of }: { cells: readonly Cell[]; of: string }): ReactNode {
  return (
    <ul className="space-y-1">
      {[...cells.entries()].map(([run, { state, prediction_id, verdict, near_copy }]) => (
        <li key={run} className="flex flex-wrap items-center gap-x-2 gap-y-1">
          {prediction_id ? (
            <StatusLink
              state={state}
              href={`/predictions/${prediction_id}`}
              aria-label={`${stateWord(state)}: ${of}${cells.length > 1 ? `, run ${run + 1}` : ""}`}
              className="flex py-0.5"
            />
          ) : (
            <Status state={state} />
          )}
          {verdict && <Tag>{VERDICTS[verdict]}</Tag>}
          {near_copy && <Tag>Near copy</Tag>}
        </li>
      ))}
    </ul>
  );
}

interface InstanceNameProps {
  instance: { instance_id: string; title: string | null };
  board: string;
  children?: ReactNode;
}

/** Only a released instance has a title, and a page. */
export function InstanceName({ instance: { instance_id, title }, board, children }: InstanceNameProps): ReactNode {
  const href = title === null ? benchUrl({ name: board }, instance_id) : `/instances/${instance_id}?release=${board}`;
  return (
    <div className="min-w-0 wrap-anywhere">
      <Link prefetch={false} href={href} className="font-medium hover:underline">
        {title ?? instance_id}
      </Link>{" "}
      {children}
      {title !== null && <p className="font-mono text-xs text-muted">{instance_id}</p>}
    </div>
  );
}
