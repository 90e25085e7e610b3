"use client";

import { useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { parseAsArrayOf, parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { scopeOf } from "@/components/grade/submissions/submission-page";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty } from "@/components/ui/page";
import { Definitions } from "./definitions";
import { AgentsFrame, isUnderWay, RunList, WithReleases } from "./parts";
import { RunForm } from "./run-form";
import { RunGrid } from "./run-grid";

const NONE = (
  <Empty icon={Bot} title="No agent has been run yet">
    Start one above. Its patches are graded, and it appears on the leaderboard with its trajectories.
  </Empty>
);

export function AgentsPage(): ReactNode {
  const agents = useQuery(api.agents.list.queryOptions());
  const [grid, setGrid] = useQueryState("runs", parseAsArrayOf(parseAsInteger).withDefault([]));
  const runs = usePolled(api.agents.runs.queryOptions(), (all) => all.some(isUnderWay));
  return (
    <AgentsFrame about="An agent gets the statement and the buggy code, and works in a container with no network.">
      {grid.length > 0 && <RunGrid ids={grid} onClose={() => setGrid(null)} />}
      <Loaded query={agents}>
        {(all) => (
          <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
            <Card title="Run agents" note="Each agent runs with each model.">
              <WithReleases>{(releases) => <RunForm agents={all} releases={releases} onGrid={setGrid} />}</WithReleases>
            </Card>
            <Definitions agents={all} />
          </div>
        )}
      </Loaded>
      <Card title="Runs">
        <Loaded query={runs} empty={NONE}>
          {(all) => (
            <RunList
              runs={all.map((run) => ({
                ...run,
                href: `/agents/runs/${run.id}`,
                title: run.system,
                about: `Run ${run.id}, on ${scopeOf(run)}`,
                count: `${run.resolved ?? run.attempted} of ${run.total} ${run.resolved === null ? "attempted" : "resolved"}`,
              }))}
            />
          )}
        </Loaded>
      </Card>
    </AgentsFrame>
  );
}
