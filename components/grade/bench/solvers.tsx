import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { Cells } from "@/components/grade/systems/cells";
import { Tag } from "@/components/ui/bits";
import { Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { useFirst } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import { systemUrl } from "@/server/grade/rules";
import type { Split } from "@/server/platform/rules";

const FIRST_ROWS = 10;

export function Solvers({ id, release, split }: { id: string; release: string; split: Split }): ReactNode {
  const query = useQuery(api.boards.solvers.queryOptions({ input: { name: release, id } }));

  const all = query.data ?? [];
  const solved = all.filter(({ cells }) => cells.some(({ state }) => state === "resolved")).length;
  const [shown, showAll] = useFirst(all, "system", FIRST_ROWS);
  return (
    <Card title="Who solved it" note={all.length > 0 && `${solved} of ${plural(all.length, "system")} on ${release}.`}>
      <Loaded query={query}>
        {() => (
          <ul className="divide-y text-sm">
            {shown.map(({ name, predates_cutoff, cells }) => (
              <li key={name} className="grid gap-x-4 gap-y-1 px-4 py-2.5 sm:grid-cols-2">
                <span className="min-w-0 wrap-anywhere">
                  <Link
                    prefetch={false}
                    href={systemUrl({ name: release, split }, name)}
                    className="font-medium hover:underline"
                  >
                    {name}
                  </Link>{" "}
                  {predates_cutoff && <Tag>Before its cutoff</Tag>}
                </span>
                <Cells cells={cells} of={name} />
              </li>
            ))}
            {all.length === 0 && <li className="px-4 py-3 text-muted">No system has been ranked on {release} yet.</li>}
          </ul>
        )}
      </Loaded>
      {showAll}
    </Card>
  );
}
