"use client";

import { useQuery } from "@tanstack/react-query";
import { Dices, FileUp, ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button, ButtonLink, DownloadLink } from "@/components/ui/button";
import { ChoiceField, Form, TextField } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { percent, plural } from "@/server/engine/base";
import type { AuditSummary, ReleaseSummary } from "@/server/release";
import { DEFAULT_MARGIN, sampleSizeFor } from "@/server/release/rules";
import { AgreementCards, Answers } from "./agreement";
import { Curators, Headline, OverTime } from "./throughput";

const MARGINS = [0.03, 0.05, DEFAULT_MARGIN, 0.15, 0.2].map(
  (each) => [String(each), `± ${Math.round(each * 100)} points`] as const,
);

export function AuditTable({ audits }: { audits: readonly AuditSummary[] }): ReactNode {
  return (
    <DataTable rows={audits} rowClass="whitespace-nowrap">
      {(column) => [
        column("Audit", "", ({ id, release, draw, draws }) => (
          <TextLink href={`/quality/audits/${id}`} className="font-medium">
            {release}
            {draws > 1 && `, draw ${draw} of ${draws}`}
          </TextLink>
        )),
        column("State", "", ({ finished, checked }) =>
          finished ? (
            <Status state="done">Finished</Status>
          ) : (
            <Status state="paused">Unfinished, {checked} checked</Status>
          ),
        ),
        column("Sample", "text-right", ({ sample_size, population }) => `${sample_size} of ${population}`),
        column("Precision", "text-right", ({ finished, precision }) =>
          precision ? `${percent(precision.value)}${finished ? "" : " so far"}` : "–",
        ),
        column("95% interval", "text-right", ({ precision }) =>
          precision ? `${percent(precision.low)} to ${percent(precision.high)}` : "–",
        ),
        column("Drawn", "text-right text-muted", ({ drawn_by, created_at }) => (
          <>
            {drawn_by}, <When at={created_at} />
          </>
        )),
      ]}
    </DataTable>
  );
}

function Draw({ releases, audits }: { releases: ReleaseSummary[]; audits: readonly AuditSummary[] }): ReactNode {
  const [name, setName] = useState<string>();
  const [margin, setMargin] = useState(DEFAULT_MARGIN);
  const [typedSize, setTypedSize] = useState<string | null>(null);
  const drawing = useAction(api.quality.draw, { opens: ({ id }) => `/quality/audits/${id}` });
  const release = releases.find((each) => each.name === name) ?? releases[0];
  if (!release) return null;
  const suggested = sampleSizeFor(margin, release.instances);
  const size = typedSize ?? String(suggested);
  const resizing =
    (keep: (chosen: string) => void) =>
    (chosen: string): void => {
      keep(chosen);
      setTypedSize(null);
    };
  const earlier = audits.filter((audit) => audit.release === release.name).length;

  return (
    <Form
      className="flex flex-wrap items-end gap-3 border-b p-4 last:border-b-0"
      onSend={() => drawing.mutate({ release: release.name, size: Number(size) })}
    >
      <ChoiceField
        label="Release"
        className="w-36"
        value={release.name}
        options={releases.map((each) => each.name)}
        onChange={resizing(setName)}
      />
      <ChoiceField
        label="Wanted margin"
        className="w-36"
        value={String(margin)}
        options={MARGINS}
        onChange={resizing((chosen) => setMargin(Number(chosen)))}
      />
      <TextField
        label="Sample size"
        className="w-24"
        type="number"
        min={1}
        max={release.instances}
        value={size}
        onValue={setTypedSize}
      />
      <Button
        type="submit"
        tone={earlier > 0 ? "plain" : "primary"}
        icon={Dices}
        busy={drawing.isPending || drawing.isSuccess}
      >
        {earlier > 0 ? "Draw again" : "Draw a sample"}
      </Button>
      <p className="min-w-56 flex-1 pb-1.5 text-sm text-muted">
        That margin takes {suggested} of its {plural(release.instances, "instance")}.
        {earlier > 0 && " Earlier draws stay on record."}
      </p>
    </Form>
  );
}

const NO_RELEASE = (
  <Empty
    icon={Dices}
    title="Nothing has been released"
    action={<ButtonLink href="/releases">Go to releases</ButtonLink>}
  >
    Publish the approved instances, then draw a sample of them here.
  </Empty>
);

function Audits(): ReactNode {
  const releases = useQuery(api.releases.list.queryOptions());
  const audits = usePolled(api.quality.audits.queryOptions());
  return (
    <Card id="audits" title="Audits" note="Check a random sample of a release, to estimate how much of it is sound.">
      <Loaded query={releases} empty={NO_RELEASE}>
        {(published) => (
          <Loaded query={audits}>
            {(drawn) => (
              <>
                <Draw releases={published} audits={drawn} />
                {drawn.length > 0 && <AuditTable audits={drawn} />}
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Card>
  );
}

export function QualityPage(): ReactNode {
  const query = usePolled(api.quality.figures.queryOptions());
  const { reviews = 0, hidden = 0 } = query.data?.throughput ?? {};
  return (
    <PageFrame>
      <PageHeader
        title="Quality"
        actions={
          <>
            {reviews > 0 && (
              <ButtonLink href="#audits" icon={Dices}>
                Audit a release
              </ButtonLink>
            )}
            <ButtonLink href="/quality/import" icon={FileUp}>
              Import a label sheet
            </ButtonLink>
            {reviews > 0 && <DownloadLink href="/api/v1/quality/export">Export reviews</DownloadLink>}
          </>
        }
      >
        How fast reviews go, how well curators agree, and how sound a release is.
        {hidden > 0 &&
          ` Agreement and the export leave out ${plural(hidden, "review that is", "reviews that are")} still blind.`}
      </PageHeader>
      <Loaded query={query}>
        {(quality) => (
          <>
            <Headline throughput={quality.throughput} />
            {reviews > 0 ? (
              <>
                <OverTime throughput={quality.throughput} />
                <Curators throughput={quality.throughput} />
                <AgreementCards quality={quality} />
                <Audits />
                <Answers topics={quality.agreement} />
              </>
            ) : (
              <Empty
                icon={ListChecks}
                title="Nothing has been reviewed yet"
                next={{ href: "/review", label: "Start reviewing" }}
              >
                Review a verified instance, or import the labels that your team already has.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
