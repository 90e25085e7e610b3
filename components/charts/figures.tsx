import { useMutation, useQuery } from "@tanstack/react-query";
import { ChartNoAxesColumn, Download } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useDeferredValue, useEffect, useMemo, useRef } from "react";
import { api } from "@/components/api";
import { BOARD_QUERY } from "@/components/grade/leaderboard/board-page";
import { FIGURE_CHOICE } from "@/components/grade/leaderboard/choice";
import { Button, DownloadLink } from "@/components/ui/button";
import { asOptions, Segmented, Select } from "@/components/ui/form";
import { LoadError, Skeleton } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import type { LeaderboardView } from "@/server/grade";
import { type BoardChoice, boardApiUrl, type Figure, type FigureKind, intervalsFigure } from "@/server/grade/rules";
import { Picture } from "./picture";
import { savePng } from "./save-png";
import { FigureTable } from "./tables";

const TABS: Record<FigureKind, string> = {
  intervals: "Intervals",
  cost: "Cost",
  time: "Dates",
  components: "Heat map",
  matrix: "Matrix",
};
const FEWEST_TO_HIGHLIGHT = 6;

type Props = { board: LeaderboardView; choice: BoardChoice };

/** The intervals are the board's own numbers. Any other is asked for, and again when the board's runs change. */
function useFigure({ board, choice }: Props, kind: FigureKind): { figure?: Figure; failure: ReactNode } {
  const isOwn = kind === "intervals";
  const { data, error, refetch } = useQuery(
    api.boards.figure.queryOptions({ input: { ...choice, figure: kind }, ...BOARD_QUERY, enabled: !isOwn }),
  );
  const runs = board.entries.reduce((sum, entry) => sum + entry.runs + (entry.submission_id ?? 0), 0);
  const seen = useRef(runs);
  useEffect(() => {
    if (seen.current !== runs && !isOwn) void refetch({ cancelRefetch: false });
    seen.current = runs;
  }, [runs, isOwn, refetch]);
  const own = useMemo(
    () => intervalsFigure({ ...board, name: board.release }, choice, board.total, board.entries),
    [board, choice],
  );
  return {
    figure: isOwn ? own : data?.kind === kind ? data : undefined,
    failure: !isOwn && error && <LoadError error={error} retry={refetch} />,
  };
}

function Downloads({
  choice,
  kind,
  highlight,
}: {
  choice: BoardChoice;
  kind: FigureKind;
  highlight?: string;
}): ReactNode {
  const url = (format: string): string => boardApiUrl(choice, `figures/${kind}/file`, { format, highlight });
  const png = useMutation({
    mutationFn: () => savePng(url("svg"), `${choice.name}-${kind}.png`),
    meta: { quiet: true },
  });
  return (
    <div className="flex">
      <DownloadLink tone="quiet" small href={url("csv")}>
        CSV
      </DownloadLink>
      <DownloadLink tone="quiet" small href={url("svg")}>
        SVG
      </DownloadLink>
      <Button tone="quiet" small icon={Download} busy={png.isPending} onClick={() => png.mutate()}>
        PNG
      </Button>
    </div>
  );
}

/** One picture at a time, each with its table and its files. */
export function Figures({ board, choice }: Props): ReactNode {
  const [view, setView] = useQueryStates(FIGURE_CHOICE);
  const { figure: latest, failure } = useFigure({ board, choice }, view.figure);
  // Thousands of shapes are drawn behind the controls, which answer at once.
  const figure = useDeferredValue(latest);
  const as = useDeferredValue(view.as);
  const highlight = useDeferredValue(view.highlight ?? undefined);
  const drawnFor = useDeferredValue(choice);
  const names = board.entries.flatMap(({ name, control }) => (control ? [] : name));

  return (
    <section aria-label="Pictures" className="min-w-0 overflow-hidden rounded-lg border bg-panel">
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2">
        <div className="mr-auto max-w-full overflow-x-auto max-sm:[&_button]:px-2">
          <Segmented
            label="Picture"
            value={view.figure}
            options={TABS}
            onChange={(kind) => setView({ figure: kind })}
          />
        </div>
        {names.length >= FEWEST_TO_HIGHLIGHT && (
          <Select
            label="Highlight"
            none="Highlight a system"
            value={view.highlight}
            options={asOptions(names)}
            onChange={(name) => setView({ highlight: name })}
            className="w-40"
          />
        )}
        <Segmented
          label="Show as"
          value={view.as}
          options={{ picture: "Picture", table: "Table" }}
          onChange={(chosen) => setView({ as: chosen })}
        />
      </div>
      {failure || (!figure && <Skeleton />)}
      {figure?.obstacle && (
        <Empty icon={ChartNoAxesColumn} title="Nothing to draw">
          {figure.obstacle}
        </Empty>
      )}
      {figure && !figure.obstacle && (
        <>
          <header className="flex flex-wrap items-start justify-between gap-x-4 px-4 pt-3">
            <div className="min-w-0 flex-1 basis-64">
              <h2 className="font-semibold">{figure.title}</h2>
              <p className="text-sm text-muted wrap-anywhere">{figure.scope}</p>
            </div>
            <Downloads choice={choice} kind={figure.kind} highlight={highlight} />
          </header>
          {as === "table" ? (
            <FigureTable figure={figure} choice={drawnFor} />
          ) : (
            <Picture figure={figure} choice={drawnFor} highlight={highlight} />
          )}
        </>
      )}
    </section>
  );
}
