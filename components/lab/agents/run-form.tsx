import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { useReleaseChoice } from "@/components/release/releases/use-release-choice";
import { TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, TextField, Tick } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { dollars, plural } from "@/server/engine/base";
import type { GridForecast } from "@/server/lab";
import { CURRENT, costInWords, DEFAULT_LIMITS, type Definition, MINI, spentInWords } from "@/server/lab/rules";
import type { ReleaseSummary } from "@/server/release";
import { LimitFields, type Limits } from "./parts";

interface TicksProps {
  legend: string;
  names: readonly string[];
  chosen: readonly string[];
  onChange(chosen: string[]): void;
  children: ReactNode;
}

function Ticks({ legend, names, chosen, onChange, children }: TicksProps): ReactNode {
  const toggle = (name: string, isOn: boolean): void =>
    onChange(names.filter((each) => (each === name ? isOn : chosen.includes(each))));
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 text-sm font-medium">{legend}</legend>
      <div className="space-y-1">
        {names.map((name) => (
          <Tick
            key={name}
            className="text-sm wrap-anywhere"
            checked={chosen.includes(name)}
            onChange={(isOn) => toggle(name, isOn)}
          >
            {name}
          </Tick>
        ))}
      </div>
      <div className="mt-2 text-xs text-muted">{children}</div>
    </fieldset>
  );
}

function Cost({ forecast: { runs, cost, day_cap } }: { forecast: GridForecast }): ReactNode {
  const { expected } = cost;
  const takesDays = expected && (expected.tokens > day_cap.tokens || (expected.usd ?? 0) > day_cap.usd);
  return (
    <section aria-label="Forecast" className="space-y-2 rounded-md border bg-sunken p-3 text-sm">
      <p>
        <span className="font-medium">
          {plural(runs.length, "run")} of {plural(runs[0]?.attempts ?? 0, "instance")}.
        </span>{" "}
        {costInWords(cost)}
        {takesDays &&
          ` That is over the day's cap of ${dollars(day_cap.usd)} or ${day_cap.tokens.toLocaleString("en")} tokens, so it will pause overnight.`}
      </p>
      {runs.length > 1 && (
        <ul className="space-y-0.5 text-xs text-muted tabular-nums">
          {runs.map(({ agent, model, cost: own }) => (
            <li key={`${agent} ${model}`} className="flex flex-wrap justify-between gap-x-4">
              <span className="wrap-anywhere">
                {agent} + {model}
              </span>
              {own.expected ? `about ${spentInWords(own.expected)}` : `up to ${spentInWords(own.most)}`}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

interface RunFormProps {
  agents: readonly Definition[];
  releases: readonly ReleaseSummary[];
  onGrid(runIds: number[]): void;
}

export function RunForm({ agents, releases, onGrid }: RunFormProps): ReactNode {
  const router = useRouter();
  const { release, split, picker } = useReleaseChoice(releases, "On");
  const connected = useQuery(api.connections.get.queryOptions()).data?.models ?? [];
  const [chosen, choose] = useState([MINI]);
  const [models, chooseModels] = useState<string[]>([]);
  const [isPromoted, setPromoted] = useState(false);
  const [limits, setLimits] = useState<Limits>(DEFAULT_LIMITS);
  const [isPrivate, setPrivate] = useState(false);
  const input = {
    agents: chosen.map((name) => (isPromoted ? name + CURRENT : name)),
    models,
    release,
    split,
    ...limits,
  };
  const hasAgent = chosen.length > 0;
  const forecast = useQuery(
    api.agents.forecast.queryOptions({ input, enabled: hasAgent, placeholderData: keepPreviousData }),
  );
  const start = useFormAction(api.agents.startGrid, {
    onSuccess(runs) {
      if (runs.length === 1) return router.push(`/agents/runs/${runs[0]?.id}`);
      onGrid(runs.map(({ id }) => id));
      window.scrollTo({ top: 0 });
    },
  });
  const count = chosen.length * Math.max(models.length, 1);
  const solver = connected.find(({ roles }) => roles.includes("solver"))?.name;
  return (
    <Form
      className="space-y-4 p-4"
      onSend={(field) => start.mutate({ ...input, name: field("name").trim() || undefined, private: isPrivate })}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Ticks legend="Agents" names={agents.map(({ name }) => name)} chosen={chosen} onChange={choose}>
          <Tick className="text-xs" checked={isPromoted} onChange={setPromoted}>
            With what the gate has promoted
          </Tick>
        </Ticks>
        <Ticks legend="Models" names={connected.map(({ name }) => name)} chosen={models} onChange={chooseModels}>
          {solver && `With none ticked, an agent has its own model, or else ${solver}. `}
          <TextLink href="/settings">Connect a model</TextLink>
        </Ticks>
      </div>
      <div className="flex flex-wrap gap-4">
        {picker}
        {count === 1 && (
          <TextField
            label="Name on the leaderboard"
            optional
            name="name"
            className="flex-1 basis-56"
            maxLength={100}
            placeholder="Agent + model"
          />
        )}
      </div>
      <fieldset>
        <legend className="sr-only">Limits for each instance</legend>
        <LimitFields limits={limits} onChange={setLimits} />
        <p className="mt-1 text-xs text-muted">Each limit is for one instance.</p>
      </fieldset>
      {hasAgent && !forecast.error && forecast.data && <Cost forecast={forecast.data} />}
      <FormError error={(hasAgent ? forecast.error : null) ?? start.error} />
      <div className="flex flex-wrap items-center justify-between gap-3">
        <Tick checked={isPrivate} onChange={setPrivate}>
          Keep it private until I publish it
        </Tick>
        <Button type="submit" tone="primary" disabled={!hasAgent} busy={start.isPending || start.data?.length === 1}>
          {count > 1 ? `Start ${count} runs` : "Run the agent"}
        </Button>
      </div>
    </Form>
  );
}
