import { type ReactNode, useState } from "react";
import { Tag, TextLink } from "@/components/ui/bits";
import { Segmented } from "@/components/ui/form";
import { Card } from "@/components/ui/page";
import { Status, StatusLink, stateWord } from "@/components/ui/status";
import { DataTable, Table } from "@/components/ui/table";
import { groupBy, visible } from "@/server/engine/base";
import { pValue } from "@/server/grade/rules";
import type { ExperimentView, TrialView } from "@/server/lab";
import { type Estimate, signed } from "@/server/lab/rules";

const KINDS: Record<Estimate["kind"], { title: string; note: string }> = {
  arm: {
    title: "Against the baseline",
    note: "Paired by instance. The test is exact and two-sided, and corrected by Holm's method.",
  },
  flag: { title: "Each flag's effect", note: "Averaged over the settings of the other flags." },
  stack: {
    title: "Does stacking help?",
    note: "Only if the stack beats each arm that has one flag fewer. The best of those is shown.",
  },
};

function Interval({ difference, ci_low, ci_high }: Estimate): ReactNode {
  const x = (value: number): number => 60 + value * 55;
  return (
    <svg aria-hidden width={120} height={16} className="shrink-0">
      <line x1={x(-1)} x2={x(1)} y1={8} y2={8} className="stroke-line" />
      <line x1={x(0)} x2={x(0)} y2={16} className="stroke-strong-line" />
      <line x1={x(ci_low)} x2={x(ci_high)} y1={8} y2={8} strokeWidth={2} className="stroke-accent" />
      <circle cx={x(difference)} cy={8} r={3.5} className="fill-accent" />
    </svg>
  );
}

export function Findings({ findings }: { findings: readonly Estimate[] }): ReactNode {
  return Object.entries(KINDS).map(([kind, heading]) => {
    const rows = findings.filter((finding) => finding.kind === kind);
    if (rows.length === 0) return null;
    return (
      <Card key={kind} {...heading}>
        <DataTable rows={rows} rowClass="tabular-nums">
          {(column) => [
            column("Change", "min-w-40 wrap-anywhere", (finding) => (
              <>
                <span className="font-medium">{visible(finding.name)}</span>
                {kind === "stack" && <span className="block text-muted">against {visible(finding.against)}</span>}
              </>
            )),
            column("Points, with 95% interval", "", (finding) => (
              <span className="flex items-center gap-3 whitespace-nowrap">
                <Interval {...finding} />
                <span className="font-medium">{signed(finding.difference)}</span>
                <span className="text-muted">
                  {signed(finding.ci_low)} to {signed(finding.ci_high)}
                </span>
              </span>
            )),
            column("Won", "", (finding) => finding.won),
            column("Lost", "", (finding) => finding.lost),
            column("Exact", "whitespace-nowrap", (finding) => pValue(finding.p)),
            column("Corrected", "whitespace-nowrap", (finding) => pValue(finding.p_corrected)),
            column("Reading", "", (finding) => <Status state={finding.reading} />),
          ]}
        </DataTable>
      </Card>
    );
  });
}

function Trial({ state, detail, outcome, prediction_id, job_id, first_call_id, first_prompt }: TrialView): ReactNode {
  return (
    <p className="flex flex-wrap items-center gap-x-3 whitespace-nowrap">
      <StatusLink
        state={outcome ?? state}
        href={prediction_id ? `/predictions/${prediction_id}` : `/jobs/${job_id}`}
        title={visible(detail)}
      />
      {outcome && state !== "finished" && (
        <TextLink prefetch={false} href={`/jobs/${job_id}`} className="text-xs">
          {stateWord(state)}
        </TextLink>
      )}
      {first_prompt && (
        <TextLink
          prefetch={false}
          href={`/calls/${first_call_id}`}
          title="Its first prompt, as sent"
          className="font-mono text-xs"
        >
          {first_prompt.slice(0, 7)}
        </TextLink>
      )}
    </p>
  );
}

export function Trials({ experiment: { plan, arms, trials } }: { experiment: ExperimentView }): ReactNode {
  const [shown, setShown] = useState<"all" | "differing">("all");
  const cells = groupBy(trials, ({ arm, instance_id }) => `${arm} ${instance_id}`);
  const differing = new Set(arms.flatMap(({ won, lost }) => [...won, ...lost]));
  const instances = plan.instances.filter(({ instance_id }) => shown === "all" || differing.has(instance_id));
  const filter = (
    <Segmented<typeof shown>
      label="Instances"
      value={shown}
      options={{ all: "All", differing: `Won or lost (${differing.size})` }}
      onChange={setShown}
    />
  );
  return (
    <Card
      title="Runs"
      note="Beside each is the hash of its first prompt, as sent."
      actions={differing.size > 0 && filter}
    >
      <Table
        columns={["Instance", ...plan.arms.map(({ name }, index) => (index > 0 ? `${index}. ${name}` : "Baseline"))]}
      >
        <tbody>
          {instances.map(({ instance_id }) => (
            <tr key={instance_id}>
              <td className="min-w-40 wrap-anywhere">
                <TextLink prefetch={false} href={`/instances/${instance_id}`}>
                  {instance_id}
                </TextLink>
              </td>
              {[...arms.entries()].map(([index, { won, lost }]) => (
                <td key={index}>
                  <div className="flex items-start gap-3">
                    <div>
                      {cells.get(`${index} ${instance_id}`)?.map((trial) => (
                        <Trial key={trial.repeat} {...trial} />
                      ))}
                    </div>
                    {won.includes(instance_id) && <Tag>Won</Tag>}
                    {lost.includes(instance_id) && <Tag>Lost</Tag>}
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
