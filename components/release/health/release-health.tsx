import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { HeartPulse, ShieldCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Tag, When } from "@/components/ui/bits";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { Status, StatusIcon, stateWord } from "@/components/ui/status";
import { useFirst } from "@/components/ui/table";
import { groupBy, plural } from "@/server/engine/base";
import { isActive } from "@/server/platform/rules";
import type { HealthView } from "@/server/release";
import { ErrataCard } from "./errata";

const USUAL_DAYS = [0, 1, 3, 7, 14, 30, 90];

const wordsFor = (days: number): string =>
  days === 0 ? "Never" : days === 1 ? "Every day" : `Every ${plural(days, "day")}`;

/** How often every release's instances are checked, which a curator can change. */
function Schedule(): ReactNode {
  const isCurator = useMay("curator");
  const { data: schedule } = useQuery(api.health.schedule.queryOptions());
  const change = useAction(api.health.changeSchedule);
  if (!schedule) return null;
  const { every_days, next_at } = schedule;
  const options = Object.fromEntries([...USUAL_DAYS, every_days].map((days) => [String(days), wordsFor(days)]));
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-t px-4 py-2.5 text-sm text-muted">
      <span>Scheduled, for all releases:{!isCurator && ` ${wordsFor(every_days).toLowerCase()}.`}</span>
      {isCurator && (
        <Select
          label="How often released instances are checked"
          className="w-auto text-ink"
          value={String(every_days)}
          options={options}
          onChange={(days) => change.mutate({ every_days: Number(days) })}
        />
      )}
      {next_at && (
        <span>
          The next is due on <When at={next_at} />.
        </span>
      )}
    </div>
  );
}

const WORST_FIRST = ["rotten", "suspect", "flaky", "unchecked", "healthy"] as const;
const FIRST_SHOWN = 10;

function Standings({ all }: { all: readonly HealthView[] }): ReactNode {
  const byState = groupBy(all, ({ state }) => state);
  const sorted = WORST_FIRST.flatMap((state) => byState.get(state) ?? []);
  const [shown, showAll] = useFirst(sorted, "instance", FIRST_SHOWN);
  return (
    <>
      <p className="flex flex-wrap gap-x-5 gap-y-1 border-b px-4 py-2.5 text-sm">
        {WORST_FIRST.map((state) => (
          <span key={state} className={clsx("items-center gap-1.5", byState.has(state) ? "inline-flex" : "hidden")}>
            <StatusIcon state={state} />
            {byState.get(state)?.length} {stateWord(state).toLowerCase()}
          </span>
        ))}
      </p>
      <List of={shown}>
        {({ instance_id, verification_id, state, pending, checked_at, has_erratum }) => (
          <li key={instance_id}>
            <Link
              href={`/instances/${instance_id}?verification=${verification_id}#health`}
              className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2 text-sm -outline-offset-2 hover:bg-sunken"
            >
              <span className="w-32">
                <Status state={state} />
              </span>
              <span className="min-w-0 flex-1 basis-48 font-mono text-xs wrap-anywhere">{instance_id}</span>
              {has_erratum && <Tag>Open erratum</Tag>}
              {pending && <Status state={pending} />}
              <span className="text-muted">{checked_at && <When at={checked_at} />}</span>
            </Link>
          </li>
        )}
      </List>
      {showAll}
    </>
  );
}

/** A release's last checks, the worst first, and its errata. */
export function ReleaseHealth({ release }: { release: string }): ReactNode {
  const isCurator = useMay("curator");
  const query = usePolled(api.health.list.queryOptions({ input: { release } }), (all) =>
    all.some(({ pending }) => isActive(pending ?? undefined)),
  );
  const actions = (
    <>
      <ButtonLink icon={ShieldCheck} href={`/guard?release=${release}`}>
        Guard a commit
      </ButtonLink>
      <ActionButton action={api.health.check} input={{ release }} icon={HeartPulse}>
        Check all now
      </ActionButton>
    </>
  );
  return (
    <>
      <Card
        id="health"
        title="Health"
        note="A check builds an instance from scratch, and grades the gold and the empty patch."
        actions={isCurator && actions}
      >
        <Loaded query={query}>{(all) => <Standings all={all} />}</Loaded>
        <Schedule />
      </Card>
      <ErrataCard release={release} />
    </>
  );
}
