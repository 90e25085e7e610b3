"use client";

import { FlaskConical, Plus } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { isUnderWay } from "@/components/lab/agents/agents-page";
import { AgentsFrame } from "@/components/lab/agents/parts";
import { When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { ExperimentSummary } from "@/server/lab";

export const aboutExperiment = ({ id, agent, release, split, loop_id }: ExperimentSummary): string =>
  `Experiment ${id}${loop_id ? ` of loop ${loop_id}` : ""}: ${agent}, on the ${split} split of ${release}`;

const NONE = (
  <Empty icon={FlaskConical} title="There is no experiment yet">
    Try a skill, a prompt edit or some flags against an agent as it is now.
  </Empty>
);

export function ExperimentsPage(): ReactNode {
  const query = usePolled(api.experiments.list.queryOptions(), (all) => all.some(isUnderWay));
  const add = (
    <ButtonLink small tone="primary" icon={Plus} href="/agents/experiments/new">
      New experiment
    </ButtonLink>
  );
  return (
    <AgentsFrame about="An experiment runs a baseline and each change on the same instances, by a plan that is fixed first.">
      <Card title="Experiments" actions={add}>
        <Loaded query={query} empty={NONE}>
          {(all) => (
            <ul className="divide-y text-sm">
              {all.map((each) => (
                <li key={each.id} className="relative flex justify-between gap-4 px-4 py-2.5 hover:bg-sunken">
                  <p className="min-w-0 wrap-anywhere">
                    <Link
                      href={`/agents/experiments/${each.id}`}
                      className="block font-medium after:absolute after:inset-0"
                    >
                      {each.title}
                    </Link>
                    <span className="text-muted">
                      {aboutExperiment(each)} · <When at={each.created_at} />
                    </span>
                  </p>
                  <p className="shrink-0 text-right tabular-nums">
                    <Status state={each.state} />
                    <span className="block text-muted">
                      {each.graded} of {each.runs} runs
                    </span>
                  </p>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </Card>
    </AgentsFrame>
  );
}
