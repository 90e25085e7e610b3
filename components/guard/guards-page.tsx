"use client";

import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { isActive } from "@/server/domain/states";
import type { GuardSummary } from "@/server/views/health";
import { api, pollWhile } from "../api";
import { When } from "../ui/bits";
import { Card, Table } from "../ui/card";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { PageFrame, PageHeader } from "../ui/page";
import { Status } from "../ui/status";
import { GuardForm } from "./guard-form";

function Guards({ all }: { all: readonly GuardSummary[] }): ReactNode {
  if (all.length === 0) {
    return (
      <Empty icon={ShieldCheck} title="No commit has been guarded yet">
        Give a repository above. Its maintainers can do the same in their own CI, with <code>bugsmith guard</code>.
      </Empty>
    );
  }
  return (
    <Table columns={["Commit", "Result", ["Started", "max-sm:hidden"]]}>
      <tbody>
        {all.map(({ id, repo, ref, commit, state, reason, created_at }) => (
          <tr key={id}>
            <td className="w-full wrap-anywhere">
              <Link href={`/guard/${id}`} className="link font-medium">
                {repo} at {commit?.slice(0, 7) ?? ref}
              </Link>
              <p className="text-muted">{reason}</p>
            </td>
            <td>
              <Status state={state} />
            </td>
            <td className="text-muted max-sm:hidden">
              <When at={created_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function GuardsPage(): ReactNode {
  const query = useQuery(
    api.guards.list.queryOptions({
      refetchInterval: ({ state }) => pollWhile(state.data?.some((each) => isActive(each.state))),
    }),
  );
  return (
    <PageFrame narrow>
      <PageHeader title="Guard a commit" back={{ href: "/releases", label: "Releases" }}>
        Run a repository's released tests on a new commit, to see whether any of its bugs is back.
      </PageHeader>
      <Card title="What to test">
        <GuardForm />
      </Card>
      <Card title="Latest">
        <Loaded query={query}>{(all) => <Guards all={all} />}</Loaded>
      </Card>
    </PageFrame>
  );
}
