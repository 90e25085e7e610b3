import { useInfiniteQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { client } from "@/components/api";
import { Facts, TextLink } from "@/components/ui/bits";
import { Button, DownloadLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { Code } from "@/components/viewers/code";
import { dollars, visible } from "@/server/engine/base";
import type { PredictionDetail, TrajectoryView } from "@/server/grade";
import { duration, whole } from "@/server/grade/rules";
import { USAGE_FIELDS, type Usage } from "@/server/platform/rules";

export const USAGE_LOOKS: Record<keyof Usage, readonly [label: string, format: (value: number) => string]> = {
  cost_usd: ["Cost", dollars],
  input_tokens: ["Input tokens", whole],
  output_tokens: ["Output tokens", whole],
  model_calls: ["Model calls", whole],
  duration_seconds: ["Time", duration],
};

export function Configuration({ text }: { text: string }): ReactNode {
  return (
    <details className="border-t text-sm">
      <summary className="cursor-pointer px-4 py-2 font-medium -outline-offset-2 hover:bg-sunken">
        Configuration
      </summary>
      <div className="flex max-h-96 flex-col border-t">
        <Code label="Configuration" text={text} />
      </div>
    </details>
  );
}

interface SystemCardProps {
  note: string;
  facts: ComponentProps<typeof Facts>["facts"];
  configuration: string | null;
}

export function SystemCard({ note, facts, configuration }: SystemCardProps): ReactNode {
  return (
    <Card title="System" note={note}>
      <div className="px-4 py-3 text-sm">
        {Object.values(facts).some(Boolean) ? (
          <Facts facts={facts} />
        ) : (
          <p className="text-muted">No agent, model or cost was given.</p>
        )}
      </div>
      {configuration && <Configuration text={configuration} />}
    </Card>
  );
}

const FOLDED_LINES = 12;
const FOLDED_LENGTH = 1200;

function Step({ step: { number, role, text, clipped } }: { step: TrajectoryView["steps"][number] }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const start = text.slice(0, FOLDED_LENGTH).split("\n", FOLDED_LINES).join("\n");
  const isAgents = role === "assistant" || role === "agent";
  return (
    <li className={`grid gap-x-4 gap-y-1 px-4 py-2.5 sm:grid-cols-[7rem_1fr] ${isAgents ? "" : "bg-sunken/60"}`}>
      <span className="text-sm font-medium wrap-anywhere">
        <span className="font-normal text-muted tabular-nums">{number}</span> {visible(role)}
      </span>
      <div className="min-w-0">
        <pre className="font-mono text-xs leading-5 whitespace-pre-wrap wrap-anywhere">
          {visible(isWhole ? text : start)}
        </pre>
        {isWhole && clipped && <p className="text-xs text-muted">The download has the rest of this step.</p>}
        {start !== text && (
          <Button tone="quiet" small className="-ml-2" onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Show less" : "Show more"}
          </Button>
        )}
      </div>
    </li>
  );
}

function Steps({ id }: { id: number }): ReactNode {
  const query = useInfiniteQuery({
    queryKey: ["trajectory", id],
    queryFn: ({ pageParam }) => client.predictions.trajectory({ id, offset: pageParam }),
    initialPageParam: 0,
    getNextPageParam: ({ next_offset }) => next_offset,
    staleTime: "static",
  });
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <ol aria-label="Trajectory" className="divide-y border-t">
            {pages.flatMap(({ steps }) => steps.map((step) => <Step key={step.number} step={step} />))}
          </ol>
          {query.hasNextPage && (
            <div className="border-t px-4 py-2">
              <Button small busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                Show more of its {pages[0]?.total} steps
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

/** What the agent spent and did, where the submitter told. */
export function AgentRun({ prediction }: { prediction: PredictionDetail }): ReactNode {
  const { prediction_id: id, usage, has_trajectory, attempt } = prediction;
  const [isOpen, setOpen] = useState(false);
  const figures = USAGE_FIELDS.flatMap((field) => {
    const [label, format] = USAGE_LOOKS[field];
    const value = usage[field];
    return value === null ? [] : [[label, format(value)] as const];
  });
  if (figures.length === 0 && !has_trajectory) return null;
  const actions = has_trajectory && (
    <>
      <Button small aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? "Hide the trajectory" : "Read the trajectory"}
      </Button>
      <DownloadLink tone="quiet" small href={`/api/v1/predictions/${id}/trajectory/file`}>
        Trajectory
      </DownloadLink>
    </>
  );
  return (
    <Card
      title="The agent's run"
      note={attempt ? "It was run and measured here." : "As its submitter reported it."}
      actions={actions}
    >
      {attempt && (
        <p className="px-4 pt-3 text-sm text-muted wrap-anywhere">
          <Status state={attempt.ending} /> {visible(attempt.detail ?? "")}{" "}
          {attempt.run_id && <TextLink href={`/agents/runs/${attempt.run_id}`}>See the run</TextLink>}
          {attempt.experiment_id && (
            <TextLink href={`/agents/experiments/${attempt.experiment_id}`}>See the experiment</TextLink>
          )}
        </p>
      )}
      {figures.length > 0 ? (
        <dl className="flex flex-wrap gap-x-10 gap-y-2 px-4 py-3">
          {figures.map(([label, value]) => (
            <div key={label}>
              <dt className="text-sm text-muted">{label}</dt>
              <dd className="font-semibold tabular-nums">{value}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <p className="px-4 py-3 text-sm text-muted">No cost, tokens or time were given.</p>
      )}
      {isOpen && <Steps id={id} />}
    </Card>
  );
}
