"use client";

import { useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { scopeOf } from "@/components/grade/submissions/submission-page";
import { useReleaseChoice } from "@/components/release/releases/use-release-choice";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form, TextField, Tick } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card, Empty } from "@/components/ui/page";
import { dollars, plural } from "@/server/engine/base";
import type { AgentRunSummary } from "@/server/lab";
import { CURRENT, DEFAULT_LIMITS, type Definition } from "@/server/lab/rules";
import type { ReleaseSummary } from "@/server/release";
import { Definitions } from "./definitions";
import { AgentsFrame, LimitFields, type Limits, RunList, WithReleases } from "./parts";

interface RunFormProps {
  agents: readonly Definition[];
  releases: readonly ReleaseSummary[];
}

function RunForm({ agents, releases }: RunFormProps): ReactNode {
  const { release, split, picker } = useReleaseChoice(releases, "On");
  const [limits, setLimits] = useState<Limits>(DEFAULT_LIMITS);
  const [isPrivate, setPrivate] = useState(false);
  const start = useFormAction(api.agents.start, { opens: ({ id }) => `/agents/runs/${id}` });
  function submit(field: (name: string) => string): void {
    const name = field("name").trim() || undefined;
    start.mutate({ agent: field("agent"), release, split, name, private: isPrivate, ...limits });
  }

  const chosen = releases.find(({ name }) => name === release);
  const instances = (split ? chosen?.splits[split].instances : chosen?.instances) ?? 0;
  const most = limits.dollars
    ? dollars(limits.dollars * instances)
    : `${((limits.tokens ?? 0) * instances).toLocaleString("en")} tokens`;
  return (
    <Form className="space-y-4 p-4" onSend={submit}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Agent">
          {(control) => (
            <select {...control} name="agent" className="control">
              {agents.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
              <optgroup label="With what the gate has promoted">
                {agents.map(({ name }) => (
                  <option key={name}>{name + CURRENT}</option>
                ))}
              </optgroup>
            </select>
          )}
        </Field>
        <TextField label="Name on the leaderboard" optional name="name" maxLength={100} placeholder="Agent + model" />
      </div>
      {picker}
      <fieldset>
        <legend className="sr-only">Limits for each instance</legend>
        <LimitFields limits={limits} onChange={setLimits} />
        <p className="mt-1 text-xs text-muted">
          Each limit is for one instance, so {plural(instances, "instance")} can take about {most} at most.
        </p>
      </fieldset>
      <FormError error={start.error} />
      <div className="flex flex-wrap items-center justify-between gap-3">
        <Tick checked={isPrivate} onChange={setPrivate}>
          Keep it private until I publish it
        </Tick>
        <Button type="submit" tone="primary" busy={start.isPending || start.isSuccess}>
          Run the agent
        </Button>
      </div>
    </Form>
  );
}

export const isUnderWay = ({ state }: Pick<AgentRunSummary, "state">): boolean =>
  state === "running" || state === "grading";

const NONE = (
  <Empty icon={Bot} title="No agent has been run yet">
    Start one above. Its patches are graded, and it appears on the leaderboard with its trajectories.
  </Empty>
);

export function AgentsPage(): ReactNode {
  const agents = useQuery(api.agents.list.queryOptions());
  const runs = usePolled(api.agents.runs.queryOptions(), (all) => all.some(isUnderWay));
  return (
    <AgentsFrame about="An agent gets the statement and the buggy code, and its commands run in a container with no network.">
      <Loaded query={agents}>
        {(all) => (
          <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
            <Card title="Run an agent">
              <WithReleases>{(releases) => <RunForm agents={all} releases={releases} />}</WithReleases>
            </Card>
            <Definitions agents={all} />
          </div>
        )}
      </Loaded>
      <Card title="Runs">
        <Loaded query={runs} empty={NONE}>
          {(all) => (
            <RunList
              runs={all.map((run) => ({
                ...run,
                href: `/agents/runs/${run.id}`,
                title: run.system,
                about: `Run ${run.id}, on ${scopeOf(run)}`,
                count: `${run.resolved ?? run.attempted} of ${run.total} ${run.resolved === null ? "attempted" : "resolved"}`,
              }))}
            />
          )}
        </Loaded>
      </Card>
    </AgentsFrame>
  );
}
