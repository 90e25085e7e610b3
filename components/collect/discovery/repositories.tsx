import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FolderGit2 } from "lucide-react";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, pollWhile, useAction } from "@/components/api";
import { TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { SearchBox, Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, List } from "@/components/ui/page";
import { Status, stateWord } from "@/components/ui/status";
import { Pager } from "@/components/ui/table";
import type { DiscoveryView, RepositoryView } from "@/server/collect";
import { repositoryStateSchema } from "@/server/collect/rules";
import { plural } from "@/server/engine/base";

const A_PAGE = 50;
const DECIDERS = { rules: "Rules", judge: "Judge", curator: "Curator" };

function Reason({ repository: { decided_by, reason, call_id } }: { repository: RepositoryView }): ReactNode {
  if (!decided_by) return null;
  return (
    <p className="mt-1">
      {call_id ? (
        <TextLink href={`/calls/${call_id}`} title="The exact prompt and reply">
          {DECIDERS[decided_by]}
        </TextLink>
      ) : (
        <span className="text-muted">{DECIDERS[decided_by]}</span>
      )}
      <span className="text-muted">:</span> {reason}
    </p>
  );
}

function RepositoryRow({ repository }: { repository: RepositoryView }): ReactNode {
  const { id, name, facts, found_by, state, candidates } = repository;
  const decide = useAction(api.discovery.decideRepository);
  const about = facts
    ? [`${facts.stars.toLocaleString("en")} stars`, facts.language, facts.licence ?? "No licence"]
    : [];
  const keep = state !== "kept";
  return (
    <li className="flex items-start gap-4 px-4 py-2.5 text-sm">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <a href={facts?.url} target="_blank" rel="noreferrer" className="mr-3 font-medium [&[href]]:hover:underline">
          {name}
        </a>
        {candidates > 0 && (
          <TextLink href={`/triage?show=all&repo=${name}`} className="whitespace-nowrap">
            {plural(candidates, "candidate")}
          </TextLink>
        )}
        <p className="text-xs text-muted">{[...about, `from ${found_by}`].filter(Boolean).join(" · ")}</p>
        <Reason repository={repository} />
      </div>
      <div className="flex shrink-0 items-center gap-x-3 gap-y-1 max-sm:flex-col max-sm:items-end">
        <Status state={state} />
        <Button
          small
          className="w-14"
          aria-label={`${keep ? "Keep" : "Drop"} ${name}`}
          disabled={decide.isPending}
          onClick={() => decide.mutate({ id, keep })}
        >
          {keep ? "Keep" : "Drop"}
        </Button>
      </div>
    </li>
  );
}

export function Repositories({ discovery }: { discovery: DiscoveryView }): ReactNode {
  const [{ q, state, page }, setView] = useQueryStates({
    q: parseAsString.withDefault(""),
    state: parseAsStringLiteral(repositoryStateSchema.options),
    page: parseAsInteger.withDefault(1),
  });
  const offset = Math.max(page - 1, 0) * A_PAGE;
  const options = api.discovery.repositories.queryOptions({
    input: { q, state: state ?? undefined, limit: A_PAGE, offset },
  });
  const query = useQuery({
    ...options,
    // The counts are part of the key, so the last step of a run shows at once.
    queryKey: [...options.queryKey, discovery.repositories, discovery.candidates],
    placeholderData: keepPreviousData,
    refetchInterval: pollWhile(discovery.active_jobs > 0),
  });
  const states = repositoryStateSchema.options.map((each) => [
    each,
    `${stateWord(each)} (${discovery.repositories[each]})`,
  ]);
  return (
    <Card
      title="Repositories"
      actions={
        <>
          <SearchBox
            label="Search the repositories"
            placeholder="Name or reason"
            maxLength={300}
            value={q}
            onValue={(text) => setView({ q: text, page: null })}
            className="w-40"
          />
          <Select
            label="State"
            none="All"
            value={state}
            options={Object.fromEntries(states)}
            onChange={(chosen) => setView({ state: chosen, page: null })}
            className="w-40"
          />
        </>
      }
    >
      <Loaded query={query}>
        {({ items, total }) =>
          items.length === 0 ? (
            <Empty icon={FolderGit2} title={q || state || offset ? "Nothing matches" : "No repositories yet"}>
              Each one that a source names is listed here, with why it was kept or dropped.
            </Empty>
          ) : (
            <>
              <List of={items}>{(repository) => <RepositoryRow key={repository.id} repository={repository} />}</List>
              <Pager
                offset={offset}
                size={A_PAGE}
                total={total}
                onChange={(to) => setView({ page: to / A_PAGE + 1 })}
              />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
