import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Gauge, X } from "lucide-react";
import { type ReactNode, useId, useRef, useState } from "react";
import { api, usePolled } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Tag } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { asOptions, SearchBox, Select } from "@/components/ui/form";
import { componentSchema } from "@/server/engine/task";
import { isFiltered, NO_FILTERS, type Triage, useView } from "./use-triage";

interface Props {
  value: string | null;
  onChange(repo: string | null): void;
}

function Typed({ value, onChange }: Props): ReactNode {
  const list = useId();
  /** Null unless it differs from the filter in force. */
  const [q, setTyped] = useState<string | null>(null);
  const query = useQuery(
    api.triage.repositories.queryOptions({ input: q ? { q } : {}, placeholderData: keepPreviousData }),
  );
  const repos = query.data?.repos ?? [];
  function choose(field: HTMLInputElement, repo: string | undefined): void {
    if (!repo) return;
    onChange(repo);
    field.blur();
  }
  return (
    <>
      <input
        type="search"
        list={list}
        aria-label="Repository"
        placeholder="Any repository"
        maxLength={300}
        value={q ?? value ?? ""}
        onChange={({ target, nativeEvent }) => {
          setTyped(target.value);
          if (target.value === "") onChange(null);
          // A name that is being typed may go on to be a longer one, and one that was picked from the list won't.
          const isPicked =
            ((nativeEvent as InputEvent).inputType ?? "insertReplacementText") === "insertReplacementText";
          if (isPicked && repos.includes(target.value)) choose(target, target.value);
        }}
        onKeyDown={({ key, currentTarget }) => {
          if (key !== "Enter" || !q) return;
          const matching = repos.filter((repo) => repo.toLowerCase().includes(q.trim().toLowerCase()));
          choose(currentTarget, matching.find((repo) => repo.length === q.trim().length) ?? matching[0] ?? q.trim());
        }}
        onBlur={() => setTyped(null)}
        className={clsx("control w-44", value && "border-accent bg-accent-soft")}
      />
      <datalist id={list}>
        {repos.map((repo) => (
          <option key={repo} value={repo} />
        ))}
      </datalist>
    </>
  );
}

/** A list to choose from while they are few, and then a field that suggests them. */
function RepositoryFilter({ value, onChange }: Props): ReactNode {
  const { data } = usePolled(api.triage.repositories.queryOptions({ input: {} }));
  if (data && data.total > data.repos.length) return <Typed value={value} onChange={onChange} />;
  const repos = [...(data?.repos ?? []), ...(value ? [value] : [])];
  return (
    <Select
      label="Repository"
      none="Any repository"
      value={value}
      options={asOptions(repos)}
      onChange={onChange}
      className="w-36"
    />
  );
}

const SHOWN = {
  open: "To triage",
  undecided: "All undecided",
  kept: "Kept",
  dropped: "Dropped",
  unusable: "Unusable",
  all: "All",
};
const VERDICTS = {
  harness_bug: "Harness bug",
  not_harness_bug: "Not a harness bug",
  split: "Split votes",
  audited: "Audit sample",
  unjudged: "Unjudged",
};
const CHANGES = {
  source_and_tests: "Source and tests",
  source_only: "Source, no tests",
  no_source: "Changes no source",
  unknown: "No patch yet",
};
const COMPONENTS = asOptions(componentSchema.options);
const ORIGINS = { discovered: "Discovered", mined: "Mined", imported: "Imported", starter: "Starter", added: "Added" };

export function Filters({ triage: { filter } }: { triage: Triage }): ReactNode {
  const [view] = useView();
  const search = useRef<HTMLInputElement>(null);
  useShortcut({ keys: "/", label: "Search the candidates", group: "Queue" }, () => search.current?.focus());
  const bound = (name: "component" | "changes" | "origin" | "repo"): Props => ({
    value: view[name],
    onChange: (value) => filter({ [name]: value }),
  });
  // The judge's rejections are not in the queue, so asking for them means all that are undecided.
  const showFor = (verdict: string | null): typeof view.show =>
    verdict === "not_harness_bug" && view.show === "open" ? "undecided" : view.show;
  return (
    // A filter that kept the focus would swallow the next key.
    <search
      className="flex flex-wrap items-center gap-1.5 border-b bg-panel p-2 max-sm:[&>select]:grow"
      onChange={({ target }) => target instanceof HTMLSelectElement && target.blur()}
    >
      <SearchBox
        ref={search}
        label="Search the candidates"
        placeholder="Search issues, patches and rationales"
        maxLength={300}
        value={view.q}
        onValue={(text) => filter({ q: text })}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        className="sm:w-72"
      />
      <Select
        label="Show"
        value={view.show}
        options={SHOWN}
        onChange={(show) => filter({ show: show ?? "open" })}
        className="w-32"
      />
      <Select
        label="Verdict"
        none="Any verdict"
        value={view.verdict}
        options={VERDICTS}
        onChange={(verdict) => filter({ verdict, show: showFor(verdict) })}
        className="w-32"
      />
      <Select label="Component" none="Any component" options={COMPONENTS} className="w-36" {...bound("component")} />
      <Select label="Patch" none="Any patch" options={CHANGES} className="w-32" {...bound("changes")} />
      <Select label="Origin" none="Any origin" options={ORIGINS} className="w-28" {...bound("origin")} />
      <RepositoryFilter {...bound("repo")} />
      {view.prompt && (
        <Tag>
          Verdicts of {view.prompt} and {view.model}
        </Tag>
      )}
      {isFiltered(view) && (
        <Button tone="quiet" small icon={X} onClick={() => filter(NO_FILTERS)}>
          Clear
        </Button>
      )}
      <ButtonLink href="/judge" tone="quiet" small icon={Gauge} className="ml-auto">
        Judge quality
      </ButtonLink>
    </search>
  );
}
