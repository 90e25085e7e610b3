"use client";

import { Factory, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { TextLink } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, Headlines, PageFrame, PageHeader } from "@/components/ui/page";
import { StatusIcon } from "@/components/ui/status";
import { Table, usePage } from "@/components/ui/table";
import { dollars, plural } from "@/server/engine/base";
import type { PipelineView } from "@/server/reproduce";
import { causeLabel, durationLabel, type PipelineRow } from "@/server/reproduce/rules";
import { median } from "@/server/review/rules";
import { groupName, isSelected, rateText, SELECTION, SpentCells, selectionUrl, YieldTable } from "./yield-table";

function Headline({ pipeline: { overall, candidates, under_way } }: { pipeline: PipelineView }): ReactNode {
  const { passed, reached, cost_usd, tokens } = overall;
  const byRules = candidates.filter(({ miss, model }) => !miss && !model).length;
  const figures = [
    {
      label: "Yield",
      value: rateText(overall),
      note: `${passed} of ${reached} verified${under_way > 0 ? `, ${under_way} under way` : ""}`,
      href: selectionUrl({ show: "passed" }),
    },
    {
      label: "By rules alone",
      value: rateText({ ...overall, passed: byRules }),
      note: `${byRules} of ${reached}, with no revision`,
      href: selectionUrl({ by: "model", group: "Rules alone", show: "passed" }),
    },
    {
      label: "Cost of a verified one",
      value: cost_usd === null ? "Unknown" : passed > 0 ? dollars(cost_usd / passed) : "–",
      note: `${tokens.toLocaleString("en")} tokens in all${cost_usd === null ? ", not all priced" : ", with misses"}`,
      href: selectionUrl({}),
    },
    {
      label: "Median time",
      value: durationLabel(median(candidates.map(({ duration_ms }) => duration_ms)) ?? 0),
      note: "a candidate, without the queue",
      href: selectionUrl({}),
    },
  ];
  return <Headlines label="In all" figures={figures} />;
}

function CandidateRow({ row }: { row: PipelineRow }): ReactNode {
  return (
    <tr>
      <td className="min-w-64">
        <TextLink href={`/candidates/${row.id}`} className="wrap-anywhere">
          {row.title}
        </TextLink>
        {row.miss && <p className="mt-0.5 line-clamp-2 text-xs text-muted wrap-anywhere">{row.miss.reason}</p>}
      </td>
      <td>
        <span className="flex items-center gap-1.5 whitespace-nowrap">
          <StatusIcon state={row.miss ? "failed" : "verified"} />
          {causeLabel(row.miss?.cause ?? "verified")}
        </span>
      </td>
      <SpentCells spent={row} />
      <td className="text-right whitespace-nowrap tabular-nums">{durationLabel(row.duration_ms)}</td>
    </tr>
  );
}

function Candidates({ rows }: { rows: PipelineRow[] }): ReactNode {
  const [selection, select] = useQueryStates(SELECTION);

  const { by, group, show } = selection;
  const selected = rows.filter((row) => isSelected(row, selection)).reverse();
  const { shown, pager } = usePage(selected);
  const cause = selected.find(({ miss }) => miss?.cause === show)?.miss?.cause;
  const filters = [by && group && groupName(by, group), cause ? causeLabel(cause) : show].filter(Boolean);
  return (
    <Card
      id="candidates"
      title={plural(selected.length, "candidate")}
      actions={
        filters.length > 0 && (
          <Button small icon={X} title="Show all" onClick={() => select(null)}>
            {filters.join(" · ")}
          </Button>
        )
      }
    >
      <Table
        columns={["Candidate", "Result", ["Tokens", "text-right"], ["Cost", "text-right"], ["Time", "text-right"]]}
      >
        <tbody>
          {shown.map((row) => (
            <CandidateRow key={row.id} row={row} />
          ))}
        </tbody>
      </Table>
      {pager}
    </Card>
  );
}

export function PipelinePage(): ReactNode {
  const query = usePolled(api.rounds.pipeline.queryOptions());
  return (
    <PageFrame>
      <PageHeader title="Pipeline">
        How many candidates become verified instances, what that costs, and where the others stop.
      </PageHeader>
      <Loaded query={query}>
        {(pipeline) =>
          pipeline.candidates.length > 0 ? (
            <>
              <Headline pipeline={pipeline} />
              <YieldTable by={pipeline.by} />
              <Candidates rows={pipeline.candidates} />
            </>
          ) : (
            <Empty
              icon={Factory}
              title="No reproduction has ended yet"
              action={<ButtonLink href="/add">Add a bug</ButtonLink>}
            >
              {pipeline.under_way > 0
                ? `${plural(pipeline.under_way, "candidate is", "candidates are")} under way.`
                : "Keep a candidate in triage, or add a bug from a fix commit or two releases."}
            </Empty>
          )
        }
      </Loaded>
    </PageFrame>
  );
}
