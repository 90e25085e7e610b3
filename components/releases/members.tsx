import Link from "next/link";
import type { ReactNode } from "react";
import type { ReleaseMember } from "@/server/views/releases";
import { pinnedInstanceUrl } from "../api";
import { Tag } from "../ui/bits";
import { Table } from "../ui/card";

export function Members({ members }: { members: readonly ReleaseMember[] }): ReactNode {
  return (
    <Table columns={["Instance", ["Repository", "max-sm:hidden"], "Split"]}>
      <tbody>
        {members
          .toSorted((a, b) => b.split.localeCompare(a.split))
          .map((member) => (
            <tr key={member.instance_id}>
              <td className="w-full wrap-anywhere">
                <Link href={pinnedInstanceUrl(member)} className="font-medium hover:underline">
                  {member.title}
                </Link>
                <p className="font-mono text-xs text-muted">{member.instance_id}</p>
              </td>
              <td className="whitespace-nowrap text-muted max-sm:hidden">{member.repo}</td>
              <td>
                <Tag>{member.split}</Tag>
              </td>
            </tr>
          ))}
      </tbody>
    </Table>
  );
}
