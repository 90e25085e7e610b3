import { useQuery } from "@tanstack/react-query";
import { Minus, Pencil, Plus } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, pinnedInstanceUrl } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Tag, TextLink } from "@/components/ui/bits";
import { Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { DataTable, useFirst, usePage } from "@/components/ui/table";
import type { DifferenceView, ReleaseMember } from "@/server/release";
import { byMonth, CHANGE_LABELS, countChanges } from "@/server/release/rules";
import { SealedTag } from "./notices";

/** A curator goes to the workbench, and anyone else to what was released. */
export function useInstanceUrl(): (pinned: { instance_id: string; verification_id: number }) => string {
  return useMay("curator")
    ? pinnedInstanceUrl
    : ({ instance_id, verification_id }) => `/instances/${instance_id}?verification=${verification_id}`;
}

export function Members({ members }: { members: readonly (ReleaseMember & { sealed?: boolean })[] }): ReactNode {
  const instanceUrl = useInstanceUrl();
  const { shown, pager } = usePage(members.toSorted((a, b) => b.split.localeCompare(a.split)));
  return (
    <>
      <DataTable rows={shown}>
        {(column) => [
          column("Instance", "w-full wrap-anywhere", (member) => (
            <>
              <Link href={instanceUrl(member)} className="font-medium hover:underline">
                {member.title}
              </Link>
              <p className="font-mono text-xs text-muted">{member.instance_id}</p>
            </>
          )),
          column("Repository", "whitespace-nowrap text-muted max-sm:hidden", (member) => member.repo),
          column("Split", "whitespace-nowrap", (member) => (
            <>
              <Tag>{member.split}</Tag> {member.sealed && <SealedTag />}
            </>
          )),
        ]}
      </DataTable>
      {pager}
    </>
  );
}

const KINDS = {
  Added: [Plus, "text-good"],
  Changed: [Pencil, "text-warn"],
  Dropped: [Minus, "text-bad"],
} as const;

const FIRST_ROWS = 8;

interface RowProps {
  kind: keyof typeof KINDS;
  member: ReleaseMember;
  href: string;
  children?: ReactNode;
}

function Row({ kind, member, href, children }: RowProps): ReactNode {
  const [Icon, colour] = KINDS[kind];
  return (
    <li className="flex items-baseline gap-3 px-4 py-2.5 text-sm">
      <span className="flex shrink-0 items-baseline gap-1.5 text-muted sm:w-20">
        <Icon className={`size-3.5 shrink-0 translate-y-0.5 ${colour}`} />
        <span className="max-sm:sr-only">{kind}</span>
      </span>
      <div className="min-w-0 flex-1 wrap-anywhere">
        <Link href={href} className="font-medium hover:underline">
          {member.title}
        </Link>
        <p className="font-mono text-xs text-muted">{member.instance_id}</p>
        {children && <p className="mt-1">{children}</p>}
      </div>
      <Tag>{member.split}</Tag>
    </li>
  );
}

export function Group({ title, rows }: { title: string; rows: ReactNode[] }): ReactNode {
  const [shown, showAll] = useFirst(rows, "instance", FIRST_ROWS);
  if (rows.length === 0) return null;
  return (
    <section aria-label={title} className="border-b last:border-b-0">
      <h3 className="border-b bg-sunken px-4 py-1.5 text-xs font-medium text-muted">
        {title} · {rows.length}
      </h3>
      <ul className="divide-y">{shown}</ul>
      {showAll}
    </section>
  );
}

export function Difference({ difference }: { difference: DifferenceView }): ReactNode {
  const instanceUrl = useInstanceUrl();
  const isCurator = useMay("curator");
  const addedRow = (member: ReleaseMember): ReactNode => (
    <Row key={member.instance_id} kind="Added" member={member} href={instanceUrl(member)} />
  );
  const changedRow = (member: DifferenceView["changed"][number]): ReactNode => (
    <Row key={member.instance_id} kind="Changed" member={member} href={instanceUrl(member)}>
      New {new Intl.ListFormat("en-GB").format(member.parts.map((part) => CHANGE_LABELS[part]))}.{" "}
      {isCurator ? (
        <TextLink href={`/review/${member.instance_id}?tab=rounds`}>See its history</TextLink>
      ) : (
        <TextLink href={instanceUrl({ ...member, ...member.before })}>See it in {difference.since}</TextLink>
      )}
    </Row>
  );
  const droppedRow = (member: DifferenceView["dropped"][number]): ReactNode => (
    <Row
      key={member.instance_id}
      kind="Dropped"
      member={member}
      href={isCurator ? `/review/${member.instance_id}` : instanceUrl(member)}
    >
      {member.reason}
    </Row>
  );
  return (
    <>
      {byMonth(difference).map(({ title, added, changed }) => (
        <Group key={title} title={title} rows={[...changed.map(changedRow), ...added.map(addedRow)]} />
      ))}
      <Group title={`Dropped since ${difference.since}`} rows={difference.dropped.map(droppedRow)} />
    </>
  );
}

/** The first release has none. */
export function ReleaseDifference({ name }: { name: string }): ReactNode {
  const query = useQuery(api.releases.difference.queryOptions({ input: { name } }));
  const { data } = query;
  if (data?.since === null) return null;
  const note = data && (
    <>
      Since <TextLink href={`/releases/${data.since}`}>{data.since}</TextLink>: {countChanges(data)}; {data.unchanged}{" "}
      as before.
    </>
  );
  return (
    <Card title="What changed" note={note} className="[&>header:last-child]:border-b-0">
      <Loaded query={query}>{(difference) => <Difference difference={difference} />}</Loaded>
    </Card>
  );
}
