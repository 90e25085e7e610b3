import { useQueries } from "@tanstack/react-query";
import { X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, pollWhile } from "@/components/api";
import { scopeOf } from "@/components/grade/submissions/submission-page";
import { Progress, TextLink } from "@/components/ui/bits";
import { ButtonLink, IconButton } from "@/components/ui/button";
import { FormError } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { visible } from "@/server/engine/base";
import { boardUrl, comparisonUrl } from "@/server/grade/rules";
import type { AgentRunView } from "@/server/lab";
import { spentInWords } from "@/server/lab/rules";
import { isUnderWay } from "./parts";

const boardOf = ({ release, split, private: isPrivate }: AgentRunView): Parameters<typeof boardUrl>[0] => ({
  name: release,
  split: split ?? undefined,
  private: isPrivate,
});

function Cell({ run, against }: { run: AgentRunView; against?: AgentRunView }): ReactNode {
  const { id, state, reason, attempted, resolved, total, spent } = run;
  return (
    <div className="space-y-1">
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <Link href={`/agents/runs/${id}`} className="link font-medium tabular-nums">
          {resolved === null ? `${attempted} of ${total} attempted` : `Resolved ${resolved} of ${total}`}
        </Link>
        <Status state={state} />
      </div>
      <Progress value={(resolved ?? attempted) / total} label={run.system} />
      <p className="text-xs text-muted wrap-anywhere">{reason ? visible(reason) : spentInWords(spent)}</p>
      {state === "graded" && against?.state === "graded" && (
        <TextLink className="text-xs" href={comparisonUrl(boardOf(run), against.system, run.system)}>
          Compare with {against.model === run.model ? against.agent : against.model}
        </TextLink>
      )}
    </div>
  );
}

/** Runs that were started together, with a row for each agent and a column for each model. */
export function RunGrid({ ids, onClose }: { ids: readonly number[]; onClose(): void }): ReactNode {
  const queries = useQueries({
    queries: ids.map((id) =>
      api.agents.run.queryOptions({
        input: { id },
        refetchInterval: ({ state }) => pollWhile(state.data && isUnderWay(state.data)),
      }),
    ),
  });
  const runs = queries.flatMap(({ data }) => data ?? []);
  const [first] = runs;
  if (!first) return <FormError error={queries.find(({ error }) => error)?.error ?? null} />;
  const agents = [...new Set(runs.map(({ agent }) => agent))];
  const models = [...new Set(runs.map(({ model }) => model))];
  const actions = (
    <>
      {runs.some(({ state }) => state === "graded") && (
        <ButtonLink small href={boardUrl(boardOf(first))}>
          See the leaderboard
        </ButtonLink>
      )}
      <IconButton label="Close the grid" icon={X} onClick={onClose} />
    </>
  );
  return (
    <Card title="Agents against models" note={`On ${scopeOf(first)}`} actions={actions} body="overflow-x-auto">
      <table className="w-full text-left text-sm">
        <thead>
          <tr className="text-muted *:px-4 *:py-2 *:font-medium">
            <th scope="col" className="w-44">
              Agent
            </th>
            {models.map((model) => (
              <th key={model} scope="col" className="min-w-56 wrap-anywhere">
                {model}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {agents.map((agent) => {
            const row = runs.filter((run) => run.agent === agent);
            return (
              <tr key={agent} className="border-t align-top *:px-4 *:py-3">
                <th scope="row" className="font-medium">
                  {agent}
                </th>
                {models.map((model) => {
                  const run = row.find((each) => each.model === model);
                  const against = [row[0], first].find((each) => each !== run);
                  return <td key={model}>{run && <Cell run={run} against={against} />}</td>;
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Card>
  );
}
