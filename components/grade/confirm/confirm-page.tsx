"use client";

import { useQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, useAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { ButtonLink } from "@/components/ui/button";
import { Segmented } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Empty, List, PageHeader } from "@/components/ui/page";
import { StatusIcon, stateWord } from "@/components/ui/status";
import { Pager } from "@/components/ui/table";
import { boardUrl } from "@/server/grade/rules";
import { Pair } from "./pair";

const VIEW = {
  show: parseAsStringLiteral(["waiting", "decided"]).withDefault("waiting"),
  release: parseAsString,
  id: parseAsString,
  offset: parseAsInteger.withDefault(0),
};

export function ConfirmPage(): ReactNode {
  const [{ show, release, id: asked, offset }, setView] = useQueryStates(VIEW);
  const query = useQuery(api.confirm.list.queryOptions({ input: { show, release: release ?? undefined, offset } }));
  const undoing = useAction(api.confirm.vote, { onSuccess: ({ id }) => setView({ id }) });
  const pairs = query.data?.pairs ?? [];
  const id = asked ?? pairs[0]?.id;
  const beside = (step: number): string | undefined => pairs[pairs.findIndex((pair) => pair.id === id) + step]?.id;
  const move = (step: number) => (): unknown => beside(step) && setView({ id: beside(step) });
  useShortcut({ keys: "j", label: "Next patch", group: "Confirm", repeats: true }, move(1));
  useShortcut({ keys: "k", label: "Previous patch", group: "Confirm", repeats: true }, move(-1));

  function afterDecision(decided: string): void {
    if (show === "decided") return;
    const next = beside(1) ?? beside(-1);
    void setView(next ? { id: next } : { id: null, offset: 0 });
    toast("Decided", { action: { label: "Undo", onClick: () => undoing.mutate({ id: decided, decision: null }) } });
  }

  const back = { href: release ? boardUrl({ name: release }) : "/leaderboard", label: "Leaderboard" };
  const tabs = (
    <Segmented
      label="Show"
      value={show}
      options={{ waiting: `Waiting ${query.data?.waiting ?? ""}`, decided: `Decided ${query.data?.decided ?? ""}` }}
      onChange={(chosen) => setView({ show: chosen, id: null, offset: 0 })}
    />
  );
  return (
    <div className="mx-auto max-w-[110rem] space-y-5 px-4 py-6 sm:px-6">
      <PageHeader title="Confirm patches" back={back} actions={tabs}>
        Each passed its tests. Does it do what the gold patch does? You are not told whose it is.
      </PageHeader>
      <Loaded query={query}>
        {(list) =>
          id === undefined ? (
            <div className="rounded-lg border bg-panel">
              <Empty
                icon={CheckCheck}
                title={show === "waiting" ? "No patch is waiting for you" : "Nothing is decided yet"}
                action={<ButtonLink href={back.href}>See the leaderboard</ButtonLink>}
              >
                A submitted patch comes here once it passes its tests.
              </Empty>
            </div>
          ) : (
            <div className="grid items-start gap-5 xl:grid-cols-[16rem_minmax(0,1fr)]">
              <nav
                aria-label="Patches"
                className="min-w-0 overflow-hidden rounded-lg border bg-panel text-sm max-xl:order-last"
              >
                <List of={pairs} className="max-h-[70vh] overflow-y-auto">
                  {(pair) => (
                    <li key={pair.id}>
                      <button
                        type="button"
                        aria-current={pair.id === id || undefined}
                        onClick={() => setView({ id: pair.id })}
                        className="flex w-full gap-2 px-3 py-2 text-left -outline-offset-2 hover:bg-sunken aria-[current]:bg-accent-soft"
                      >
                        <span className="pt-0.5">
                          <StatusIcon state={pair.verdict} label={stateWord(pair.verdict)} />
                        </span>
                        <span className="min-w-0">
                          <span className="block truncate font-medium">{pair.instance_id}</span>
                          <span className="font-mono text-xs text-muted">Patch {pair.id.slice(0, 7)}</span>
                        </span>
                      </button>
                    </li>
                  )}
                </List>
                <Pager
                  offset={offset}
                  size={list.page_size}
                  total={list[show]}
                  onChange={(next) => setView({ offset: next, id: null })}
                />
              </nav>
              <Pair key={id} id={id} onDecided={() => afterDecision(id)} />
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
