import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import type { Split } from "@/server/domain/states";
import type { ReleaseSummary } from "@/server/views/releases";
import { Segmented } from "../ui/segmented";

const CHOICE = { release: parseAsString, split: parseAsStringLiteral(["train", "test"]) };

/** A release and a split, kept in the URL, with the control that changes them. By default, the whole of the latest. */
export function useReleaseChoice(releases: readonly ReleaseSummary[]): {
  release: string;
  split?: Split;
  picker: ReactNode;
} {
  const [choice, choose] = useQueryStates(CHOICE);
  const release = choice.release ?? releases[0]?.name ?? "";
  const picker = (
    <div className="flex flex-wrap gap-2">
      <select
        aria-label="Release"
        value={release}
        onChange={(event) => choose({ release: event.target.value })}
        className="control w-auto min-w-24"
      >
        {releases.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Segmented
        label="Split"
        value={choice.split ?? "all"}
        options={{ all: "Whole release", train: "Train", test: "Test" }}
        onChange={(split) => choose({ split: split === "all" ? null : split })}
      />
    </div>
  );
  return { release, split: choice.split ?? undefined, picker };
}
