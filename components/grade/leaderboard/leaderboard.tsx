"use client";

import { useQuery } from "@tanstack/react-query";
import { BookOpen, CheckCheck, GitCompareArrows, Search, Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { api, POLL_MS } from "@/components/api";
import { Figures } from "@/components/charts/figures";
import { useMay } from "@/components/platform/accounts/me";
import { Tag, TextLink } from "@/components/ui/bits";
import { ButtonLink, DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageHeader } from "@/components/ui/page";
import { DataTable } from "@/components/ui/table";
import { percent } from "@/server/engine/base";
import type { LeaderboardView } from "@/server/grade";
import {
  type BoardChoice,
  benchUrl,
  boardApiUrl,
  boardUrl,
  comparisonUrl,
  dayAfter,
  describeDetectable,
  MEASURES,
  methodsUrl,
  PAPER_RESULTS,
  RANKS_EXPLAINED,
} from "@/server/grade/rules";
import { BOARD_QUERY, BoardPage, EmptySlice, SliceBar } from "./board-page";
import { Caveats } from "./caveats";
import { ImportResults, RemoveResults } from "./import-results";
import { RatesTable } from "./rates-table";

function PaperResults(): ReactNode {
  const { paper, authors, instances, systems } = PAPER_RESULTS;
  return (
    <Card
      title="Reported in the paper"
      note={`${paper} (${authors}) reports these on its own ${instances} instances. They were not run here, and can't be compared with the rates above.`}
      actions={<Tag>Not verified here</Tag>}
      className="mt-10 border-dashed border-strong-line !bg-transparent"
    >
      <DataTable rows={systems}>
        {(column) => [
          column("Agent", "w-full font-medium whitespace-nowrap", ({ name }) => name),
          column("Plausible", "text-right", ({ plausible }) => percent(plausible)),
          column("Correct", "text-right", ({ correct }) => percent(correct)),
          column("Cost", "text-right", ({ cost }) => `$${cost.toFixed(2)}`),
        ]}
      </DataTable>
      <p className="border-t px-4 py-2.5 text-xs text-muted">
        Plausible means that the tests pass. Correct means that people also judged the patch to do what the real fix
        does.
      </p>
    </Card>
  );
}

type Props = { board: LeaderboardView; choice: BoardChoice };

function Footnotes({ board: { entries, detectable, total, kind }, choice }: Props): ReactNode {
  const cutoffs = entries.flatMap(({ training_cutoff }) => training_cutoff ?? []);
  const means = entries.flatMap((entry) => MEASURES.flatMap((measure) => entry[measure] ?? []));
  const lastCutoff = cutoffs.sort().at(-1);
  return (
    <div className="space-y-1 border-t px-4 py-2.5 text-xs text-muted">
      <p>
        {RANKS_EXPLAINED} {describeDetectable(detectable, total)}
      </p>
      <p>
        {kind === "release" &&
          "Plausible patches pass the tests. Correct ones were also confirmed by a curator, and the rest may still be pending. The controls must resolve everything and nothing. "}
        {entries.some(({ correct }) => correct?.near_copies) &&
          "A near copy is much like the real fix, as a short one often must be, and still counts. "}
        {means.length > 0 && "Cost, tokens and time are means for an instance, as reported. "}
        {means.some(({ partial }) => partial) && "A star marks one that some predictions gave no figure for. "}
        {lastCutoff && (
          <TextLink href={boardUrl({ ...choice, since: dayAfter(lastCutoff) })}>
            Rank on the bugs that were fixed after every stated cutoff.
          </TextLink>
        )}
      </p>
    </div>
  );
}

function Ranking({ board, choice }: Props): ReactNode {
  const isCurator = useMay("curator");
  const systems = board.entries.filter((entry) => !entry.control);
  const actions = (
    <>
      {isCurator && systems.some(({ correct }) => correct?.pending) && (
        <ButtonLink small icon={CheckCheck} href={`/confirm?release=${board.release}`}>
          Confirm patches
        </ButtonLink>
      )}
      {systems.length > 1 && (
        <ButtonLink small icon={GitCompareArrows} href={comparisonUrl(choice)}>
          Compare two
        </ButtonLink>
      )}
    </>
  );
  return (
    <Card title="Resolve rates" actions={actions}>
      {systems.length === 0 && (
        <div className="not-last:border-b">
          <Empty
            icon={Trophy}
            title="No system is ranked yet"
            next={{ href: `/submit?release=${board.release}`, label: "Submit predictions" }}
          >
            Upload an agent's patches, and it appears here once they have all been graded.
          </Empty>
        </div>
      )}
      {board.entries.length > 0 && (
        <>
          <RatesTable entries={board.entries} choice={choice} isGraded={board.kind === "release"} />
          <Footnotes board={board} choice={choice} />
        </>
      )}
    </Card>
  );
}

function HardeningMoves({ board: { hardening, total }, choice }: Props): ReactNode {
  if (hardening.length === 0) return null;
  const points = (resolved: number): string =>
    `${resolved > 0 ? "+" : resolved < 0 ? "−" : ""}${((100 * Math.abs(resolved)) / total).toFixed(1)} points`;
  const onlyHardened = !choice.hardened && (
    <ButtonLink small href={boardUrl({ ...choice, hardened: "yes" })}>
      Rank on hardened tasks only
    </ButtonLink>
  );
  return (
    <Card
      title="When the tests were hardened"
      note="The same patches, graded before and after, on the tasks whose tests changed."
      actions={onlyHardened}
    >
      <DataTable rows={hardening}>
        {(column) => [
          column("System", "w-full font-medium wrap-anywhere", ({ name }) => name),
          column("Before", "text-right whitespace-nowrap", ({ before, instances }) => (
            <TextLink href={`/submissions/${before.id}`}>{`${before.resolved} of ${instances}`}</TextLink>
          )),
          column("After", "text-right whitespace-nowrap", ({ after, instances }) => (
            <TextLink href={`/submissions/${after.id}`}>{`${after.resolved} of ${instances}`}</TextLink>
          )),
          column("Its rate moved", "text-right whitespace-nowrap", ({ before, after }) =>
            points(after.resolved - before.resolved),
          ),
        ]}
      </DataTable>
    </Card>
  );
}

function Elsewhere({ board: { release, kind }, choice }: Props): ReactNode {
  const isCurator = useMay("curator");
  return (
    <nav aria-label="More" className="flex flex-wrap gap-2">
      <ButtonLink icon={Search} href={benchUrl(choice)}>
        Browse the instances
      </ButtonLink>
      <ButtonLink icon={BookOpen} href={methodsUrl(release)}>
        Methods and citation
      </ButtonLink>
      {kind === "release" && <ButtonLink href={`/releases/${release}`}>Download the release</ButtonLink>}
      {isCurator && (
        <>
          <DownloadLink href={boardApiUrl({ name: release }, "site")}>Static site</DownloadLink>
          <ImportResults board={kind === "reported" ? release : ""} />
          {kind === "reported" && <RemoveResults name={release} />}
        </>
      )}
    </nav>
  );
}

function ChosenBoard({ choice, picker }: { choice: BoardChoice; picker: ReactNode }): ReactNode {
  const query = useQuery(
    api.boards.get.queryOptions({
      input: choice,
      ...BOARD_QUERY,
      refetchInterval: ({ state: { data } }) =>
        data?.unranked.some((run) => run.state === "grading") ? 2 * POLL_MS.busy : 6 * POLL_MS.idle,
    }),
  );
  return (
    <>
      <PageHeader title="Leaderboard" actions={picker}>
        Which agent is better at harness bugs, as far as the evidence goes.{" "}
        <TextLink href={methodsUrl(choice.name)}>Methods</TextLink>
      </PageHeader>
      <Loaded query={query}>
        {(board) => (
          <>
            <SliceBar sliced={board} choice={choice} isStale={query.isPlaceholderData} />
            <Caveats board={board} choice={choice} />
            {board.total === 0 ? <EmptySlice choice={choice} /> : <Ranking board={board} choice={choice} />}
            <HardeningMoves board={board} choice={choice} />
            {board.entries.some((entry) => !entry.control) && <Figures board={board} choice={choice} />}
            <Elsewhere board={board} choice={choice} />
            {board.kind === "release" && <PaperResults />}
          </>
        )}
      </Loaded>
    </>
  );
}

export function Leaderboard(): ReactNode {
  return (
    <BoardPage title="Leaderboard">{(choice, picker) => <ChosenBoard choice={choice} picker={picker} />}</BoardPage>
  );
}
