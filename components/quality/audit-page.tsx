"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { percent, plural } from "@/server/domain/text";
import type { AuditView } from "@/server/views/audits";
import { api, POLL_MS } from "../api";
import { When } from "../ui/bits";
import { ButtonLink } from "../ui/button";
import { Card } from "../ui/card";
import { Loaded } from "../ui/loaded";
import { Notice } from "../ui/notice";
import { PageFrame, PageHeader } from "../ui/page";
import { AuditTable } from "./audits";
import { Figures } from "./parts";
import { Sampled } from "./sampled";
import { BACK } from "./view";

function Estimate({ audit }: { audit: AuditView }): ReactNode {
  const { sample_size, population, checked, sound, finished, precision, sound_in_release: range } = audit;
  const inRelease = range && (range.low === range.high ? String(range.low) : `${range.low} to ${range.high}`);
  return (
    <Figures
      label="Estimate"
      figures={[
        { label: "Sample size", value: String(sample_size), note: `of ${plural(population, "instance")}, at random` },
        { label: "Checked", value: String(checked), note: `${sound} sound, ${checked - sound} not` },
        {
          label: finished ? "Estimated precision" : "Precision so far",
          value: precision ? percent(precision.value) : "–",
          note: precision
            ? `95% Wilson interval ${percent(precision.low)} to ${percent(precision.high)}`
            : "Nothing has been checked",
        },
        {
          label: "Sound in the release",
          value: inRelease ?? "–",
          note: !finished
            ? "Known once the sample is checked"
            : `of ${population}, ${checked === population ? "as all were checked" : "at 95%, allowing for its size"}`,
        },
      ]}
    />
  );
}

function Audit({ audit }: { audit: AuditView }): ReactNode {
  const { id, release, draw, draws, finished, checked, sample_size, sample, other_draws } = audit;
  return (
    <>
      <PageHeader
        title={`Audit of ${release}${draws > 1 ? `, draw ${draw} of ${draws}` : ""}`}
        back={BACK}
        actions={<ButtonLink href={`/releases/${release}`}>See the release</ButtonLink>}
      >
        Drawn by {audit.drawn_by} on <When at={audit.created_at} />, with the seed{" "}
        <code className="text-sm">{audit.seed}</code>.
      </PageHeader>
      {!finished && (
        <Notice tone="warn" title={`Unfinished: ${checked} of ${sample_size} checked`}>
          Until all are, the figures describe only those that someone chose to check.
        </Notice>
      )}
      <Estimate audit={audit} />
      {other_draws.length > 0 && (
        <Card
          title={`Other draws of ${release}`}
          note="Report them together: the best of several draws overstates precision."
        >
          <AuditTable audits={other_draws} />
        </Card>
      )}
      <Card
        title="Sample"
        note="Each title opens the evidence as it was released. An instance is sound if its issue is clear, and its tests fail for that bug and accept any valid fix."
      >
        <ol className="divide-y">
          {sample.map((item) => (
            <Sampled key={item.instance_id} auditId={id} item={item} />
          ))}
        </ol>
      </Card>
    </>
  );
}

export function AuditPage({ id }: { id: number }): ReactNode {
  const query = useQuery(api.quality.audit.queryOptions({ input: { id }, refetchInterval: POLL_MS.idle }));
  return (
    <PageFrame>
      <Loaded query={query}>{(audit) => <Audit audit={audit} />}</Loaded>
    </PageFrame>
  );
}
