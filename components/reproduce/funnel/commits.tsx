import Link from "next/link";
import type { ReactNode } from "react";
import { Card, List, Nothing } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { Pager } from "@/components/ui/table";
import { PASSED_OVER } from "@/server/collect/rules";
import { visible } from "@/server/engine/base";
import type { FunnelView } from "@/server/reproduce";

import { type FunnelGroup, groupLabel } from "@/server/reproduce/rules";

export const A_PAGE = 50;

type Item = FunnelView["items"][number];

function pageOf({ id, state, instance_id }: NonNullable<Item["candidate"]>): string {
  return state === "verified" ? `/review/${instance_id}` : `/candidates/${id}`;
}

function CommitRow({ item, site, withReason }: { item: Item; site: string | null; withReason: boolean }): ReactNode {
  const { commit, title, committed_at, passed_over, candidate } = item;
  const hasMissed = candidate?.state === "error" || candidate?.state === "not_reproduced";
  return (
    <li className="flex items-start gap-4 px-4 py-2 text-sm">
      <div className="min-w-0 flex-1 wrap-anywhere">
        {candidate ? (
          <Link prefetch={false} href={pageOf(candidate)} className="font-medium hover:underline">
            {visible(title)}
          </Link>
        ) : (
          visible(title)
        )}
        <p className="text-xs text-muted tabular-nums">
          <a
            href={site ? `${site}/commit/${commit}` : undefined}
            target="_blank"
            rel="noreferrer"
            className="font-mono [&[href]]:hover:underline"
          >
            {commit.slice(0, 7)}
          </a>
          {` · ${committed_at.slice(0, 10)}`}
          {withReason && passed_over && ` · ${PASSED_OVER[passed_over]}`}
        </p>
        {hasMissed && <p className="line-clamp-2 text-xs text-muted">{visible(candidate.reason)}</p>}
      </div>
      {candidate && <Status state={candidate.state} />}
    </li>
  );
}

interface CommitsProps {
  show: FunnelGroup;
  funnel: FunnelView;
  offset: number;
  actions: ReactNode;
  onTurn(offset: number): void;
}

export function Commits({ show, funnel: { items, total, mine }, offset, actions, onTurn }: CommitsProps): ReactNode {
  return (
    <Card title={groupLabel(show)} actions={actions}>
      {items.length === 0 && <Nothing>There are none.</Nothing>}
      <List of={items}>
        {(item) => <CommitRow key={item.commit} item={item} site={mine.site} withReason={show === "commits"} />}
      </List>
      <Pager offset={offset} size={A_PAGE} total={total} onChange={onTurn} />
    </Card>
  );
}
