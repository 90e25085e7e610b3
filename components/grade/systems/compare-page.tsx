"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { GitCompareArrows } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { BOARD_QUERY, BoardPage, EmptySlice, SliceBar } from "@/components/grade/leaderboard/board-page";
import { PAIR_CHOICE, pairOf } from "@/components/grade/leaderboard/choice";
import { TextLink } from "@/components/ui/bits";
import { Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageHeader } from "@/components/ui/page";
import { useFirst } from "@/components/ui/table";
import { Diff } from "@/components/viewers/diff";
import { percent } from "@/server/engine/base";
import type { ComparisonView, LeaderboardView } from "@/server/grade";
import {
  type BoardChoice,
  boardUrl,
  describePaired,
  intervalOf,
  points,
  systemUrl,
  tally,
  UNCORRECTED,
} from "@/server/grade/rules";
import { Cells, InstanceName } from "./cells";
import { meansOf } from "./summary";

const FIRST_ROWS = 10;

type Props = { comparison: ComparisonView; choice: BoardChoice };

function Verdict({ comparison }: Pick<Props, "comparison">): ReactNode {
  const { a, b, only_a, only_b, both, neither, difference, interval, test } = comparison;
  const { headline, reasoning } = describePaired(a.name, b.name, comparison);
  const only = test === "mcnemar" ? "Only" : "More often";
  const counts = { [`${only} A`]: only_a, [`${only} B`]: only_b, Both: both, Neither: neither };
  return (
    <section aria-label="The paired test" className="rounded-lg border bg-panel">
      <div className="space-y-2 p-4 wrap-anywhere">
        <h2 className="text-lg font-semibold">{headline}</h2>
        <p className="max-w-3xl leading-relaxed">
          {reasoning} A's rate less B's is {points(difference)}
          {interval && ` (95% interval ${(interval.low * 100).toFixed(1)} to ${(interval.high * 100).toFixed(1)})`}.
        </p>
        <p className="max-w-3xl text-sm text-muted">{UNCORRECTED}</p>
      </div>
      <dl className="grid grid-cols-4 divide-x border-t tabular-nums">
        {Object.entries(counts).map(([label, count]) => (
          <div key={label} className="px-3 py-2.5 sm:px-4">
            <dt className="text-sm text-muted">{label}</dt>
            <dd className="text-xl font-semibold">{count}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function Sides({ comparison: { a, b, configuration_diff }, choice }: Props): ReactNode {
  const [ofA, ofB] = [a, b].map(
    (side): Record<string, string | null> => ({
      Resolved: `${percent(side.rate)}, ${tally(side)}`,
      "95% interval": intervalOf(side),
      Runs: a.runs + b.runs > 2 ? String(side.runs) : null,
      Agent: side.agent,
      Model: side.model,
      "Training cutoff": side.training_cutoff,
      ...meansOf(side),
    }),
  );
  const lacking = [a, b].filter((side) => !side.configuration).map(({ name }) => name);
  return (
    <Card title="How they differ">
      <table className="data-table table-fixed">
        <thead>
          <tr>
            <td className="w-24 !border-0 sm:w-40" />
            {Object.entries({ A: a, B: b }).map(([letter, { name }]) => (
              <th key={letter} scope="col" className="!text-sm !whitespace-normal wrap-anywhere">
                {letter}: <TextLink href={systemUrl(choice, name)}>{name}</TextLink>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.keys(ofA ?? {})
            .filter((label) => ofA?.[label] || ofB?.[label])
            .map((label) => (
              <tr key={label} className="wrap-anywhere">
                <th scope="row" className="border-t !whitespace-normal">
                  {label}
                </th>
                <td>{ofA?.[label] ?? "Not given"}</td>
                <td>{ofB?.[label] ?? "Not given"}</td>
              </tr>
            ))}
        </tbody>
      </table>
      <div className="space-y-2 border-t px-4 py-3 text-sm text-muted">
        {configuration_diff ? (
          <>
            <p>Their configurations, from A's to B's:</p>
            <div className="text-ink">
              <Diff patch={configuration_diff} />
            </div>
          </>
        ) : (
          <p>
            {lacking.length > 0
              ? `No configuration was given for ${lacking.join(" or ")}.`
              : "Their configurations are the same."}
          </p>
        )}
      </div>
    </Card>
  );
}

function Won({ comparison, side }: { comparison: ComparisonView; side: "a" | "b" }): ReactNode {
  const { kind, release, test } = comparison;
  const won = comparison[`won_by_${side}`];
  const [shown, showAll] = useFirst(won, "instance", FIRST_ROWS);
  const title =
    test === "mcnemar" ? `Only ${comparison[side].name} solved` : `${comparison[side].name} solved more often`;
  return (
    <Card title={title} actions={<span className="font-semibold tabular-nums">{won.length}</span>}>
      <ul className="divide-y text-sm">
        {shown.map((instance) => (
          <li key={instance.instance_id} className="space-y-1.5 px-4 py-2.5">
            <InstanceName instance={instance} board={release} />
            {(kind === "release" || test !== "mcnemar") && (
              <div className="grid grid-cols-2 gap-2">
                {(["a", "b"] as const).map((each) => (
                  <div key={each} className="flex gap-2">
                    <span className="pt-0.5 text-muted">{each.toUpperCase()}</span>
                    <Cells cells={instance[each]} of={`${comparison[each].name} on ${instance.instance_id}`} />
                  </div>
                ))}
              </div>
            )}
          </li>
        ))}
        {won.length === 0 && <li className="px-4 py-3 text-muted">Nothing.</li>}
      </ul>
      {showAll}
    </Card>
  );
}

function Comparison({ comparison, choice }: Props): ReactNode {
  return (
    <>
      <Verdict comparison={comparison} />
      <div className="grid items-start gap-5 md:grid-cols-2">
        <Won comparison={comparison} side="a" />
        <Won comparison={comparison} side="b" />
      </div>
      <Sides comparison={comparison} choice={choice} />
    </>
  );
}

function Pair({ board, choice }: { board: LeaderboardView; choice: BoardChoice }): ReactNode {
  const [asked, ask] = useQueryStates(PAIR_CHOICE);
  const pair = pairOf(asked, board.entries);
  const query = useQuery(
    api.boards.compare.queryOptions({ input: pair ? { ...choice, ...pair } : skipToken, ...BOARD_QUERY }),
  );
  if (!pair) {
    return (
      <Empty icon={GitCompareArrows} title="There are not two systems to compare">
        A system appears here once all its patches have been graded.
      </Empty>
    );
  }
  const options = Object.fromEntries(board.entries.map(({ name, rate }) => [name, `${name} (${percent(rate)})`]));
  return (
    <>
      <div className="grid gap-x-5 gap-y-2 md:grid-cols-2">
        {(["a", "b"] as const).map((side) => (
          <div key={side} className="flex min-w-0 items-center gap-2 font-semibold">
            {side.toUpperCase()}
            <Select
              label={`System ${side.toUpperCase()}`}
              value={pair[side]}
              options={{ ...options, [pair[side]]: options[pair[side]] ?? pair[side] }}
              onChange={(name) => ask({ ...pair, [side]: name })}
              className="font-medium"
            />
          </div>
        ))}
      </div>
      <Loaded query={query}>{(comparison) => <Comparison comparison={comparison} choice={choice} />}</Loaded>
    </>
  );
}

function Compare({ choice, picker }: { choice: BoardChoice; picker: ReactNode }): ReactNode {
  const query = useQuery(api.boards.get.queryOptions({ input: choice, ...BOARD_QUERY }));
  return (
    <>
      <PageHeader title="Compare two systems" back={{ href: boardUrl(choice), label: "Leaderboard" }} actions={picker}>
        On the same instances, where only those that they disagree on are evidence.
      </PageHeader>
      <Loaded query={query}>
        {(board) => (
          <>
            <SliceBar sliced={board} choice={choice} isStale={query.isPlaceholderData} />
            {board.total === 0 ? <EmptySlice choice={choice} /> : <Pair board={board} choice={choice} />}
          </>
        )}
      </Loaded>
    </>
  );
}

export function ComparePage(): ReactNode {
  return (
    <BoardPage title="Compare two systems">{(choice, picker) => <Compare choice={choice} picker={picker} />}</BoardPage>
  );
}
