"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import Link from "next/link";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { clip } from "@/server/domain/text";
import type { AuditEntry } from "@/server/views/accounts";
import { api } from "../api";
import { When } from "../ui/bits";
import { Button } from "../ui/button";
import { Card, Table } from "../ui/card";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { PageFrame, PageHeader } from "../ui/page";
import { OlderPager } from "../ui/paging";
import { Select } from "../ui/select";
import { subjectUrl } from "./subject-url";

const FILTER = {
  q: parseAsString,
  actor: parseAsString,
  action: parseAsString,
  since: parseAsString,
  until: parseAsString,
  before: parseAsInteger,
};
const SHORT = 90;

const asOptions = (values: readonly string[] = []): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, value]));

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

function EntryRow({ entry }: { entry: AuditEntry }): ReactNode {
  const href = subjectUrl(entry);
  return (
    <tr className="align-baseline *:!py-2">
      <td className="text-muted tabular-nums">
        <When at={entry.created_at} />
      </td>
      <td className="whitespace-nowrap">{clip(entry.actor, 40)}</td>
      <td className="font-mono text-xs whitespace-nowrap">{entry.action}</td>
      <td className="w-full min-w-64 wrap-anywhere">
        {href ? (
          <Link href={href} prefetch={false} className="link mr-2">
            {entry.subject}
          </Link>
        ) : (
          <span className="mr-2">{entry.subject}</span>
        )}
        <Detail detail={entry.detail} />
      </td>
    </tr>
  );
}

export function AuditPage(): ReactNode {
  const [filter, setFilter] = useQueryStates(FILTER);
  const input = Object.fromEntries(Object.entries(filter).filter(([, value]) => value));
  const query = useQuery(api.accounts.audit.queryOptions({ input, placeholderData: keepPreviousData }));
  const narrow = (name: keyof typeof FILTER, value: string | null): unknown =>
    setFilter({ [name]: value || null, before: null });
  const turnTo = (before: number | null): unknown => setFilter({ before }, { history: "push" });
  const older = query.data?.older ?? null;

  return (
    <PageFrame>
      <PageHeader title="Audit log">Every change, with who made it. An entry is never altered or removed.</PageHeader>
      <search className="flex flex-wrap gap-2">
        <input
          type="search"
          aria-label="Search subjects and details"
          placeholder="Search subjects and details"
          maxLength={500}
          value={filter.q ?? ""}
          onChange={(event) => narrow("q", event.target.value)}
          className="control flex-1 basis-56"
        />
        <Select
          label="Who"
          none="Anyone"
          value={filter.actor}
          options={asOptions(query.data?.actors)}
          className="sm:w-48"
          onChange={(actor) => narrow("actor", actor)}
        />
        <Select
          label="Action"
          none="Any action"
          value={filter.action}
          options={asOptions(query.data?.actions)}
          className="sm:w-48"
          onChange={(action) => narrow("action", action)}
        />
        {(["since", "until"] as const).map((name) => (
          <label key={name} className="flex items-center gap-2 pl-1 text-sm text-muted">
            {name === "since" ? "From" : "To"}
            <input
              type="date"
              max="9999-12-31"
              value={filter[name] ?? ""}
              onChange={(event) => narrow(name, event.target.value)}
              className="control w-36 text-ink"
            />
          </label>
        ))}
      </search>
      <Card title="Changes" actions={<OlderPager before={filter.before} older={older} onTurn={turnTo} />}>
        <Loaded query={query}>
          {({ entries, actors }) =>
            entries.length > 0 ? (
              <Table columns={["When", "Who", "Action", "Subject"]}>
                <tbody>
                  {entries.map((entry) => (
                    <EntryRow key={entry.id} entry={entry} />
                  ))}
                </tbody>
              </Table>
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
