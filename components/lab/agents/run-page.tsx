"use client";

import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { Configuration } from "@/components/grade/submissions/agent-run";
import { scopeOf } from "@/components/grade/submissions/submission-page";
import { WorkerNotice } from "@/components/main/system/system-page";
import { Progress, TextLink, When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, List, PageHeader } from "@/components/ui/page";
import { Status, StatusLink, stateTone } from "@/components/ui/status";
import { dollars, plural, visible } from "@/server/engine/base";
import { duration, systemUrl, whole } from "@/server/grade/rules";
import type { AgentRunView, AttemptView } from "@/server/lab";
import { configurationOf } from "@/server/lab/rules";
import { describeDefinition } from "./definitions";
import { isUnderWay, StopOrResume } from "./parts";

function Standing({ run }: { run: AgentRunView }): ReactNode {
  const { state, reason, attempted, total, resolved, crashed, spent } = run;
  const titles: Record<AgentRunView["state"], string> = {
    running: `${attempted} of ${total} attempted`,
    paused: `Paused, with ${attempted} of ${total} attempted`,
    stopped: `Stopped, with ${attempted} of ${total} attempted`,
    could_not_run: "Some of it could not run, so it has no score yet",
    grading: "Its patches are being graded",
    graded: `Resolved ${resolved} of ${total}`,
  };
  const progress = state === "running" && <Progress value={attempted / total} label="Attempts" className="w-48" />;
  return (
    <Notice tone={stateTone(state)} title={titles[state]} action={progress}>
      {reason && `${visible(reason)} `}
      {crashed > 0 && `It crashed on ${plural(crashed, "instance")}, for which it has no patch. `}
      It has used {whole(spent.tokens)} tokens{spent.usd > 0 && `, for ${dollars(spent.usd)}`}.
    </Notice>
  );
}

function AttemptRow({ attempt }: { attempt: AttemptView }): ReactNode {
  const { instance_id, state, detail, usage, job_id, prediction_id, outcome } = attempt;
  const { model_calls, duration_seconds, cost_usd } = usage;
  const facts = [
    state !== "finished" && visible(detail),
    model_calls !== null && plural(model_calls, "step"),
    duration_seconds !== null && duration(duration_seconds),
    cost_usd !== null && dollars(cost_usd),
  ];
  return (
    <li className="grid items-start gap-x-4 gap-y-1 px-4 py-2.5 sm:grid-cols-[9rem_1fr_10rem_7rem]">
      <Status state={state} />
      <p className="min-w-0 wrap-anywhere">
        <span className="block font-medium">{instance_id}</span>
        <span className="text-muted">{facts.filter(Boolean).join(" · ")}</span>
      </p>
      <span>{outcome && <StatusLink state={outcome} href={`/predictions/${prediction_id}`} />}</span>
      {job_id && (
        <TextLink prefetch={false} href={`/jobs/${job_id}`} className="sm:text-right">
          Log and calls
        </TextLink>
      )}
    </li>
  );
}

function Run({ run }: { run: AgentRunView }): ReactNode {
  const { id, state, system, release, split, definition, limits } = run;
  const actions = (
    <>
      <StopOrResume of={run} routes={api.agents} />
      {state === "graded" && (
        <ButtonLink
          tone="primary"
          href={systemUrl({ name: release, split: split ?? undefined, private: run.private }, system)}
        >
          See it on the leaderboard
        </ButtonLink>
      )}
    </>
  );
  return (
    <>
      <PageHeader title={system} back={{ href: "/agents", label: "Agents" }} actions={actions}>
        Run {id}, on {scopeOf(run)} · <When at={run.created_at} />
      </PageHeader>
      <WorkerNotice />
      <Standing run={run} />
      <Card title="Attempts" note={describeDefinition(definition)}>
        <List of={run.attempts} aria-label="Attempts" className="text-sm">
          {(attempt) => <AttemptRow key={attempt.instance_id} attempt={attempt} />}
        </List>
        <Configuration text={configurationOf(definition, limits)} />
      </Card>
    </>
  );
}

export function AgentRunPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.agents.run.queryOptions({ input: { id } }), isUnderWay);
  return <LoadedPage query={query}>{(run) => <Run run={run} />}</LoadedPage>;
}
