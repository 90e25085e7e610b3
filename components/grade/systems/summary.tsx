import type { ReactNode } from "react";
import { Correct } from "@/components/grade/leaderboard/rates-table";
import { SystemCard } from "@/components/grade/submissions/agent-run";
import { percent, plural } from "@/server/engine/base";
import type { SystemView } from "@/server/grade";
import { intervalOf, MEASURE_LOOKS, MEASURES, meanInWords, type Standing, tally } from "@/server/grade/rules";
import { rankLabel } from "@/server/platform/rules";

function Tile({ label, note, children }: { label: string; note?: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex-1 basis-36 rounded-lg border bg-panel px-4 py-3 tabular-nums">
      <dt className="text-sm text-muted">{label}</dt>
      <dd className="text-xl font-semibold">
        {children}
        {note && <span className="block text-xs font-normal text-muted">{note}</span>}
      </dd>
    </div>
  );
}

export function Tiles({ system: { standing, systems, kind } }: { system: SystemView }): ReactNode {
  const { rate, correct, after_cutoff: later, training_cutoff, cost_usd } = standing;
  return (
    <dl className="flex flex-wrap gap-3">
      <Tile label={kind === "release" ? "Plausible" : "Resolved"} note={`${tally(standing)}; ${intervalOf(standing)}`}>
        {percent(rate)}
      </Tile>
      {!standing.control && (
        <Tile label="Rank" note={`of ${plural(systems, "system")}`}>
          {rankLabel(standing)}
        </Tile>
      )}
      {correct && (
        <Tile label="Correct">
          <Correct correct={correct} />
        </Tile>
      )}
      {training_cutoff && (
        <Tile
          label="After its cutoff"
          note={later ? `${tally(later)}; ${intervalOf(later)}` : "No bug was fixed later"}
        >
          {later ? percent(later.rate) : "–"}
        </Tile>
      )}
      {cost_usd && (
        <Tile label="Cost" note={cost_usd.partial ? "an instance, of those that gave one" : "an instance"}>
          {MEASURE_LOOKS.cost_usd.format(cost_usd.mean)}
        </Tile>
      )}
    </dl>
  );
}

export function meansOf(entry: Pick<Standing, (typeof MEASURES)[number]>): Record<string, string | null> {
  const mean = (measure: (typeof MEASURES)[number]): string | null =>
    entry[measure] && `${meanInWords(measure, entry[measure])} an instance`;
  return Object.fromEntries(MEASURES.map((measure) => [MEASURE_LOOKS[measure].title, mean(measure)]));
}

export function SystemFacts({ system: { standing, configuration } }: { system: SystemView }): ReactNode {
  const { agent, model, training_cutoff, located, pass_at } = standing;
  const facts = {
    Agent: agent,
    Model: model,
    "Training cutoff": training_cutoff,
    ...meansOf(standing),
    "Right files": located.file && percent(located.file.rate),
    "Right functions": located.function && percent(located.function.rate),
    "pass@k": pass_at.length > 1 && pass_at.map((rate, k) => `${percent(rate)} at ${k + 1}`).join(", "),
  };
  return (
    <SystemCard
      note="What it is and what it spent are its submitter's account."
      facts={facts}
      configuration={configuration}
    />
  );
}
