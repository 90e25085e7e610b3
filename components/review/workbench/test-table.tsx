import { FlaskConical } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/page";
import { StatusIcon, stateWord } from "@/components/ui/status";
import { Table } from "@/components/ui/table";
import type { TestGroup, TestStatus } from "@/server/engine/task";
import type { VerificationView } from "@/server/reproduce";

export const GROUPS: Record<TestGroup, [title: string, meaning: string]> = {
  fail_to_pass: ["FAIL_TO_PASS", "a patch must make these pass"],
  flaky: ["Flaky", "their results differed between runs, so they are in neither list"],
  pass_to_fail: ["Broken by the fix", "in neither list"],
  set_aside: [
    "Set aside",
    "they fail before the fix for a reason that no solver is told, or only in a related file, so they are in neither list",
  ],
  fail_to_fail: ["Failing on both sides", "in neither list"],
  pass_to_pass: ["PASS_TO_PASS", "a patch must keep these passing"],
  skipped: ["Skipped", "in neither list"],
};

/** The whole id, with the file in a quieter colour than the test's name. */
export function TestName({ id }: { id: string }): ReactNode {
  const [, file, name] = /^(.+?(?: > |::))(.*)$/s.exec(id) ?? [id, "", id];
  return (
    <span className="wrap-anywhere">
      <span className="text-muted">{file}</span>
      {name}
    </span>
  );
}

export function TestList({ ids, className }: { ids: readonly string[]; className: string }): ReactNode {
  return (
    <ul className={`max-h-96 divide-y overflow-y-auto ${className}`} tabIndex={ids.length > 8 ? 0 : undefined}>
      {ids.map((id) => (
        <li key={id} className="px-4 py-2">
          <TestName id={id} />
        </li>
      ))}
    </ul>
  );
}

function Runs({ statuses }: { statuses: readonly TestStatus[] }): ReactNode {
  const params = useSearchParams();
  const [first] = statuses;
  return (
    <span className="flex w-max max-w-48 flex-wrap items-center gap-0.5 whitespace-nowrap">
      {[...statuses.entries()].map(([index, status]) => (
        <Link
          key={index}
          scroll={false}
          prefetch={false}
          href={`?${new URLSearchParams({ ...Object.fromEntries(params), tab: "runs", run: String(index + 1) })}`}
        >
          <StatusIcon state={status} label={`Run ${index + 1}: ${stateWord(status)}. Open its log`} />
        </Link>
      ))}
      <span className="ml-1.5 text-muted">
        {first && statuses.every((status) => status === first) ? stateWord(first) : "Mixed"}
      </span>
    </span>
  );
}

export function TestTable({ verification: { tests, reason } }: { verification: VerificationView }): ReactNode {
  if (tests.length === 0) {
    return (
      <Empty icon={FlaskConical} title="No test results">
        {reason}
      </Empty>
    );
  }
  return (
    <div className="overflow-hidden rounded-lg border bg-panel">
      <Table columns={["Test", "Before the fix", "After the fix"]}>
        {Object.entries(GROUPS).map(([group, [title, meaning]]) => {
          const rows = tests.filter((test) => test.group === group);
          return (
            rows.length > 0 && (
              <tbody key={group}>
                <tr className="bg-sunken">
                  <th colSpan={3} scope="rowgroup" className="border-t !whitespace-normal">
                    <span className="font-semibold text-ink">{title}</span> · {rows.length} ·{" "}
                    <span className="font-normal">{meaning}</span>
                  </th>
                </tr>
                {rows.map(({ id, before, after, match }) => (
                  <tr key={id} className="align-top">
                    <td className="w-full min-w-56">
                      <TestName id={id} />
                      {match && match.verdict !== "matched" && (
                        <p className="mt-1 text-xs text-warn wrap-anywhere">{match.reason}</p>
                      )}
                    </td>
                    <td>
                      <Runs statuses={before} />
                    </td>
                    <td>
                      <Runs statuses={after} />
                    </td>
                  </tr>
                ))}
              </tbody>
            )
          );
        })}
      </Table>
    </div>
  );
}
