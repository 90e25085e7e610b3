import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Status, stateWord } from "@/components/ui/status";
import { DataTable, Pager, Table } from "@/components/ui/table";
import { clip } from "@/server/engine/base";
import {
  type BoardChoice,
  describeCell,
  type Figure,
  predates,
  stateAt,
  systemUrl,
  tableOf,
} from "@/server/grade/rules";
import { cellUrl } from "./picture";

const PAGE = { instances: 25, systems: 8 };

/** Instances down and systems across, a page of each at a time. A cell opens its patch and log. */
function MatrixTable({
  figure: { rows, columns },
  choice,
}: {
  figure: Figure<"matrix">;
  choice: BoardChoice;
}): ReactNode {
  const [down, setDown] = useState(0);
  const [across, setAcross] = useState(0);
  const systems = rows.slice(across, across + PAGE.systems);
  return (
    <>
      <Table columns={["Instance", ...systems.map(({ name }, at) => `${across + at + 1}. ${clip(name, 24)}`)]}>
        <tbody>
          {[...columns.entries()].slice(down, down + PAGE.instances).map(([at, instance]) => (
            <tr key={instance.instance_id}>
              <td className="min-w-44 font-mono text-xs wrap-anywhere">{instance.instance_id}</td>
              {systems.map((row) => {
                const state = row.outcomes.length === 1 ? stateAt(row.outcomes[0] ?? "", at) : null;
                return (
                  <td key={row.name} className="relative whitespace-nowrap hover:bg-sunken">
                    <Link
                      prefetch={false}
                      href={cellUrl(choice, row.name, instance.instance_id, row.prediction_ids[at])}
                      aria-label={`${state ? stateWord(state) : describeCell(row, at)}: ${row.name} on ${instance.instance_id}`}
                      className="after:absolute after:inset-0"
                    >
                      {state ? <Status state={state} /> : describeCell(row, at)}
                    </Link>
                    {predates(instance, row.training_cutoff) && (
                      <span className="block text-xs text-muted">Before its cutoff</span>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </Table>
      <Pager what="Instances" offset={down} size={PAGE.instances} total={columns.length} onChange={setDown} />
      <Pager what="Systems" offset={across} size={PAGE.systems} total={rows.length} onChange={setAcross} />
    </>
  );
}

export function FigureTable({ figure, choice }: { figure: Figure; choice: BoardChoice }): ReactNode {
  if (figure.kind === "matrix") return <MatrixTable key={figure.scope} figure={figure} choice={choice} />;
  const { header, rows } = tableOf(figure, "reader");
  const [first = "", ...titles] = header;
  return (
    <DataTable rows={rows}>
      {(column) => [
        column(first, "w-full min-w-40 wrap-anywhere", ([name = ""]) => (
          <Link prefetch={false} href={systemUrl(choice, name)} className="font-medium hover:underline">
            {name}
          </Link>
        )),
        ...titles.map((title, at) => column(title, "text-right", (row) => row[at + 1])),
      ]}
    </DataTable>
  );
}
