import Link from "next/link";
import type { ReactNode } from "react";
import { pinnedInstanceUrl } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Tag } from "@/components/ui/bits";
import { DataTable, usePage } from "@/components/ui/table";
import type { ReleaseMember } from "@/server/release";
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
