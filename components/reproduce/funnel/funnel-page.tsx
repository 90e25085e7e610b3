"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Play, RotateCw, Square, X } from "lucide-react";
import { parseAsInteger, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { WorkerNotice } from "@/components/main/system/system-page";
import { JobAction, Pauses } from "@/components/platform/jobs/job-page";
import { OutsideLink, TextLink } from "@/components/ui/bits";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, Headlines, List, PageHeader } from "@/components/ui/page";
import { PASSED_OVER } from "@/server/collect/rules";
import { plural, visible } from "@/server/engine/base";
import { isActive } from "@/server/platform/rules";
import type { FunnelView } from "@/server/reproduce";
import { causeLabel, durationLabel, FUNNEL_GROUPS, FUNNEL_STEPS, type FunnelGroup } from "@/server/reproduce/rules";
import { A_PAGE, Commits } from "./commits";
import { Following } from "./following";

type Props = { funnel: FunnelView };

const VIEW = { show: parseAsStringLiteral(FUNNEL_GROUPS).withDefault("fixes"), page: parseAsInteger.withDefault(1) };

const groupUrl = ({ mine }: FunnelView, show: FunnelGroup): string => `/discover/${mine.id}?show=${show}`;

function Steps({ funnel }: Props): ReactNode {
  const { counts, misses, passed_over } = funnel;
  const sum = (groups: readonly { count: number }[]): number => groups.reduce((total, { count }) => total + count, 0);
  const notes = {
    commits: `${sum(passed_over).toLocaleString("en")} passed over`,
    fixes: "each one a candidate",
    with_tests: "which rules can verify alone",
    verified: `of ${(counts.verified + sum(misses)).toLocaleString("en")} that have run`,
  };
  const figures = (Object.keys(notes) as (keyof typeof notes)[]).map((step) => ({
    label: FUNNEL_STEPS[step],
    value: counts[step].toLocaleString("en"),
    note: notes[step],
    href: groupUrl(funnel, step),
    share: counts[step] / (counts.commits || 1),
  }));
  return <Headlines label="Funnel" figures={figures} />;
}

function Work({ funnel }: Props): ReactNode {
  const { mine, counts, seconds_left } = funnel;
  const { job } = mine;
  if (job && job.state !== "done") {
    const log = { href: `/jobs/${job.id}`, label: "See the log" };
    return isActive(job.state) ? (
      <Notice tone="accent" title="Reading its history" next={log}>
        {visible(job.step ?? job.error ?? "It is waiting its turn.")}
      </Notice>
    ) : (
      <Notice tone="warn" title="Its history could not be read" action={<JobAction job={job} />}>
        {visible(job.error ?? "")}
      </Notice>
    );
  }
  if (counts.under_way === 0) return null;
  const left =
    seconds_left === null
      ? "The time left is known once one has ended."
      : `About ${durationLabel(seconds_left * 1000)} left.`;
  return (
    <Notice
      tone="accent"
      title={`Verifying ${plural(counts.under_way, "fix", "fixes")}`}
      action={
        <ActionButton action={api.mining.stop} input={{ id: mine.id }} small icon={Square}>
          Stop
        </ActionButton>
      }
    >
      {left}{" "}
      <TextLink href={groupUrl(funnel, "under_way")} scroll={false}>
        See them
      </TextLink>
    </Notice>
  );
}

function Misses({ funnel }: Props): ReactNode {
  if (funnel.misses.length === 0) return null;
  return (
    <Card title="Misses">
      <List of={funnel.misses} className="text-sm">
        {({ miss, count, reason }) => (
          <li key={miss} className="flex items-start gap-4 px-4 py-2">
            <div className="min-w-0 flex-1">
              <TextLink href={groupUrl(funnel, miss)} scroll={false}>
                {causeLabel(miss)} ({count})
              </TextLink>
              <p className="line-clamp-1 text-xs text-muted wrap-anywhere">{visible(reason)}</p>
            </div>
            <ActionButton
              action={api.mining.reproduce}
              input={{ id: funnel.mine.id, miss }}
              small
              icon={RotateCw}
              aria-label={`Retry all: ${causeLabel(miss)}`}
            >
              {count > 1 ? "Retry all" : "Retry"}
            </ActionButton>
          </li>
        )}
      </List>
    </Card>
  );
}

function PassedOver({ funnel }: Props): ReactNode {
  if (funnel.passed_over.length === 0) return null;
  return (
    <Card title="Passed over">
      <List of={funnel.passed_over} className="text-sm">
        {({ why, count }) => (
          <li key={why} className="flex justify-between gap-4 px-4 py-1.5">
            <TextLink href={groupUrl(funnel, why)} scroll={false}>
              {PASSED_OVER[why]}
            </TextLink>
            <span className="text-muted tabular-nums">{count.toLocaleString("en")}</span>
          </li>
        )}
      </List>
    </Card>
  );
}

function Header({ funnel: { mine, counts } }: Props): ReactNode {
  const { id, name, place, site } = mine;
  const actions = (
    <>
      {counts.fixes > 0 && (
        <ButtonLink href={`/triage?show=all&repo=${encodeURIComponent(name)}`}>Triage them</ButtonLink>
      )}
      {counts.untried > 0 && (
        <ActionButton action={api.mining.reproduce} input={{ id }} tone="primary" icon={Play}>
          Verify {plural(counts.untried, "fix", "fixes")}
        </ActionButton>
      )}
    </>
  );
  return (
    <PageHeader title={name} back={{ href: "/discover", label: "Discover" }} actions={actions}>
      <p className="flex flex-wrap items-baseline gap-x-3 text-sm">
        {name !== place && <span className="font-mono text-xs">{visible(place)}</span>}
        {site && <OutsideLink href={site}>On GitHub</OutsideLink>}
      </p>
    </PageHeader>
  );
}

export function FunnelPage({ id }: { id: number }): ReactNode {
  const [{ show, page }, setView] = useQueryStates(VIEW);
  const offset = Math.max(page - 1, 0) * A_PAGE;
  const options = api.mining.funnel.queryOptions({ input: { id, show, offset, limit: A_PAGE } });
  const query = usePolled({ ...options, placeholderData: keepPreviousData }, ({ is_active }) => is_active);
  const reset = show !== "fixes" && (
    <ButtonLink small icon={X} href={`/discover/${id}`} scroll={false}>
      Show the fixes
    </ButtonLink>
  );
  return (
    <LoadedPage query={query}>
      {(funnel) => (
        <>
          <Header funnel={funnel} />
          <WorkerNotice />
          <Work funnel={funnel} />
          <Pauses pauses={funnel.paused} />
          <Steps funnel={funnel} />
          <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_19rem]">
            <div className="min-w-0 space-y-5">
              <Misses funnel={funnel} />
              <Commits
                show={show}
                funnel={funnel}
                offset={offset}
                actions={reset}
                onTurn={(to) => setView({ page: to / A_PAGE + 1 })}
              />
            </div>
            <div className="min-w-0 space-y-5">
              <Following mine={funnel.mine} />
              <PassedOver funnel={funnel} />
            </div>
          </div>
        </>
      )}
    </LoadedPage>
  );
}
