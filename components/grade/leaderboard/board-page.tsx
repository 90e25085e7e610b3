import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Trophy } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useMemo } from "react";
import { api } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { ButtonLink } from "@/components/ui/button";
import { SplitPicker } from "@/components/ui/form";
import { LoadedPage } from "@/components/ui/notice";
import { Empty, PageHeader } from "@/components/ui/page";
import type { BoardSummary } from "@/server/grade";
import { type BoardChoice, FILTERS } from "@/server/grade/rules";
import { CHOICE, choiceOf } from "./choice";
import { ImportResults } from "./import-results";

/** The server has just rendered the answer, and the last one stays on show while a filter's next is on its way. */
export const BOARD_QUERY = { staleTime: 5000, placeholderData: keepPreviousData } as const;

export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));

const GROUPS = { release: "Graded here", reported: "Reported, not graded here" };

function BoardPicker({ boards, choice }: { boards: readonly BoardSummary[]; choice: BoardChoice }): ReactNode {
  const [, choose] = useQueryStates(CHOICE);
  const isReported = boards.some(({ name, kind }) => name === choice.name && kind === "reported");
  return (
    <>
      <select
        aria-label="Release"
        value={choice.name}
        onChange={(event) => choose({ ...NO_FILTERS, release: event.target.value, split: null })}
        className="control w-auto max-w-56 min-w-24 truncate"
      >
        {Object.entries(GROUPS).map(([kind, label]) => {
          const own = boards.filter((board) => board.kind === kind);
          return (
            own.length > 0 && (
              <optgroup key={kind} label={label}>
                {own.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </optgroup>
            )
          );
        })}
      </select>
      {!isReported && <SplitPicker split={choice.split} onChange={(split) => choose({ split })} />}
    </>
  );
}

function NoBoard({ title }: { title: string }): ReactNode {
  const isCurator = useMay("curator");
  const actions = (
    <>
      <ButtonLink href="/releases">Go to releases</ButtonLink>
      <ImportResults />
    </>
  );
  return (
    <>
      <PageHeader title={title} />
      <div className="rounded-lg border bg-panel">
        <Empty icon={Trophy} title="Nothing has been released yet" action={isCurator && actions}>
          Systems are ranked on a release.
          {isCurator && " Approve some instances and publish them, or import results that were graded elsewhere."}
        </Empty>
      </div>
    </>
  );
}

interface BoardPageProps {
  title: string;
  children(choice: BoardChoice, picker: ReactNode): ReactNode;
}

/** A page about the board and the slice that its address names. */
export function BoardPage({ title, children }: BoardPageProps): ReactNode {
  const boards = useQuery(api.boards.list.queryOptions());
  const [values] = useQueryStates(CHOICE);
  const choice = useMemo(() => choiceOf(values, boards.data ?? []), [values, boards.data]);
  return (
    <LoadedPage query={boards}>
      {(all) => (choice ? children(choice, <BoardPicker boards={all} choice={choice} />) : <NoBoard title={title} />)}
    </LoadedPage>
  );
}
