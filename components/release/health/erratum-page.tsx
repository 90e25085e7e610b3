"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, client } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { TextLink, When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, Nothing, PageHeader } from "@/components/ui/page";
import { StatusLink, stateTone, stateWord } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { percent } from "@/server/engine/base";
import { boardUrl, tally } from "@/server/grade/rules";
import type { ErratumView, TouchedScore } from "@/server/release";
import { ReasonDialog } from "./errata";
import { CheckList } from "./instance-health";

function Rate({ resolved, total, rate }: TouchedScore["with"]): ReactNode {
  return (
    <>
      <span className="font-medium">{rate === null ? "None" : percent(rate)}</span>{" "}
      <span className="text-muted max-sm:block">{tally({ resolved, total })}</span>
    </>
  );
}

function Scores({ scores }: Pick<ErratumView, "scores">): ReactNode {
  if (scores.length === 0) return <Nothing>No system is ranked on a release that holds it.</Nothing>;
  return (
    <DataTable rows={scores}>
      {(column) => [
        column("System", "font-medium wrap-anywhere", ({ submission_id, name }) => (
          <TextLink href={`/submissions/${submission_id}`}>{name}</TextLink>
        )),
        column("Board", "", ({ release, split }) => (
          <TextLink href={boardUrl({ name: release, split: split ?? undefined })}>
            {split ? `${release}, ${split}` : release}
          </TextLink>
        )),
        column("Result on it", "", ({ result, prediction_id: id, submission_id }) => (
          <StatusLink state={result} href={id ? `/predictions/${id}` : `/submissions/${submission_id}`} />
        )),
        column("With it", "text-right whitespace-nowrap tabular-nums", (score) => <Rate {...score.with} />),
        column("Without it", "text-right whitespace-nowrap tabular-nums", (score) => <Rate {...score.without} />),
      ]}
    </DataTable>
  );
}

function Erratum({ erratum }: { erratum: ErratumView }): ReactNode {
  const isCurator = useMay("curator");
  const { id, instance_id, title, releases, state, fault, reason, written_by, created_at, ending, checks } = erratum;
  const release = releases.at(-1)?.name;
  return (
    <>
      <PageHeader
        title={`Erratum ${id}: ${title}`}
        back={{ href: `/releases/${release}`, label: `Release ${release}` }}
        actions={
          <>
            {isCurator && state === "open" && (
              <ReasonDialog
                title="Withdraw"
                label="Why it no longer holds"
                action="Withdraw the erratum"
                send={(why) => client.errata.withdraw({ id, reason: why })}
              />
            )}
            <ButtonLink href={`/instances/${instance_id}#health`}>Open the instance</ButtonLink>
          </>
        }
      >
        <span className="font-mono text-xs">{instance_id}</span> · written by{" "}
        {fault ? "a health check" : (written_by ?? "a curator")} on <When at={created_at} />
      </PageHeader>
      {ending && (
        <Notice tone={stateTone(state)} title={stateWord(state)}>
          <p className="whitespace-pre-wrap">{ending.reason}</p>
          <p className="text-muted">
            <When at={ending.created_at} />
            {ending.written_by && `, by ${ending.written_by}`}
          </p>
        </Notice>
      )}
      <Notice tone={ending ? "muted" : "warn"} title={ending ? "What was wrong" : "Open"}>
        <p className="whitespace-pre-wrap">{reason}</p>
        {!ending && (
          <p className="text-muted">Published releases stay as they are. The next one leaves this version out.</p>
        )}
      </Notice>
      <Card title="Scores it touches" note="Each system's resolve rate as it stands, and with this instance left out.">
        <Scores scores={erratum.scores} />
      </Card>
      {checks.length > 0 && (
        <Card title="Evidence">
          <CheckList checks={checks} />
        </Card>
      )}
    </>
  );
}

export function ErratumPage({ id }: { id: number }): ReactNode {
  const query = useQuery(api.errata.get.queryOptions({ input: { id } }));
  return <LoadedPage query={query}>{(erratum) => <Erratum erratum={erratum} />}</LoadedPage>;
}
