"use client";

import { useQuery } from "@tanstack/react-query";
import { ChartLine, Undo2 } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { Configuration } from "@/components/grade/submissions/agent-run";
import { describeDefinition } from "@/components/lab/agents/definitions";
import { AgentsFrame } from "@/components/lab/agents/parts";
import { TextLink, When } from "@/components/ui/bits";
import { asOptions, Select } from "@/components/ui/form";
import { ConfirmButton } from "@/components/ui/modal";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { CurrentView } from "@/server/lab";
import { configurationOf, MINI } from "@/server/lab/rules";
import { LoopForm, LoopRow } from "./loops";
import { RateChart } from "./rate-chart";

function Promotions({ current: { agent, definition, promotion, promotions } }: { current: CurrentView }): ReactNode {
  const rollBack = useAction(api.loops.rollBack);
  const undo = (
    <ConfirmButton
      small
      icon={Undo2}
      busy={rollBack.isPending}
      question="Roll back the newest promotion?"
      warning="The promotion before it will be current again, or else the agent's definition. Its experiment is kept, and its alpha stays spent."
      action="Roll back"
      onConfirm={() => rollBack.mutate({ id: agent, promotion: promotion ?? undefined })}
    >
      Roll back
    </ConfirmButton>
  );
  return (
    <Card title="Current configuration" note={describeDefinition(definition)} actions={promotion !== null && undo}>
      <ul className="divide-y text-sm">
        {promotions.length === 0 && (
          <li className="px-4 py-2.5 text-muted">Nothing has been promoted, so it is as defined.</li>
        )}
        {promotions.map(({ id, name, experiment_id, reasons, rolled_back, created_at }) => (
          <li key={id} className="flex justify-between gap-4 px-4 py-2.5">
            <p className="min-w-0 wrap-anywhere">
              <TextLink href={`/agents/experiments/${experiment_id}`} className="block font-medium">
                {name}
              </TextLink>
              <span className="text-muted">
                {reasons[0]} <When at={created_at} />
              </span>
            </p>
            <Status state={rolled_back ? "rolled_back" : "promoted"} />
          </li>
        ))}
      </ul>
      <Configuration text={configurationOf(definition)} />
    </Card>
  );
}

function Current({ current }: { current: CurrentView }): ReactNode {
  const { points, promotions, loops } = current;
  const note = "On test splits, with 95% intervals. A hollow point won its promotion, and so tends to flatter.";
  return (
    <>
      <Card title="Resolve rate" note={points.length > 0 && note}>
        {points.length > 0 ? (
          <RateChart points={points} promotions={promotions} />
        ) : (
          <Empty icon={ChartLine} title="It has not been measured on a test split">
            Each run or experiment there adds a point.
          </Empty>
        )}
      </Card>
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
        <Promotions current={current} />
        <Card
          title="The loop"
          note="It reads failures on the latest release's train split, screens edits there, and gates the best."
        >
          <LoopForm key={current.agent} current={current} />
          <List of={loops} className="text-sm not-empty:border-t">
            {(loop) => <LoopRow key={loop.id} loop={loop} />}
          </List>
        </Card>
      </div>
    </>
  );
}

export function CurrentPage(): ReactNode {
  const [agent, setAgent] = useQueryState("agent", parseAsString.withDefault(MINI));
  const agents = useQuery(api.agents.list.queryOptions()).data ?? [];
  const query = usePolled(api.loops.current.queryOptions({ input: { id: agent } }), ({ loops }) =>
    loops.some(({ state }) => state === "running"),
  );
  const options = asOptions(agents.map(({ name }) => name));
  const picker = agents.length > 1 && (
    <Select label="Agent" className="w-auto" value={query.data?.agent ?? agent} options={options} onChange={setAgent} />
  );
  return (
    <AgentsFrame
      about="A skill or setting becomes current only by winning on repositories that it did not learn from."
      actions={picker}
    >
      <Loaded query={query}>{(current) => <Current current={current} />}</Loaded>
    </AgentsFrame>
  );
}
