"use client";

import { FlaskConical, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { AgentsFrame, isUnderWay, RunList, StopOrResume } from "@/components/lab/agents/parts";
import { WorkerNotice } from "@/components/main/system/system-page";
import { Progress, TextLink, When } from "@/components/ui/bits";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { Loaded, LoadedPage, Notice } from "@/components/ui/notice";
import { Card, Empty, List, PageHeader } from "@/components/ui/page";
import { stateTone, stateWord } from "@/components/ui/status";
import { Code } from "@/components/viewers/code";
import { percent, plural, visible } from "@/server/engine/base";
import type { ExperimentSummary, ExperimentView, RulingView } from "@/server/lab";
import { configurationOf, METRICS, spentInWords } from "@/server/lab/rules";
import { Findings, Trials } from "./results";

const aboutExperiment = ({ id, agent, release, split, loop_id }: ExperimentSummary): string =>
  `Experiment ${id}${loop_id ? ` of loop ${loop_id}` : ""}: ${agent}, on the ${split} split of ${release}`;

const NONE = (
  <Empty icon={FlaskConical} title="There is no experiment yet">
    Try a skill, a prompt edit or some flags against an agent as it is now.
  </Empty>
);

export function ExperimentsPage(): ReactNode {
  const query = usePolled(api.experiments.list.queryOptions(), (all) => all.some(isUnderWay));
  const add = (
    <ButtonLink small tone="primary" icon={Plus} href="/agents/experiments/new">
      New experiment
    </ButtonLink>
  );
  return (
    <AgentsFrame about="An experiment runs a baseline and each change on the same instances, by a plan that is fixed first.">
      <Card title="Experiments" actions={add}>
        <Loaded query={query} empty={NONE}>
          {(all) => (
            <RunList
              runs={all.map((each) => ({
                ...each,
                href: `/agents/experiments/${each.id}`,
                about: aboutExperiment(each),
                count: `${each.graded} of ${each.runs} runs`,
              }))}
            />
          )}
        </Loaded>
      </Card>
    </AgentsFrame>
  );
}

function Ruling({ ruling, agent }: { ruling: RulingView; agent: string }): ReactNode {
  const state = ruling.rolled_back ? "rolled_back" : ruling.verdict;
  const see = { href: `/agents/current?agent=${agent}`, label: "See the current agent" };
  return (
    <Notice tone={stateTone(state)} title={`${stateWord(state)}: ${ruling.name}`} next={state === "promoted" && see}>
      {visible(ruling.reasons.join(" "))}
    </Notice>
  );
}

function Standing({ experiment }: { experiment: ExperimentView }): ReactNode {
  const { state, reason, graded, runs } = experiment;
  if (state === "graded") return null;
  const progress = isUnderWay(experiment) && <Progress value={graded / runs} label="Runs" className="w-48" />;
  return (
    <Notice
      tone={stateTone(state)}
      title={`${stateWord(state)}, with ${graded} of ${runs} runs graded`}
      action={progress}
    >
      {reason && `${visible(reason)} `}An arm is scored only once all its runs have a result.
    </Notice>
  );
}

function ArmRow({ experiment, index }: { experiment: ExperimentView; index: number }): ReactNode {
  const { id, plan, rulings, state } = experiment;
  const arm = plan.arms[index];
  const result = experiment.arms[index];
  if (!arm || !result) return null;
  const hasEnded = !isUnderWay(experiment) && state !== "paused";
  const last = rulings.find((ruling) => ruling.arm === index);
  const mayAsk = plan.gate && index > 0 && hasEnded && (!last?.test || last.rolled_back);
  const facts = [
    spentInWords(result.spent),
    result.answered_by.length > 0 && `answered by ${result.answered_by.join(", ")}`,
  ];
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-1 px-4 py-2.5">
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">{index > 0 ? `${index}. ${arm.name}` : "Baseline"}</p>
        <p className="text-muted">
          {visible(facts.filter(Boolean).join(" · "))}
          {arm.skill && " · "}
          {arm.skill && (
            <TextLink href={`/agents/skills/${arm.skill.name}?version=${arm.skill.version}`}>Its skill</TextLink>
          )}
        </p>
        {hasEnded && <p className="text-warn">{visible([...result.faults, ...result.doubts].join(" "))}</p>}
      </div>
      <div className="flex flex-wrap items-center justify-end gap-x-4 gap-y-1">
        {mayAsk && (
          <ActionButton
            action={api.experiments.gate}
            input={{ id, arm: index }}
            small
            tone={last ? "plain" : "primary"}
          >
            Take it to the gate
          </ActionButton>
        )}
        {result.rate === null ? (
          <span className="text-muted">Not scored</span>
        ) : (
          <span className="min-w-16 text-right text-base font-semibold tabular-nums">{percent(result.rate)}</span>
        )}
      </div>
      <details className="col-span-2 min-w-0">
        <summary className="w-fit cursor-pointer text-muted hover:text-ink">
          Configuration <span className="font-mono text-xs">{arm.hash.slice(0, 7)}</span>
        </summary>
        <div className="mt-2 flex max-h-96 flex-col overflow-hidden rounded-md border">
          <Code label={`Configuration of ${arm.name}`} text={configurationOf(arm.definition, plan.limits)} />
        </div>
      </details>
    </li>
  );
}

function Experiment({ experiment }: { experiment: ExperimentView }): ReactNode {
  const { title, plan, loop_id, rulings, findings, created_at } = experiment;
  const actions = loop_id ? (
    <ButtonLink href={`/agents/current?agent=${plan.agent}`}>See its loop</ButtonLink>
  ) : (
    <StopOrResume of={experiment} routes={api.experiments} />
  );
  const fixed = [
    METRICS[plan.metric],
    plural(plan.instances.length, "instance"),
    plural(plan.repeats, "repeat"),
    `alpha ${plan.alpha}`,
    plan.gate ? `try ${plan.gate.try} on these instances` : "on train, so not for the gate",
  ];
  const latest = rulings.filter((ruling) => rulings.find(({ arm }) => arm === ruling.arm) === ruling);
  return (
    <>
      <PageHeader title={title} back={{ href: "/agents/experiments", label: "Experiments" }} actions={actions}>
        {aboutExperiment(experiment)} · <When at={created_at} />
      </PageHeader>
      <WorkerNotice />
      <Standing experiment={experiment} />
      {latest.map((ruling) => (
        <Ruling key={ruling.id} ruling={ruling} agent={plan.agent} />
      ))}
      <Card title="Arms" note={fixed.join(" · ")}>
        <List of={plan.arms} className="text-sm">
          {({ hash }, index) => <ArmRow key={hash} experiment={experiment} index={index} />}
        </List>
      </Card>
      <Findings findings={findings} />
      <Trials experiment={experiment} />
    </>
  );
}

export function ExperimentPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.experiments.get.queryOptions({ input: { id } }), isUnderWay);
  return <LoadedPage query={query}>{(experiment) => <Experiment experiment={experiment} />}</LoadedPage>;
}
