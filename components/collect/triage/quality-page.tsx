"use client";

import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { TextLink } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import type { QualityView } from "@/server/collect";
import type { Estimate } from "@/server/collect/rules";
import { percent } from "@/server/engine/base";
import { triageUrl, type View } from "./use-triage";

const SHARES = [0, 5, 10, 25, 50, 100];

interface MeasureProps {
  name: string;
  question: string;
  estimate: Estimate | null;
  children: ReactNode;
}

function Measure({ name, question, estimate, children }: MeasureProps): ReactNode {
  return (
    <section aria-label={name} className="bg-panel p-4">
      <h3 className="text-sm font-medium">
        {name} <span className="ml-1 font-normal text-muted">{question}</span>
      </h3>
      <p className="mt-1 flex flex-wrap items-baseline gap-x-3 tabular-nums">
        <span
          className={estimate ? "text-3xl leading-10 font-semibold tracking-tight" : "text-lg leading-10 text-muted"}
        >
          {estimate ? percent(estimate.value) : "Not known yet"}
        </span>
        {estimate && (
          <span className="text-sm text-muted">
            95% interval {percent(estimate.low)} to {percent(estimate.high)}
          </span>
        )}
      </p>
      <div aria-hidden className="relative mt-2 mb-3 h-1.5 rounded-full bg-line">
        {estimate && (
          <>
            <span
              className="absolute inset-y-0 rounded-full bg-accent-fill/40"
              style={{ left: percent(estimate.low), right: percent(1 - estimate.high) }}
            />
            <span
              className="absolute -top-0.75 size-3 -translate-x-1/2 rounded-full bg-accent-fill"
              style={{ left: percent(estimate.value) }}
            />
          </>
        )}
      </div>
      <p className="text-sm leading-5 text-muted">{children}</p>
    </section>
  );
}

function Judge({ judge }: { judge: QualityView["judges"][number] }): ReactNode {
  const { prompt_version: prompt, model } = judge;
  const urlOf = (verdict: View["verdict"], show: View["show"]): string => triageUrl({ prompt, model, verdict, show });
  const counted = (text: string, verdict: View["verdict"], show: View["show"]): ReactNode => (
    <TextLink href={urlOf(verdict, show)} className="tabular-nums">
      {text}
    </TextLink>
  );
  return (
    <Card
      title={`${model}, with ${prompt}`}
      actions={
        judge.audit_open > 0 && (
          <ButtonLink small href={urlOf("audited", "open")}>
            Audit {judge.audit_open} more
          </ButtonLink>
        )
      }
      body="grid gap-px bg-line md:grid-cols-2"
    >
      <Measure name="Precision" question="Of what it accepts, how much do curators keep?" estimate={judge.precision}>
        It {counted(`accepted ${judge.accepted}`, "harness_bug", "all")}. Curators{" "}
        {counted(`kept ${judge.accepted_kept}`, "harness_bug", "kept")} and{" "}
        {counted(`dropped ${judge.accepted_dropped}`, "harness_bug", "dropped")} of them.
      </Measure>
      <Measure name="Recall" question="Of all harness bugs, how many does it accept?" estimate={judge.recall}>
        It {counted(`rejected ${judge.rejected}`, "not_harness_bug", "all")}. In a{" "}
        {counted(`random sample of ${judge.audited}`, "audited", "all")}, curators{" "}
        {counted(`kept ${judge.audited_kept}`, "audited", "kept")} and{" "}
        {counted(`dropped ${judge.audited_dropped}`, "audited", "dropped")}.
        {judge.rejected > 0 && judge.audited === 0 && " Audit a larger share to draw some."}
      </Measure>
    </Card>
  );
}

function Method({ share }: { share: number }): ReactNode {
  const change = useAction(api.judge.setAudit);
  const options = Object.fromEntries([...SHARES, share].map((each) => [String(each), `Audit ${each}% of rejections`]));
  return (
    <Card
      title="How it is measured"
      actions={
        <Select
          label="Share of rejections to audit"
          value={String(share)}
          options={options}
          onChange={(chosen) => change.mutate({ percent: Number(chosen) })}
          className="w-52"
        />
      }
    >
      <ul className="list-disc space-y-1.5 py-4 pr-4 pl-8 text-sm leading-5">
        <li>
          Keeping a candidate says that it is a harness bug, and dropping it says that it is not. Unusable ones count
          for neither.
        </li>
        <li>
          Precision has a Wilson interval. It is fair once the queue is cleared, since the surest verdicts come first.
        </li>
        <li>
          A random share of the judge's rejections joins the queue. Recall scales the bugs found there up to all
          rejections, and leaves out any rejection that a curator chose to open. Its interval joins the two samples'
          Wilson intervals, and errs on the wide side.
        </li>
      </ul>
    </Card>
  );
}

export function QualityPage(): ReactNode {
  const query = usePolled(api.judge.quality.queryOptions());
  return (
    <PageFrame>
      <PageHeader title="Judge quality" back={{ href: "/triage", label: "Triage" }}>
        The issue judge against curators' decisions, for each prompt version and model.
      </PageHeader>
      <Loaded query={query}>
        {({ judges, audit_percent }) => (
          <>
            {judges.map((judge) => (
              <Judge key={`${judge.prompt_version} ${judge.model}`} judge={judge} />
            ))}
            {judges.length === 0 && (
              <Empty
                icon={Gauge}
                title="The judge has given no verdicts"
                action={<ButtonLink href="/settings">See the model's settings</ButtonLink>}
              >
                Connect a model, and then keep or drop what it has judged.
              </Empty>
            )}
            <Method share={audit_percent} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
