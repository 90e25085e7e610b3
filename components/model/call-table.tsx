import Link from "next/link";
import type { ReactNode } from "react";
import type { CallSummary } from "@/server/views/model";
import { When } from "../ui/bits";
import { Table } from "../ui/card";
import { Status } from "../ui/status";
import { callState, costText, tokensText } from "./call";

export function CallTable({ calls }: { calls: readonly CallSummary[] }): ReactNode {
  return (
    <Table
      columns={["Call", "Outcome", "Prompt", "Answered by", ["Tokens", "text-right"], ["Cost", "text-right"], "Sent"]}
    >
      <tbody className="whitespace-nowrap">
        {calls.map((call) => (
          <tr key={call.id}>
            <td>
              <Link href={`/calls/${call.id}`} className="link tabular-nums" aria-label={`Call ${call.id}`}>
                {call.id}
              </Link>
            </td>
            <td>
              <Status state={callState(call)} />
            </td>
            <td>{call.prompt_version}</td>
            <td className="max-w-56 truncate">{call.model}</td>
            <td className="text-right">{tokensText(call)}</td>
            <td className="text-right">{costText(call)}</td>
            <td className="text-muted">
              <When at={call.created_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
