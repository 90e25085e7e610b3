import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { TestName } from "@/components/review/workbench/before-and-after";
import { Tag } from "@/components/ui/bits";
import { Segmented } from "@/components/ui/form";
import { Card } from "@/components/ui/page";
import { StatusIcon } from "@/components/ui/status";
import { usePage } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import { failuresUnder, type Variant } from "@/server/engine/task";
import type { FairnessView } from "@/server/review";
import { type OpenRun, type ShownRun, WithCode } from "./run-dialog";

const MOST_COLUMNS = 12;
const PAGE = 40;

interface Row extends Pick<Variant, "patch_blob" | "change" | "run" | "suite"> {
  label: string;
  place: string | null;
  failing: ReadonlySet<string>;
  /** It passes and should not, or fails and should not. */
  isFinding: boolean;
}

const SHOULD_PASS: Record<string, boolean> = { gold: true, harmless: true, right: true, damaged: false, wrong: false };

function rowsOf({ probe, known, required, unfair }: Probed, gold: string): Row[] {
  const failures = failuresUnder(probe, { failToPass: required, passToPass: [] });
  const unsettled = new Set(unfair.map(({ need }) => need.patch_blob));
  const rows = probe.variants
    .filter(({ kind, loaded }) => loaded || kind !== "damaged")
    .map((variant): Row => {
      const { kind, patch_blob, path, lines } = variant;
      const label =
        kind === "known" ? (known.find((each) => each.patch_blob === patch_blob)?.label ?? "doubtful") : kind;
      const failing = new Set(failures(variant));
      const isFinding = kind === "harmless" ? unsettled.has(patch_blob) : SHOULD_PASS[label] === failing.size > 0;
      return { ...variant, label, place: path && `${path}:${lines[0]}`, failing, isFinding };
    });
  const first = { patch_blob: gold, change: "The gold patch", run: probe.gold, label: "gold", place: null };
  const inOrder = rows.toSorted(
    (a, b) => Number(b.isFinding) - Number(a.isFinding) || Number(a.place !== null) - Number(b.place !== null),
  );
  return [{ ...first, failing: new Set(), isFinding: false }, ...inOrder];
}

function Cell({
  passes,
  name,
  shown,
  open,
}: {
  passes: boolean;
  name: string;
  shown: ShownRun;
  open: OpenRun;
}): ReactNode {
  return (
    <td className="!p-0 text-center">
      <button
        type="button"
        title={`${name}. Open the run`}
        className="grid h-9 w-full min-w-9 place-items-center -outline-offset-2 hover:bg-sunken"
        onClick={() => open(shown)}
      >
        <StatusIcon state={passes ? "passed" : "failed"} label={`${name}: ${passes ? "passed" : "failed"}`} />
      </button>
    </td>
  );
}

export type Probed = FairnessView & { probe: NonNullable<FairnessView["probe"]> };

/** Every patch that was run, against the tests. Tests beyond the first few share a column. */
export function Grid({ fairness, gold, open }: { fairness: Probed; gold: string; open: OpenRun }): ReactNode {
  const [show, setShow] = useState<"findings" | "all">("all");
  const all = rowsOf(fairness, gold);
  const { shown, pager } = usePage(
    all.filter((row, place) => show === "all" || place === 0 || row.isFinding),
    PAGE,
  );
  const telling = fairness.required.filter((id) => all.some(({ failing }) => failing.has(id)));
  const named = [...new Set([...fairness.FAIL_TO_PASS, ...telling])].slice(0, MOST_COLUMNS);
  const others = fairness.required.filter((id) => !named.includes(id));
  const hasSuite = all.some(({ suite }) => suite);
  const filter = (
    <Segmented
      label="Patches"
      value={show}
      options={{ all: "All", findings: "Findings" }}
      onChange={(chosen) => setShow(chosen)}
    />
  );
  return (
    <Card title="Patches against tests" note="Each mark opens its run. A shaded row is a finding." actions={filter}>
      <div className="relative overflow-x-auto">
        <table className="data-table">
          <thead>
            <tr>
              <th scope="col">Patch</th>
              {named.map((id, place) => (
                <th key={id} scope="col" title={id} className="!px-0 text-center">
                  {place + 1}
                </th>
              ))}
              {others.length > 0 && (
                <th scope="col" className="!px-1.5 text-center whitespace-nowrap">{`${others.length} more`}</th>
              )}
              {hasSuite && (
                <th scope="col" className="!px-1.5 text-center">
                  Suite
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ label, place, change, patch_blob, run, suite, failing, isFinding }) => {
              const ofRow = { title: change, patch_blob, run };
              const failingOther = others.find((id) => failing.has(id));
              const suiteRun = suite?.runs.at(-1);
              return (
                <tr key={label + patch_blob} className={clsx(isFinding && "bg-warn-soft")}>
                  <td className="w-full min-w-56 !py-1.5 wrap-anywhere">
                    <Tag>{label}</Tag> <WithCode>{change}</WithCode>
                    {place && <span className="block font-mono text-xs text-muted">{place}</span>}
                  </td>
                  {named.map((test) => (
                    <Cell key={test} passes={!failing.has(test)} name={test} shown={{ ...ofRow, test }} open={open} />
                  ))}
                  {others.length > 0 && (
                    <Cell
                      passes={!failingOther}
                      name={plural(others.length, "other test")}
                      shown={{ ...ofRow, test: failingOther }}
                      open={open}
                    />
                  )}
                  {suite && suiteRun ? (
                    <Cell
                      passes={suite.failed.length === 0}
                      name="The suite"
                      shown={{ ...ofRow, run: suiteRun, test: suite.failed[0] }}
                      open={open}
                    />
                  ) : (
                    hasSuite && (
                      <td className="text-center text-muted" title="Not run">
                        –
                      </td>
                    )
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {pager}
      <ol
        aria-label="The tests"
        className="list-decimal space-y-0.5 border-t py-2.5 pr-4 pl-9 text-xs marker:text-muted"
      >
        {named.map((id) => (
          <li key={id}>
            <TestName id={id} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
