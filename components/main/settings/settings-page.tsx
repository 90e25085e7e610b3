"use client";

import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { useStatus } from "@/components/main/system/system-page";
import { Pauses } from "@/components/platform/jobs/job-page";
import { CallTable } from "@/components/platform/models/call";
import { Disclosure, Facts, Progress, Tag, TextLink } from "@/components/ui/bits";
import { Loaded } from "@/components/ui/notice";
import { Card, Nothing, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable, OlderPager } from "@/components/ui/table";
import { dollars, plural } from "@/server/engine/base";
import type { Cap } from "@/server/engine/task";
import type { SettingsView } from "@/server/main";
import { BenchSettings } from "./bench";
import { GitHub, Models } from "./connections";
import { Webhook } from "./webhook";

const CALLS_A_PAGE = 50;

const tokens = (count: number): string => `${count.toLocaleString("en")} tokens`;
const capText = ({ tokens: most, usd }: Cap): string => `${dollars(usd)} or ${tokens(most)}`;

function Spending({ settings: { today, caps, repair } }: { settings: SettingsView }): ReactNode {
  const { counted, cost_usd, calls_of_unknown_cost: unknown } = today;
  const shares = [counted.tokens / caps.day.tokens, counted.usd / caps.day.usd];
  // A cap of nothing is spent from the start.
  const share = Math.min(Math.max(...shares.map((each) => (Number.isNaN(each) ? 1 : each))), 1);
  const known =
    cost_usd !== null && `${dollars(cost_usd)}${unknown > 0 ? `, and ${plural(unknown, "call")} of unknown cost` : ""}`;
  return (
    <Card title="Spending today" note="Work pauses at a cap. A day ends at 00:00 UTC." body="space-y-3 p-4">
      <Progress value={share} label="Share of today's cap" />
      <Facts
        facts={{
          Used: (
            <TextLink href="#calls">
              {tokens(counted.tokens)} in {plural(today.calls, "call")}
            </TextLink>
          ),
          Cost: known || (unknown > 0 ? "Unknown" : "Nothing yet"),
          "Cap for a day": capText(caps.day),
          "Cap for a job": capText(caps.job),
          "Budget for a bug": `${capText(repair)}, in ${plural(repair.rounds, "round")} and ${plural(repair.minutes, "minute")}`,
        }}
      />
    </Card>
  );
}

function Variables({ settings: { variables, judge } }: { settings: SettingsView }): ReactNode {
  const set = variables.filter(({ is_set }) => is_set);
  const summary = (
    <>
      <span className="font-semibold">Variables in force</span>
      <span className="ml-2 text-sm text-muted">
        {set.length} of {variables.length} are set. They are read when Bugsmith starts.
      </span>
    </>
  );
  return (
    <Disclosure
      summary={summary}
      summaryClass="cursor-pointer px-4 py-3"
      className="overflow-hidden rounded-lg border bg-panel"
    >
      <DataTable rows={[...set, ...variables.filter(({ is_set }) => !is_set)]} rowClass="*:!py-1.5">
        {(column) => [
          column("Name", "font-mono text-xs", ({ name }) => name),
          column("Value", "w-full wrap-anywhere", ({ value, is_set }) => (
            <>
              {value === null ? (
                <span className="text-muted">Not set</span>
              ) : (
                <span className="mr-2 font-mono text-xs">{value}</span>
              )}
              {value !== null && !is_set && <Tag>default</Tag>}
            </>
          )),
        ]}
      </DataTable>
      <p className="border-t px-4 py-3 text-sm text-muted">The prompts are {judge.prompts.join(", ")}.</p>
    </Disclosure>
  );
}

function Calls(): ReactNode {
  const [before, setBefore] = useQueryState("before", parseAsInteger);
  const query = usePolled(api.model.calls.queryOptions({ input: { before: before ?? undefined } }));
  const oldest = query.data?.[CALLS_A_PAGE - 1]?.id;
  return (
    <Card
      id="calls"
      title="Model calls"
      note="Each keeps its whole prompt and reply, whatever came of it."
      actions={<OlderPager before={before} older={oldest ?? null} onTurn={setBefore} />}
    >
      <Loaded query={query} empty={<Nothing>None yet.</Nothing>}>
        {(calls) => <CallTable calls={calls} />}
      </Loaded>
    </Card>
  );
}

export function SettingsPage(): ReactNode {
  const query = usePolled(api.system.settings.queryOptions());
  return (
    <PageFrame>
      <PageHeader title="Settings">
        A change here holds at once. Keys reach no database, backup, log or page.
      </PageHeader>
      <Pauses pauses={useStatus().data?.paused} linked={false} />
      <Loaded query={query}>
        {(settings) => (
          <>
            <Models models={settings.models} />
            <div className="grid items-start gap-5 lg:grid-cols-2">
              <Spending settings={settings} />
              <GitHub github={settings.github} />
            </div>
          </>
        )}
      </Loaded>
      <BenchSettings />
      <Webhook />
      <Calls />
      {query.data && <Variables settings={query.data} />}
    </PageFrame>
  );
}
