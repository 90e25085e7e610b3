"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, withoutBlanks } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { asOptions, DayInput, SearchBox, Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable, OlderPager } from "@/components/ui/table";
import { clip } from "@/server/engine/base";
import type { AuditEntry } from "@/server/platform";

const SETTING_PAGES: Record<string, string> = {
  allow_unisolated: "/system",
  audit_percent: "/judge",
  discovery_rules: "/discover",
  discovery_started_at: "/discover",
  health_every_days: "/releases",
  review_policy: "/review",
};

/** Where to see what an entry changed, by the first word of its action. */
function subjectUrl({ action, subject, detail }: AuditEntry): string | null {
  const id = encodeURIComponent(subject);
  const member = `/team?member=${id}`;
  const instance = `/review/${id}`;
  const urls: Record<string, string | null> = {
    account: member,
    session: member,
    token: member,
    invitation: member,
    candidate: /import|paste|trace|merge/.test(action) ? `/triage?show=all&id=${id}` : `/candidates/${id}`,
    instance,
    review: instance,
    comment: instance,
    agent: "/agents",
    run: `/agents/runs/${id}`,
    skill: action === "skill.save" ? `/agents/skills/${id}` : "/agents/skills",
    experiment: `/agents/experiments/${id}`,
    promotion: `/agents/current?agent=${id}`,
    loop: `/agents/current?agent=${id}`,
    board: `/leaderboard?release=${id}`,
    entry: `/leaderboard/system?private=true&system=${id}`,
    patch: `/confirm?show=decided&id=${id}`,
    erratum: `/errata/${id}`,
    guard: `/guard/${id}`,
    health: "/releases",
    job: `/jobs/${id}`,
    judge: "/judge",
    mine: `/discover/${id}`,
    model: detail.call_id ? `/calls/${Number(detail.call_id)}` : "/settings",
    prediction: `/predictions/${id}`,
    publication: "/releases",
    release: `/releases/${id}`,
    repository: `/discover?q=${id}`,
    setting: SETTING_PAGES[subject] ?? null,
    source: "/discover",
    submission: `/submissions/${id}`,
    triage: `/triage?show=all${Array.isArray(detail.ids) ? `&id=${encodeURIComponent(detail.ids[0])}` : ""}`,
  };
  return urls[action.split(".")[0] ?? ""] ?? null;
}

const FILTER = {
  q: parseAsString,
  actor: parseAsString,
  action: parseAsString,
  since: parseAsString,
  until: parseAsString,
  before: parseAsInteger,
};
const SHORT = 90;
const ROW =
  "align-baseline sm:*:!py-2 max-sm:flex max-sm:flex-wrap max-sm:items-baseline max-sm:gap-x-3 max-sm:border-t max-sm:px-4 max-sm:py-2 max-sm:first:border-0 max-sm:*:!border-0 max-sm:*:!p-0";

function Detail({ detail }: Pick<AuditEntry, "detail">): ReactNode {
  const text = Object.entries(detail)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");
  if (text.length <= SHORT) return <span className="text-xs text-muted">{text}</span>;
  const brief = text.replace(/\b([0-9a-f]{12})[0-9a-f]{52}\b/g, "$1");
  return (
    <details className="group text-xs text-muted">
      <summary>
        <span className="group-open:sr-only">{clip(brief, SHORT)}</span>
      </summary>
      {text}
    </details>
  );
}

function Subject({ entry }: { entry: AuditEntry }): ReactNode {
  const href = subjectUrl(entry);
  return (
    <>
      {href ? (
        <TextLink href={href} prefetch={false} className="mr-2">
          {entry.subject}
        </TextLink>
      ) : (
        <span className="mr-2">{entry.subject}</span>
      )}
      <Detail detail={entry.detail} />
    </>
  );
}

export function AuditPage(): ReactNode {
  const [filter, setFilter] = useQueryStates(FILTER);
  const input = withoutBlanks(filter);
  const query = useQuery(api.accounts.audit.queryOptions({ input, placeholderData: keepPreviousData }));
  const narrow = (name: keyof typeof FILTER, value: string | null): unknown =>
    setFilter({ [name]: value || null, before: null });
  const bound = (name: "actor" | "action") => ({
    value: filter[name],
    className: "sm:w-48",
    onChange: (value: string | null) => narrow(name, value),
  });
  const turnTo = (before: number | null): unknown => setFilter({ before }, { history: "push" });
  const older = query.data?.older ?? null;

  return (
    <PageFrame>
      <PageHeader title="Audit log">Every change, with who made it. An entry is never altered or removed.</PageHeader>
      <search className="flex flex-wrap gap-2">
        <SearchBox
          label="Search subjects and details"
          maxLength={500}
          value={filter.q ?? ""}
          onValue={(text) => narrow("q", text)}
          className="flex-1 basis-56"
        />
        <Select label="Who" none="Anyone" options={asOptions(query.data?.actors)} {...bound("actor")} />
        <Select label="Action" none="Any action" options={asOptions(query.data?.actions)} {...bound("action")} />
        {(["since", "until"] as const).map((name) => (
          <label key={name} className="flex items-center gap-2 pl-1 text-sm text-muted">
            {name === "since" ? "From" : "To"}
            <DayInput value={filter[name]} onChange={(day) => narrow(name, day)} className="w-36 text-ink" />
          </label>
        ))}
      </search>
      <Card
        title="Changes"
        className="max-sm:[&_thead]:hidden"
        actions={<OlderPager before={filter.before} older={older} onTurn={turnTo} />}
      >
        <Loaded query={query}>
          {({ entries, actors }) =>
            entries.length > 0 ? (
              <DataTable rows={entries} rowClass={ROW}>
                {(column) => [
                  column("When", "text-muted tabular-nums", ({ created_at }) => <When at={created_at} />),
                  column("Who", "whitespace-nowrap", ({ actor }) => clip(actor, 40)),
                  column("Action", "font-mono text-xs whitespace-nowrap", ({ action }) => action),
                  column("Subject", "w-full wrap-anywhere sm:min-w-64", (entry) => <Subject entry={entry} />),
                ]}
              </DataTable>
            ) : actors.length > 0 ? (
              <Empty
                icon={ScrollText}
                title="No change matches"
                action={<Button onClick={() => setFilter(null)}>Clear the filters</Button>}
              >
                Days are counted in UTC.
              </Empty>
            ) : (
              <Empty icon={ScrollText} title="Nothing has changed yet">
                Adding a bug, a review or an account makes an entry.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </PageFrame>
  );
}
