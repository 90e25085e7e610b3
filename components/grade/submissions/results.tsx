import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Tag, TextLink } from "@/components/ui/bits";
import { List } from "@/components/ui/page";
import { type State, Status } from "@/components/ui/status";
import { usePage } from "@/components/ui/table";
import { dollars } from "@/server/engine/base";
import type { SubmissionDetail } from "@/server/grade";
import { countOutcomes, shownState } from "@/server/grade/rules";

type Result = SubmissionDetail["results"][number];

function ResultRow({ result }: { result: Result }): ReactNode {
  const { instance_id, prediction_id, reason, reused, located, usage } = result;
  return (
    <li className="relative grid gap-x-4 gap-y-1 px-4 py-2.5 text-sm has-[a]:hover:bg-sunken sm:grid-cols-[9rem_1fr_auto]">
      <span>
        <Status state={shownState(result)} />
      </span>
      <span className="min-w-0 wrap-anywhere">
        {prediction_id ? (
          <TextLink
            href={`/predictions/${prediction_id}`}
            prefetch={false}
            className="font-medium after:absolute after:inset-0"
          >
            {instance_id}
          </TextLink>
        ) : (
          <span className="font-medium">{instance_id}</span>
        )}
        <span className="line-clamp-2 text-muted">{reason}</span>
      </span>
      <span className="flex flex-wrap items-start gap-1.5 tabular-nums">
        {reused && <Tag>Reused</Tag>}
        {located.file && <Tag>{located.function ? "Right functions" : "Right files"}</Tag>}
        {usage.cost_usd !== null && <Tag>{dollars(usage.cost_usd)}</Tag>}
      </span>
    </li>
  );
}

interface OutcomeFilterProps {
  counts: readonly (readonly [State, number])[];
  chosen: State | undefined;
  onChoose(state: State | null): void;
}

export function OutcomeFilter({ counts, chosen, onChoose }: OutcomeFilterProps): ReactNode {
  return (
    <fieldset aria-label="Show one outcome" className="flex flex-wrap gap-1.5 border-b px-4 py-2">
      {counts.map(([state, count]) => (
        <button
          key={state}
          type="button"
          aria-pressed={state === chosen}
          onClick={() => onChoose(state === chosen ? null : state)}
          className="inline-flex h-7 items-center gap-2 rounded-md border px-2 text-sm tabular-nums hover:bg-sunken aria-pressed:border-accent aria-pressed:bg-sunken"
        >
          <Status state={state} /> {count}
        </button>
      ))}
    </fieldset>
  );
}

/** Each instance's result, under a count of each outcome that narrows the list to it. */
export function Results({ results }: { results: readonly Result[] }): ReactNode {
  const [asked, choose] = useQueryState("outcome");
  const counts = countOutcomes(results);
  const chosen = counts.find(([state]) => state === asked)?.[0];
  const { shown, pager } = usePage(results.filter((result) => !chosen || shownState(result) === chosen));
  return (
    <>
      <OutcomeFilter counts={counts} chosen={chosen} onChoose={choose} />
      <List of={shown} aria-label="Results">
        {(result) => <ResultRow key={result.instance_id} result={result} />}
      </List>
      {pager}
    </>
  );
}
