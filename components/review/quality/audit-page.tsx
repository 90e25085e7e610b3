"use client";

import { ArrowUpRight, Check, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { api, pinnedInstanceUrl, useFormAction, usePolled } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Input } from "@/components/ui/form";
import { FormError, LoadedPage, Notice } from "@/components/ui/notice";
import { Card, Headlines, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { percent, plural } from "@/server/engine/base";
import type { AuditView } from "@/server/release";
import { BACK } from "./parts";
import { AuditTable } from "./quality-page";

function Verdict({ sound }: { sound: boolean | null }): ReactNode {
  if (sound === null) return <Status state="new">Unchecked</Status>;
  return sound ? <Status state="passed">Sound</Status> : <Status state="failed">Not sound</Status>;
}

function Sampled({ auditId, item }: { auditId: number; item: AuditView["sample"][number] }): ReactNode {
  const { instance_id, title, verdicts } = item;
  const [note, setNote] = useState("");
  const noteField = useRef<HTMLInputElement>(null);
  const marking = useFormAction(api.quality.verdict, {
    onSuccess: () => setNote(""),
    onError: () => noteField.current?.focus(),
  });
  // The buttons stay enabled meanwhile, as a disabled one would lose the keyboard's place.
  const mark = (sound: boolean): unknown =>
    marking.isPending || marking.mutate({ id: auditId, instance_id, sound, note });

  return (
    <li aria-label={instance_id} className="space-y-2 px-4 py-3">
      <div className="grid items-center gap-x-4 gap-y-2 lg:grid-cols-[6.5rem_1fr_auto]">
        <Verdict sound={item.sound} />
        <div className="min-w-0 wrap-anywhere">
          <a href={pinnedInstanceUrl(item)} target="_blank" rel="noreferrer" className="font-medium hover:underline">
            {title}
            <ArrowUpRight aria-hidden className="ml-0.5 inline size-3.5 text-muted" />
          </a>
          <p className="font-mono text-xs text-muted">{instance_id}</p>
        </div>
        <div className="flex gap-2">
          <Input
            ref={noteField}
            label="Note"
            placeholder="Note"
            maxLength={4000}
            className="lg:w-56"
            value={note}
            onValue={setNote}
          />
          <Button icon={Check} onClick={() => mark(true)}>
            Sound
          </Button>
          <Button icon={X} onClick={() => mark(false)}>
            Not sound
          </Button>
        </div>
      </div>
      <FormError error={marking.error} />
      {verdicts.map(({ id, auditor, sound, note, created_at }) => (
        <p key={id} className="border-l-2 pl-3 text-sm text-muted wrap-anywhere lg:ml-30.5">
          {auditor} found it {sound ? "sound" : "not sound"}, <When at={created_at} />
          {note && <span className="block whitespace-pre-line text-ink">{note}</span>}
        </p>
      ))}
    </li>
  );
}

function Estimate({ audit }: { audit: AuditView }): ReactNode {
  const { sample_size, population, checked, sound, finished, precision, sound_in_release: range } = audit;
  const inRelease = range && (range.low === range.high ? String(range.low) : `${range.low} to ${range.high}`);
  return (
    <Headlines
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
  const query = usePolled(api.quality.audit.queryOptions({ input: { id } }));
  return <LoadedPage query={query}>{(audit) => <Audit audit={audit} />}</LoadedPage>;
}
