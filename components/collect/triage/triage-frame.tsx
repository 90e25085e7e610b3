"use client";

import clsx from "clsx";
import { Inbox, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Key, TextLink } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Tick } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { scrollIntoView } from "@/components/ui/panes";
import { type State, StatusIcon, stateTone, stateWord, TONE_TEXT } from "@/components/ui/status";
import type { JudgingView, TriageItem } from "@/server/collect";
import { plural } from "@/server/engine/base";
import { UndoButton } from "./actions";
import { Candidate, DECISION_STATES } from "./candidate";
import { Filters } from "./filters";
import { isFiltered, NO_FILTERS, type Triage, triageUrl, useTriage, useView } from "./use-triage";

/** Whether the judge is at work, and if not, why. */
function JudgingNote({ judging }: { judging: JudgingView }): ReactNode {
  const { waiting, waits_for, failed, last_failure } = judging;
  const again = useAction(api.judge.start);
  if (waiting + failed === 0) return null;
  return (
    <div role="status" className="space-y-2 border-b bg-sunken px-3 py-2 text-xs leading-4 wrap-anywhere">
      {waiting > 0 && (
        <div className="flex gap-2">
          <StatusIcon state={waits_for ? "paused" : "running"} />
          {waits_for ? (
            <p>
              {plural(waiting, "candidate waits", "candidates wait")} for the judge.{" "}
              {waits_for.cause === "no_model" ? "No model is configured." : waits_for.reason}{" "}
              <TextLink href="/settings">{waits_for.cause === "no_model" ? "Connect one" : "Settings"}</TextLink>
            </p>
          ) : (
            <p>The judge has {plural(waiting, "candidate")} to go.</p>
          )}
        </div>
      )}
      {last_failure && (
        <div className="flex gap-2">
          <StatusIcon state="could_not_run" />
          <p>
            <TextLink href={`/jobs/${last_failure.job_id}`} title={last_failure.reason}>
              {failed} got no verdict
            </TextLink>
            .{" "}
            <button type="button" className="link" disabled={again.isPending} onClick={() => again.mutate({})}>
              Try again
            </button>
          </p>
        </div>
      )}
    </div>
  );
}

function verdictState({ split, verdict }: Pick<TriageItem, "split" | "verdict">): State {
  return split ? "split" : (verdict ?? "unjudged");
}

function Row({ item, isTicked, onTick }: { item: TriageItem; isTicked: boolean; onTick(): void }): ReactNode {
  const [view, setView] = useView();
  const isOpen = item.id === view.id;
  const state = item.decision
    ? DECISION_STATES[item.decision]
    : item.audited && !item.split
      ? "audited"
      : verdictState(item);
  return (
    <li
      ref={isOpen ? scrollIntoView : undefined}
      className={clsx("flex items-start rounded-md", isOpen ? "bg-accent-soft" : "hover:bg-sunken")}
    >
      <label className="py-2.5 pr-2 pl-2">
        <input
          type="checkbox"
          aria-label={`Select ${item.title}`}
          checked={isTicked}
          onChange={onTick}
          className="block"
        />
      </label>
      <a
        href={triageUrl({ ...view, id: item.id })}
        aria-current={isOpen ? "page" : undefined}
        onClick={(event) => {
          if (event.metaKey || event.ctrlKey) return;
          event.preventDefault();
          void setView({ id: item.id });
        }}
        className="min-w-0 flex-1 py-2 pr-2 -outline-offset-2"
      >
        <span className="line-clamp-2 text-sm leading-[1.15rem] font-medium wrap-anywhere">{item.title}</span>
        <span className="mt-0.5 block truncate text-xs text-muted">
          {[item.repo, item.component].filter(Boolean).join(" · ")}
        </span>
        <span className="mt-1 flex flex-wrap items-center gap-x-3 text-xs [&_svg]:size-3.5">
          {[state, ...(item.changes === "no_source" ? ["no_source" as const] : [])].map((each) => (
            <span key={each} className={clsx("flex items-center gap-1", TONE_TEXT[stateTone(each)])}>
              <StatusIcon state={each} />
              {stateWord(each)}
            </span>
          ))}
        </span>
      </a>
    </li>
  );
}

function Queue({ triage }: { triage: Triage }): ReactNode {
  const { query, items, selected, select, move, showMore } = triage;
  const [{ id }] = useView();
  const isAllTicked = items.length > 0 && selected.length === items.length;
  const tick = (one: string): void =>
    select(selected.includes(one) ? selected.filter((each) => each !== one) : [...selected, one]);
  const tickAll = (): void => select(isAllTicked ? [] : items.map((item) => item.id));
  useShortcut({ keys: "j", label: "Next candidate", group: "Queue", repeats: true }, () => move(1));
  useShortcut({ keys: "k", label: "Previous candidate", group: "Queue", repeats: true }, () => move(-1));
  useShortcut({ keys: "x", label: "Select this candidate", group: "Queue" }, () => id && tick(id));
  useShortcut({ keys: "shift+x", label: "Select all that are listed", group: "Queue" }, tickAll);
  useShortcut({ keys: "escape", label: "Clear the selection", group: "Queue" }, () => select([]));

  const total = (query.data?.total ?? 0) - ((query.data?.items.length ?? 0) - items.length);
  return (
    <nav
      aria-label="Triage queue"
      className="flex min-h-0 flex-col bg-panel max-lg:max-h-80 max-lg:border-b lg:border-r"
    >
      <Tick
        aria-label="Select all that are listed"
        checked={isAllTicked}
        onChange={tickAll}
        className="border-b px-3.5 py-2 text-xs font-medium text-muted tabular-nums"
      >
        {query.data && (selected.length > 0 ? `${selected.length} of ${total} selected` : plural(total, "candidate"))}
      </Tick>
      {query.data && <JudgingNote judging={query.data.judging} />}
      <div className="min-h-0 flex-1 overflow-y-auto p-1.5">
        <Loaded query={query}>
          {() => (
            <ul>
              {items.map((item) => (
                <Row key={item.id} item={item} isTicked={selected.includes(item.id)} onTick={() => tick(item.id)} />
              ))}
            </ul>
          )}
        </Loaded>
        {showMore && (
          <Button tone="quiet" small className="mt-1 w-full" onClick={showMore}>
            Show more
          </Button>
        )}
      </div>
      <p className="flex items-center gap-1 border-t px-3.5 py-2 text-xs text-muted max-lg:hidden">
        <Key>J</Key>
        <Key>K</Key> move
        <span className="w-2" />
        <Key>X</Key> select
        <span className="w-2" />
        <Key>/</Key> search
      </p>
    </nav>
  );
}

function NothingToShow({ triage: { query, items, filter, undo } }: { triage: Triage }): ReactNode {
  const [view] = useView();
  if (!query.data || items.length > 0) return null;
  const undoing = undo && <UndoButton undo={undo} />;
  if (isFiltered(view) || view.show !== "open") {
    const widen =
      view.show === "all" ? (
        <Button onClick={() => filter(NO_FILTERS)}>Clear the filters</Button>
      ) : (
        <Button onClick={() => filter({ show: "all" })}>Look in all candidates</Button>
      );
    return (
      <Empty
        icon={SearchX}
        title="Nothing matches"
        action={
          <>
            {widen}
            {undoing}
          </>
        }
      >
        No candidate in this list passes the search and the filters.
      </Empty>
    );
  }
  const ways = (
    <>
      <ButtonLink tone="primary" href="/discover">
        Discover more
      </ButtonLink>
      <ButtonLink href="/import">Import</ButtonLink>
      {undoing}
    </>
  );
  return (
    <Empty icon={Inbox} title="The queue is clear" action={ways}>
      New candidates arrive here, ranked, each with the judge's reasons. Those that you keep are reproduced, and then
      await review.
    </Empty>
  );
}

/** The ranked queue, and beside it the open candidate's evidence and the judge's verdict. */
export function TriageFrame(): ReactNode {
  const triage = useTriage();
  const [{ id }] = useView();
  useShortcut({ keys: ["u", "mod+z"], label: "Undo", group: "Decide" }, () => triage.undo?.());
  return (
    <div className="flex flex-col lg:h-[calc(100dvh-3rem)]">
      <Filters triage={triage} />
      <div className="min-h-0 flex-1 lg:grid lg:grid-cols-[16rem_minmax(0,1fr)] xl:grid-cols-[19rem_minmax(0,1fr)]">
        <Queue triage={triage} />
        {id ? (
          <Candidate id={id} triage={triage} />
        ) : (
          <div className="self-center">
            <h1 className="sr-only">Triage</h1>
            <NothingToShow triage={triage} />
          </div>
        )}
      </div>
    </div>
  );
}
