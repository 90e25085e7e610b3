"use client";

import { useQuery } from "@tanstack/react-query";
import { Ban, GitCompareArrows, SearchX } from "lucide-react";
import Link from "next/link";
import { parseAsString, useQueryState, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, blobUrl, isRefusal } from "@/components/api";
import { BOARD_QUERY, BoardPage, ClearFilters, SliceBar } from "@/components/grade/leaderboard/board-page";
import { RemoveResults } from "@/components/grade/leaderboard/import-results";
import { OutcomeFilter } from "@/components/grade/submissions/results";
import { useMay } from "@/components/platform/accounts/me";
import { Tag, TextLink, When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { SearchBox } from "@/components/ui/form";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, Empty, List, PageHeader } from "@/components/ui/page";
import { Table, usePage } from "@/components/ui/table";
import { percent, plural } from "@/server/engine/base";
import type { SystemView } from "@/server/grade";
import {
  type BoardChoice,
  boardUrl,
  cellStateSchema,
  comparisonUrl,
  describeSlice,
  FACETS,
  intervalOf,
  isFiltered,
  systemUrl,
  tally,
} from "@/server/grade/rules";
import { Cells, InstanceName } from "./cells";
import { ManageEntry } from "./manage-entry";
import { SystemFacts, Tiles } from "./summary";

/** Its rate in each group of instances, weakest first. */
function Breakdown({ system, choice }: { system: SystemView; choice: BoardChoice }): ReactNode {
  const { breakdown, standing, systems } = system;
  if (breakdown.length === 0 || standing.control) return null;
  const others = systems > 1 ? [["Others", "text-right"] as const] : [];
  return (
    <Card title="Where it fails" note="Its rate in each slice, weakest first. A small slice says little.">
      <div className="-mb-px grid lg:grid-cols-2 lg:[&>*:nth-child(odd):last-child]:col-span-2">
        {breakdown.map(({ facet, groups }) => (
          <div key={facet} className="min-w-0 border-b lg:odd:not-last:border-r">
            <Table columns={[FACETS[facet].title, ["Resolved", "text-right"], ["Rate", "text-right"], ...others]}>
              <tbody>
                {groups
                  .toSorted((a, b) => a.rate - b.rate)
                  .map((group) => (
                    <tr key={group.value} className="relative hover:bg-sunken [&>td]:!py-1.5">
                      <td className="w-full wrap-anywhere">
                        <Link
                          prefetch={false}
                          href={systemUrl({ ...choice, [facet]: group.value }, standing.name)}
                          title={`95% interval: ${intervalOf(group)}`}
                          className="after:absolute after:inset-0 hover:underline"
                        >
                          {group.label}
                        </Link>
                      </td>
                      <td className="text-right whitespace-nowrap text-muted">{tally(group)}</td>
                      <td className="text-right font-medium">{percent(group.rate)}</td>
                      {group.others !== null && <td className="text-right text-muted">{percent(group.others)}</td>}
                    </tr>
                  ))}
              </tbody>
            </Table>
          </div>
        ))}
      </div>
    </Card>
  );
}

function Runs({ system: { runs, standing, total } }: { system: SystemView }): ReactNode {
  const { withdrawn_runs } = standing;
  return (
    <Card
      title={plural(runs.length, "run")}
      note={withdrawn_runs > 0 && `Its submitter withdrew ${plural(withdrawn_runs, "other run")}.`}
    >
      <List of={runs} className="text-sm">
        {({ id, train_id, source, created_at, carried_from, resolved }) => (
          <li key={id} className="flex justify-between gap-4 px-4 py-2.5">
            <div className="min-w-0 wrap-anywhere">
              {source ? (
                <a
                  download
                  href={blobUrl(source.blob, `results${/\.\w{1,8}$/.exec(source.file)?.[0] ?? ""}`)}
                  className="link"
                >
                  {source.file}
                </a>
              ) : train_id ? (
                <>
                  Submissions <TextLink href={`/submissions/${train_id}`}>{train_id}, for train</TextLink>, and{" "}
                  <TextLink href={`/submissions/${id}`}>{id}, for test</TextLink>
                </>
              ) : (
                <TextLink href={`/submissions/${id}`}>Submission {id}</TextLink>
              )}
              <p className="text-xs text-muted">
                {source && "Imported "}
                <When at={created_at} />
                {carried_from && `, carried over from ${carried_from.release}`}
              </p>
            </div>
            <span className="whitespace-nowrap tabular-nums">
              {resolved} of {total}
            </span>
          </li>
        )}
      </List>
    </Card>
  );
}

const PAGE = 50;
const FILTER = { outcome: parseAsString, q: parseAsString.withDefault("") };

/** Each instance with what each run did, under a count of each outcome that narrows the list to it. */
function Outcomes({ system }: { system: SystemView }): ReactNode {
  const { instances, standing, systems, release, kind } = system;
  const [{ outcome, q }, setFilter] = useQueryStates(FILTER);

  const states = instances.flatMap(({ cells }) => cells.map(({ state }) => state));
  const counts = cellStateSchema.options
    .map((state) => [state, states.filter((each) => each === state).length] as const)
    .filter(([, count]) => count > 0);
  const chosen = counts.find(([state]) => state === outcome)?.[0];
  const matching = instances.filter(
    ({ instance_id, title, cells }) =>
      (!chosen || cells.some(({ state }) => state === chosen)) &&
      `${instance_id} ${title ?? ""}`.toLowerCase().includes(q.trim().toLowerCase()),
  );
  const { shown, pager } = usePage(matching, PAGE);
  const others = systems - Number(!standing.control);
  const search = (
    <SearchBox label="Find an instance" value={q} onValue={(text) => setFilter({ q: text })} className="w-56" />
  );
  return (
    <Card title="Outcomes" note={kind === "release" && "Each opens its patch, log and trajectory."} actions={search}>
      <OutcomeFilter counts={counts} chosen={chosen} onChoose={(state) => setFilter({ outcome: state })} />
      <ul aria-label="Instances" className="divide-y text-sm">
        {shown.map((instance) => (
          <li key={instance.instance_id} className="grid gap-x-4 gap-y-1 px-4 py-2.5 sm:grid-cols-[1fr_20rem_9rem]">
            <InstanceName instance={instance} board={release}>
              {instance.predates_cutoff && <Tag>Before its cutoff</Tag>}
            </InstanceName>
            <Cells cells={instance.cells} of={instance.instance_id} />
            {others > 0 && (
              <span className="text-xs text-muted tabular-nums sm:text-right">
                {instance.solved_by_others} of {others} {others === 1 ? "other" : "others"} solved it
              </span>
            )}
          </li>
        ))}
        {shown.length === 0 && <li className="px-4 py-6 text-center text-muted">No instance matches.</li>}
      </ul>
      {pager}
    </Card>
  );
}

function System({ choice, picker, name }: { choice: BoardChoice; picker: ReactNode; name: string }): ReactNode {
  const query = useQuery(api.boards.system.queryOptions({ input: { ...choice, system: name }, ...BOARD_QUERY }));
  const isCurator = useMay("curator");
  const { data, error } = query;
  const isAbsent = isRefusal(error) && error.status === 404;
  const mayOwn = useMay("submitter");
  const entry = useQuery(api.entries.get.queryOptions({ input: { name }, enabled: isAbsent && mayOwn })).data;
  const isWithdrawn = entry?.uploads.every(({ withdrawn }) => withdrawn);
  const actions = (
    <>
      {picker}
      {data && data.systems > 1 && (
        <ButtonLink icon={GitCompareArrows} href={comparisonUrl(choice, name)}>
          Compare
        </ButtonLink>
      )}
      {(data?.may_manage || entry) && <ManageEntry name={entry?.name ?? data?.standing.name ?? name} />}
      {isCurator && data?.kind === "reported" && <RemoveResults name={data.release} system={data.standing.name} />}
    </>
  );
  return (
    <>
      <PageHeader title={name} back={{ href: boardUrl(choice), label: "Leaderboard" }} actions={actions}>
        On {describeSlice(choice.name, choice)}
      </PageHeader>
      {isAbsent && isWithdrawn ? (
        <Empty icon={Ban} title="Its runs are withdrawn">
          They are on no board. To restore one, use Publish or withdraw.
        </Empty>
      ) : isAbsent ? (
        <Empty icon={SearchX} title="Not on this board" action={isFiltered(choice) && <ClearFilters />}>
          {error.message}
        </Empty>
      ) : (
        <Loaded query={query}>
          {(system) => (
            <>
              <SliceBar sliced={system} choice={choice} isStale={query.isPlaceholderData} />
              {system.standing.private && (
                <Notice tone="accent">Private: only its submitter and the curators see it.</Notice>
              )}
              {system.standing.discrepancies.length > 0 && (
                <Notice tone="warn" title="Its file's totals and details disagree">
                  {system.standing.discrepancies.join(" ")} The rates are counted from the details.
                </Notice>
              )}
              <Tiles system={system} />
              <div className="grid items-start gap-5 md:grid-cols-2">
                <SystemFacts system={system} />
                <Runs system={system} />
              </div>
              <Breakdown system={system} choice={choice} />
              <Outcomes system={system} />
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

export function SystemPage(): ReactNode {
  const [name] = useQueryState("system");
  return (
    <BoardPage title="System">
      {(choice, picker) => <System choice={choice} picker={picker} name={name ?? ""} />}
    </BoardPage>
  );
}
