"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { LimitFields, type Limits, NumberField, WithReleases } from "@/components/lab/agents/parts";
import { useMay } from "@/components/platform/accounts/me";
import { Button } from "@/components/ui/button";
import { ChoiceField, Form, TextArea } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import {
  type ArmRequest,
  DEFAULT_LIMITS,
  type ExperimentRequest,
  FORECAST_ASSUMES,
  flagsFrom,
  forecastInWords,
  gridFrom,
  METRICS,
  type Metric,
  MINI,
} from "@/server/lab/rules";
import type { Split } from "@/server/platform/rules";
import type { ReleaseSummary } from "@/server/release";

const KINDS = {
  skill: { label: "Skill", hint: "It takes the place of the baseline's skill." },
  prompt: { label: "Prompt edit", hint: "It is added to the baseline's instructions." },
  model: { label: "Model", hint: "It takes the place of the baseline's model." },
  flags: { label: "Flags", hint: "One on each line, such as model.model_kwargs.temperature=0" },
  grid: { label: "Grid", hint: "A flag on each line, with commas between its values. Every combination is an arm." },
};

interface ExperimentForm {
  key: number;
  kind: keyof typeof KINDS;
  text: string;
}

const linesOf = (text: string): string[] => text.match(/\S.*/g) ?? [];

function armsFrom(drafts: readonly ExperimentForm[]): Pick<ExperimentRequest, "arms" | "grid"> {
  const filled = drafts.filter(({ text }) => text.trim());
  return {
    arms: filled.flatMap(({ kind, text }): ArmRequest[] | ArmRequest =>
      kind === "grid" ? [] : { [kind]: kind === "flags" ? flagsFrom(linesOf(text)) : text },
    ),
    grid: gridFrom(filled.flatMap(({ kind, text }) => (kind === "grid" ? linesOf(text) : []))),
  };
}

interface ArmFieldsProps {
  drafts: readonly ExperimentForm[];
  /** Each as NAME@VERSION. */
  skills: readonly string[];
  onChange(drafts: ExperimentForm[]): void;
}

function ArmFields({ drafts, skills, onChange }: ArmFieldsProps): ReactNode {
  const isAdmin = useMay("admin");
  const models = useQuery(api.connections.get.queryOptions()).data?.models.map(({ name }) => name) ?? [];
  const choices: Partial<Record<ExperimentForm["kind"], readonly string[]>> = { skill: skills, model: models };
  const offered = { skill: skills.length > 0, model: models.length > 1, prompt: true, flags: isAdmin, grid: isAdmin };
  const add = (kind: ExperimentForm["kind"]): void =>
    onChange([
      ...drafts,
      { key: (drafts.at(-1)?.key ?? 0) + 1, kind, text: (kind === "model" ? models[1] : choices[kind]?.[0]) ?? "" },
    ]);
  return (
    <div className="space-y-4 p-4">
      {drafts.map((draft) => {
        const { key, kind, text } = draft;
        const change = (to: string): void =>
          onChange(drafts.map((each) => (each === draft ? { ...draft, text: to } : each)));
        return (
          <div key={key} className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-2">
            {choices[kind] ? (
              <ChoiceField
                {...KINDS[kind]}
                value={text}
                options={[...new Set([...choices[kind], text])]}
                onChange={change}
              />
            ) : (
              <TextArea {...KINDS[kind]} rows={3} value={text} onValue={change} />
            )}
            <Button
              tone="quiet"
              icon={X}
              className="mt-6"
              aria-label="Remove this arm"
              onClick={() => onChange(drafts.filter((each) => each !== draft))}
            />
          </div>
        );
      })}
      <div className="flex flex-wrap gap-2">
        {(Object.keys(KINDS) as ExperimentForm["kind"][]).map((kind) => (
          <Button key={kind} small icon={Plus} disabled={!offered[kind]} onClick={() => add(kind)}>
            {KINDS[kind].label}
          </Button>
        ))}
      </div>
      {!isAdmin && <p className="text-xs text-muted">Flags are for admins, since an agent may run what they say.</p>}
    </div>
  );
}

interface Settings {
  agent: string;
  release: string;
  split: Split;
  metric: Metric;
  sample?: number;
  repeats?: number;
  alpha?: number;
}

function PlanForm({ releases }: { releases: readonly ReleaseSummary[] }): ReactNode {
  const [asked] = useQueryStates({ skill: parseAsString, agent: parseAsString.withDefault(MINI) });
  const agents = useQuery(api.agents.list.queryOptions()).data?.map(({ name }) => name) ?? [asked.agent];
  const skills = useQuery(api.skills.list.queryOptions()).data?.skills.map(({ name, version }) => `${name}@${version}`);
  const [drafts, setDrafts] = useState<ExperimentForm[]>(
    asked.skill ? [{ key: 1, kind: "skill", text: asked.skill }] : [],
  );
  const [limits, setLimits] = useState<Limits>(DEFAULT_LIMITS);
  const [settings, setSettings] = useState<Settings>({
    agent: asked.agent,
    release: releases[0]?.name ?? "",
    split: "train",
    metric: "resolve_rate",
    repeats: 1,
    alpha: 0.05,
  });
  const bind = <Key extends keyof Settings>(key: Key) => ({
    value: settings[key],
    onChange: (value: Settings[Key]) => setSettings({ ...settings, [key]: value }),
  });

  const input = { ...settings, ...limits, ...armsFrom(drafts) };
  const hasArms = drafts.some(({ text }) => text.trim());
  const forecast = useQuery(
    api.experiments.forecast.queryOptions({ input, enabled: hasArms, placeholderData: keepPreviousData }),
  );
  const start = useFormAction(api.experiments.start, {
    meta: { quiet: true },
    opens: ({ id }) => `/agents/experiments/${id}`,
  });
  const sizes = releases.find(({ name }) => name === settings.release)?.splits;
  const splits = (["train", "test"] as const).map(
    (split) => [split, `${split} (${sizes?.[split].instances})`] as const,
  );
  const shown = hasArms && !forecast.error ? forecast.data : undefined;
  return (
    <Form
      className="grid items-start gap-5 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]"
      onSend={() => start.mutate(input)}
    >
      <div className="space-y-5">
        <Card title="Arms" note="Each is a change to the agent's current configuration, which is the baseline.">
          <ArmFields drafts={drafts} skills={skills ?? []} onChange={setDrafts} />
        </Card>
        <Card title="Plan" note="None of it can be changed once the experiment has started." body="space-y-4 p-4">
          <div className="grid grid-cols-2 gap-4 sm:grid-cols-4">
            <ChoiceField label="Agent" options={agents} {...bind("agent")} />
            <ChoiceField label="Release" options={releases.map(({ name }) => name)} {...bind("release")} />
            <ChoiceField label="Split" options={splits} {...bind("split")} />
            <NumberField label="Sample" optional placeholder="All" {...bind("sample")} />
            <div className="col-span-2">
              <ChoiceField label="Metric" options={Object.entries(METRICS)} {...bind("metric")} />
            </div>
            <NumberField label="Repeats" {...bind("repeats")} />
            <NumberField label="Alpha" {...bind("alpha")} />
          </div>
          <LimitFields limits={limits} onChange={setLimits} />
          <p className="text-xs text-muted">Each limit is for one run on one instance.</p>
        </Card>
      </div>
      <Card title="Before it starts" body="space-y-4 p-4 text-sm">
        {!hasArms && <p className="text-muted">Add an arm to see what it will cost, and what it could detect.</p>}
        {shown && (
          <dl className="space-y-3">
            {Object.entries(forecastInWords(shown)).map(([title, text]) => (
              <div key={title}>
                <dt className="font-medium">{title}</dt>
                <dd className="text-muted">{text}</dd>
              </div>
            ))}
          </dl>
        )}
        {shown && <p className="text-xs text-muted">{FORECAST_ASSUMES}</p>}
        <FormError error={(hasArms ? forecast.error : null) ?? start.error} />
        <Button
          type="submit"
          tone="primary"
          className="w-full"
          disabled={!shown || forecast.isPlaceholderData}
          busy={start.isPending || start.isSuccess}
        >
          Start the experiment
        </Button>
      </Card>
    </Form>
  );
}

export function NewExperimentPage(): ReactNode {
  return (
    <PageFrame>
      <PageHeader title="New experiment" back={{ href: "/agents/experiments", label: "Experiments" }}>
        Explore on train as often as you like. Only the test split can lead to a promotion, and each try there raises
        the bar.
      </PageHeader>
      <WithReleases>{(releases) => <PlanForm releases={releases} />}</WithReleases>
    </PageFrame>
  );
}
