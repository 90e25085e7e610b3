import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { asOptions, Select, SplitPicker } from "@/components/ui/form";
import type { Split } from "@/server/platform/rules";
import type { ReleaseSummary } from "@/server/release";

const CHOICE = { release: parseAsString, split: parseAsStringLiteral(["train", "test"]) };

/** A release and a split, kept in the URL, with the control that changes them. By default, the whole of the latest. */
export function useReleaseChoice(
  releases: readonly ReleaseSummary[],
  legend: string,
): { release: string; split?: Split; picker: ReactNode } {
  const [choice, choose] = useQueryStates(CHOICE);
  const release = (releases.find(({ name }) => name === choice.release) ?? releases[0])?.name ?? "";
  const picker = (
    <fieldset>
      <legend className="mb-1 text-sm font-medium">{legend}</legend>
      <div className="flex flex-wrap gap-2">
        <Select
          label="Release"
          value={release}
          options={asOptions(releases.map(({ name }) => name))}
          onChange={(name) => choose({ release: name })}
          className="w-auto min-w-24"
        />
        <SplitPicker split={choice.split} onChange={(split) => choose({ split })} />
      </div>
    </fieldset>
  );
  return { release, split: choice.split ?? undefined, picker };
}
