import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { LimitFields, NumberField, StopOrResume } from "@/components/lab/agents/parts";
import { TextLink, When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { FormError, Notice } from "@/components/ui/notice";
import { Status } from "@/components/ui/status";
import { plural, visible } from "@/server/engine/base";
import type { CurrentView, LoopView } from "@/server/lab";
import {
  DEFAULT_LIMITS,
  LOOP_DEFAULTS,
  type LoopSettings,
  type LoopStep,
  STEP_TITLES,
  spentInWords,
} from "@/server/lab/rules";

type Numbers = Partial<Omit<LoopSettings, "agent"> & { every_days: number }>;

export function LoopForm({ current: { agent, schedule, loops } }: { current: CurrentView }): ReactNode {
  const [{ every_days, ...numbers }, setNumbers] = useState<Numbers>({
    ...DEFAULT_LIMITS,
    ...LOOP_DEFAULTS,
    ...(schedule ?? loops[0])?.settings,
  });
  const change = (changes: Numbers): void => setNumbers({ ...numbers, every_days, ...changes });
  const start = useFormAction(api.loops.start);
  const plan = useFormAction(api.loops.schedule);
  function submit(): void {
    const settings = { ...numbers, agent, budget: numbers.budget ?? 0 };
    if (every_days) plan.mutate({ ...settings, every_days });
    else start.mutate(settings);
  }
  const end = (
    <Button small onClick={() => plan.mutate({ agent, every_days: 0 })}>
      End the schedule
    </Button>
  );
  return (
    <Form className="space-y-4 p-4" onSend={submit}>
      {schedule && (
        <Notice
          tone={schedule.skipped ? "warn" : "muted"}
          title={`It runs every ${plural(schedule.every_days, "day")}`}
          action={end}
        >
          The next is on {schedule.due_at.slice(0, 10)}, with {schedule.settings.budget.toLocaleString("en")} tokens.
          {schedule.skipped && ` The last was skipped: ${schedule.skipped}`}
        </Notice>
      )}
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        <NumberField label="Budget, in tokens" value={numbers.budget} onChange={(budget) => change({ budget })} />
        <NumberField label="Edits" value={numbers.edits} onChange={(edits) => change({ edits })} />
        <NumberField label="Screen on" value={numbers.screen} onChange={(screen) => change({ screen })} />
        <NumberField
          label="Days apart"
          optional
          placeholder="Only once"
          value={every_days}
          onChange={(days) => change({ every_days: days })}
        />
      </div>
      <LimitFields limits={numbers} onChange={change} />
      <FormError error={every_days ? plan.error : start.error} />
      <div className="flex flex-wrap items-center justify-between gap-3">
        <p className="text-xs text-muted">
          The budget is for the whole loop. The limits below it are for one run on one instance.
        </p>
        <Button type="submit" tone="primary" className="ml-auto" busy={start.isPending || plan.isPending}>
          {every_days ? "Schedule the loop" : "Run the loop"}
        </Button>
      </div>
    </Form>
  );
}

function StepItem({ step }: { step: LoopStep }): ReactNode {
  if (step.kind === "end") return null;
  const href = step.kind === "propose" ? `/calls/${step.call_id}` : `/agents/experiments/${step.experiment_id}`;
  return (
    <li>
      <TextLink prefetch={false} href={href}>
        {STEP_TITLES[step.kind]}
      </TextLink>
      {step.kind === "propose" &&
        step.edits.map(({ title, text, failures }) => (
          <details key={title} className="mt-1">
            <summary className="w-fit cursor-pointer">{visible(title)}</summary>
            <p className="mt-1 text-muted">{visible(text)}</p>
            <p className="flex flex-wrap gap-x-3 text-muted">
              From its failures on
              {failures.map(({ prediction_id, instance_id }) => (
                <TextLink key={prediction_id} prefetch={false} href={`/predictions/${prediction_id}`}>
                  {instance_id}
                </TextLink>
              ))}
            </p>
          </details>
        ))}
    </li>
  );
}

export function LoopRow({ loop }: { loop: LoopView }): ReactNode {
  const { id, release, state, reason, spent, settings, steps, created_at } = loop;
  return (
    <li className="space-y-2 px-4 py-3 wrap-anywhere">
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-1">
        <p>
          <span className="block font-medium">
            Loop {id}, on {release}
          </span>
          <span className="text-muted">
            {spentInWords(spent)} of {settings.budget.toLocaleString("en")} · <When at={created_at} />
          </span>
        </p>
        <div className="flex items-center gap-3">
          <Status state={state} />
          <StopOrResume small of={loop} routes={api.loops} />
        </div>
      </div>
      <ol className="list-decimal space-y-1 pl-5 marker:text-muted">
        {steps.map((step) => (
          <StepItem key={step.kind} step={step} />
        ))}
      </ol>
      {reason && <p>{visible(reason)}</p>}
    </li>
  );
}
