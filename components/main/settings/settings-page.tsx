"use client";

import { PlugZap } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { useStatus } from "@/components/main/system/system-page";
import { useMay } from "@/components/platform/accounts/me";
import { Pauses } from "@/components/platform/jobs/job-page";
import { CallTable } from "@/components/platform/models/call";
import { Facts, Progress, Tag, TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, Nothing, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable, OlderPager } from "@/components/ui/table";
import { dollars, plural } from "@/server/engine/base";
import type { Cap } from "@/server/engine/task";
import type { SettingsView } from "@/server/main";
import { Webhook } from "./webhook";

const CALLS_A_PAGE = 50;

const EXAMPLE = `export BUGSMITH_LLM_BASE_URL=http://127.0.0.1:8080/v1
export BUGSMITH_LLM_MODEL=the-model-name
export BUGSMITH_LLM_API_KEY=…   # if it needs one`;

const tokens = (count: number): string => `${count.toLocaleString("en")} tokens`;
const capText = ({ tokens: most, usd }: Cap): string =>
  usd === null ? tokens(most) : `${dollars(usd)} or ${tokens(most)}`;

interface ConnectionProps {
  title: string;
  test: typeof api.system.testModel;
  isSet?: boolean;
  children: ReactNode;
}

function Connection({ title, test, isSet = true, children }: ConnectionProps): ReactNode {
  const { data: result, isPending, mutate } = useAction(test);
  const action = useMay("admin") && isSet && (
    <Button small icon={PlugZap} busy={isPending} onClick={() => mutate(undefined)}>
      Test the connection
    </Button>
  );
  const call = result?.call_id ? { href: `/calls/${result.call_id}`, label: "See the call" } : undefined;
  return (
    <Card title={title} actions={action} body="space-y-3 p-4 text-sm">
      {result && (
        <Notice tone={result.ok ? "good" : "bad"} next={call}>
          {result.detail}
        </Notice>
      )}
      {children}
    </Card>
  );
}

function Model({ settings: { model, judge } }: { settings: SettingsView }): ReactNode {
  return (
    <Connection title="Model" test={api.system.testModel} isSet={Boolean(model)}>
      {model ? (
        <Facts
          facts={{
            Model: model.name,
            Endpoint: <span className="font-mono text-xs">{model.endpoint}</span>,
            Key: model.has_key ? "Set" : "Not set",
            Prices: model.prices
              ? `${dollars(model.prices.input)} in and ${dollars(model.prices.output)} out, for a million tokens`
              : "Not set, so costs are unknown",
            Votes: `${judge.votes} for each issue`,
            Prompts: judge.prompts.join(", "),
          }}
        />
      ) : (
        <>
          <p>
            <span className="font-medium">No model is configured, so the judges wait.</span> Name any OpenAI-compatible
            endpoint, and start Bugsmith again.
          </p>
          <pre className="rounded-md border bg-sunken p-3 text-xs leading-5 whitespace-pre-wrap">{EXAMPLE}</pre>
        </>
      )}
    </Connection>
  );
}

function Spending({ settings: { today, caps, repair } }: { settings: SettingsView }): ReactNode {
  const { counted, cost_usd, calls_of_unknown_cost: unknown } = today;
  const shares = [counted.tokens / caps.day.tokens, caps.day.usd === null ? 0 : counted.usd / caps.day.usd];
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

function GitHub({ settings: { github } }: { settings: SettingsView }): ReactNode {
  return (
    <Connection title="GitHub" test={api.system.testGitHub}>
      <Facts
        facts={{
          API: <span className="font-mono text-xs">{github.api_url}</span>,
          Token: github.has_token ? "Set" : "Not set. GITHUB_TOKEN raises the limit from 60 requests an hour to 5,000",
        }}
      />
    </Connection>
  );
}

function Variables({ settings: { variables } }: { settings: SettingsView }): ReactNode {
  return (
    <Card title="Variables in force">
      <DataTable rows={variables} rowClass="*:!py-1.5">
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
    </Card>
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
        What is in force. These are read from the environment when Bugsmith starts, so no key is ever stored.
      </PageHeader>
      <Pauses pauses={useStatus().data?.paused} linked={false} />
      <Loaded query={query}>
        {(settings) => (
          <div className="grid items-start gap-5 lg:grid-cols-2">
            <div className="min-w-0 space-y-5">
              <Model settings={settings} />
              <Spending settings={settings} />
              <GitHub settings={settings} />
            </div>
            <Variables settings={settings} />
          </div>
        )}
      </Loaded>
      <Webhook />
      <Calls />
    </PageFrame>
  );
}
