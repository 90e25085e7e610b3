import { useQuery } from "@tanstack/react-query";
import { parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, withoutBlanks } from "@/components/api";
import { DayInput, Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { splitSchema } from "@/server/platform/rules";
import type { DownloadFiltersView } from "@/server/release";
import { type DownloadInput, exportFormatSchema } from "@/server/release/rules";

const CHOICE = {
  format: parseAsStringLiteral(exportFormatSchema.options).withDefault("jsonl"),
  split: parseAsStringLiteral(splitSchema.options),
  agent_safe: parseAsBoolean.withDefault(false),
  card: parseAsBoolean.withDefault(false),
  component: parseAsString,
  language: parseAsString,
  repo: parseAsString,
  source_kind: parseAsString,
  since: parseAsString,
  until: parseAsString,
  ids: parseAsString,
};

export const NO_FILTERS = {
  component: null,
  language: null,
  repo: null,
  source_kind: null,
  since: null,
  until: null,
  ids: null,
};

/** What is chosen lives in the page's address, so that it can be sent to someone. */
export const useChoice = () => useQueryStates(CHOICE);
export type Choice = ReturnType<typeof useChoice>[0];

export function requestOf(name: string, { card, ...choice }: Choice): DownloadInput {
  return { ...withoutBlanks(choice), name, ...(card && choice.format === "parquet" && { archive: "tar.gz" }) };
}

const LISTS: [keyof DownloadFiltersView, label: string, none: string][] = [
  ["component", "Component", "Any component"],
  ["language", "Language", "Any language"],
  ["repo", "Repository", "Any repository"],
  ["source_kind", "Source", "Any source"],
];

const DAYS = { since: "Fixed since", until: "Fixed until" } as const;
const LABEL = "block min-w-0 space-y-1 text-xs text-muted *:text-ink";

export function DownloadFilters({ name }: { name: string }): ReactNode {
  const [choice, choose] = useChoice();
  const query = useQuery(api.releases.filters.queryOptions({ input: { name } }));
  const chooseIds = ({ value }: HTMLInputElement): unknown => choose({ ids: value.trim() || null });
  return (
    <Loaded query={query}>
      {(filters) => (
        <div className="grid grid-cols-2 gap-2 lg:grid-cols-4">
          {LISTS.map(([filter, label, none]) => (
            <Select
              key={filter}
              label={label}
              none={none}
              value={choice[filter]}
              options={Object.fromEntries(
                filters[filter].map(({ value, instances }) => [value, `${value} (${instances})`]),
              )}
              onChange={(value) => choose({ [filter]: value })}
            />
          ))}
          {(["since", "until"] as const).map((day) => (
            <label key={day} className={LABEL}>
              {DAYS[day]}
              <DayInput value={choice[day]} onChange={(chosen) => choose({ [day]: chosen })} className="mt-1" />
            </label>
          ))}
          <label className={`${LABEL} col-span-2`}>
            Instance ids
            <input
              key={choice.ids}
              className="control mt-1"
              placeholder="Separated by commas or spaces"
              spellCheck={false}
              defaultValue={choice.ids ?? ""}
              onBlur={({ target }) => chooseIds(target)}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && chooseIds(currentTarget)}
            />
          </label>
        </div>
      )}
    </Loaded>
  );
}
