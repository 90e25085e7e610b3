import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Tag } from "@/components/ui/bits";
import { type Column, Table, useFirst } from "@/components/ui/table";
import { percent, plural } from "@/server/engine/base";
import {
  type BoardChoice,
  intervalOf,
  MEASURE_LOOKS,
  MEASURES,
  meanInWords,
  type Standing,
  systemUrl,
  tally,
} from "@/server/grade/rules";
import { rankLabel } from "@/server/platform/rules";

const FIRST_ROWS = 30;
const WIDE = "text-right max-sm:hidden";
const WIDEST = "text-right max-lg:hidden";

const Under = ({ children, className }: { children: ReactNode; className?: string }): ReactNode => (
  <span className={clsx("block text-xs font-normal text-muted", className)}>{children}</span>
);

/** With nothing decided there is no rate to give, and 0% would read as a verdict. */
export function Correct({ correct }: { correct: NonNullable<Standing["correct"]> }): ReactNode {
  const { rate, confirmed, incorrect, pending } = correct;
  return pending > 0 && confirmed + incorrect === 0 ? (
    <span className="font-normal text-muted">{pending} pending</span>
  ) : (
    <>
      {pending > 0 && "≥ "}
      {percent(rate)}
      <Under>{pending > 0 ? `${pending} pending` : `${confirmed} confirmed`}</Under>
    </>
  );
}

function columnsOf(isGraded: boolean): Column<Standing>[] {
  return [
    [
      isGraded ? "Plausible" : "Resolved",
      "text-right font-semibold",
      (entry) => (
        <>
          {percent(entry.rate)}
          <Under>{tally(entry)}</Under>
          <Under className="sm:hidden">{intervalOf(entry).replace("% to ", "–")}</Under>
        </>
      ),
    ],
    ["95% interval", `${WIDE} text-muted`, intervalOf],
    ["Correct", "text-right font-semibold", ({ correct }) => correct && <Correct correct={correct} />],
    [
      "After cutoff",
      WIDE,
      ({ after_cutoff: later, training_cutoff }) =>
        training_cutoff && (
          <>
            {later ? percent(later.rate) : "–"}
            <Under>{later ? tally(later) : "none later"}</Under>
          </>
        ),
    ],
    ...MEASURES.map(
      (measure): Column<Standing> => [
        MEASURE_LOOKS[measure].title,
        measure === "cost_usd" ? WIDE : WIDEST,
        (entry) => entry[measure] && meanInWords(measure, entry[measure]),
      ],
    ),
    [
      "Right files",
      WIDEST,
      ({ located }) =>
        located.file && (
          <>
            {percent(located.file.rate)}
            {located.function && <Under>functions {percent(located.function.rate)}</Under>}
          </>
        ),
    ],
  ];
}

function About({ entry }: { entry: Standing }): ReactNode {
  const { name, agent, model, runs, pass_at, carried_from, missing, correct, withdrawn_runs } = entry;
  const facts = [
    ...[agent, model].filter((part) => part && !name.includes(part)),
    runs > 1 && `mean of ${runs} runs, pass@${runs} ${percent(pass_at.at(-1) ?? 0)}`,
    carried_from && `carried over from ${carried_from.release}`,
    missing > 0 && `${missing} missing`,
    withdrawn_runs > 0 && `${plural(withdrawn_runs, "run")} withdrawn`,
  ];
  const tags = [
    entry.private && "Private",
    entry.discrepancies.length > 0 && "Totals disagree",
    correct?.near_copies && plural(correct.near_copies, "near copy", "near copies"),
  ];
  return (
    <>
      {tags.map(
        (tag) =>
          Boolean(tag) && (
            <span key={String(tag)}>
              {" "}
              <Tag>{tag}</Tag>
            </span>
          ),
      )}
      <Under>{facts.filter(Boolean).join(" · ")}</Under>
    </>
  );
}

interface RatesTableProps {
  entries: readonly Standing[];
  choice: BoardChoice;
  isGraded: boolean;
}

/** A column that is empty for every entry is left out. Each row opens its system. */
export function RatesTable({ entries, choice, isGraded }: RatesTableProps): ReactNode {
  const columns = columnsOf(isGraded).filter(([, , read]) => entries.some(read));
  const [shown, showAll] = useFirst(entries, "system", ({ control }, at) => at < FIRST_ROWS || Boolean(control));
  const titles = columns.map(([title, className]) => [title, className.replace(/ (font|text)-\w+$/, "")] as const);
  return (
    <>
      <Table columns={["Rank", ["System", "max-sm:!px-0"], ...titles]}>
        <tbody>
          {shown.map((entry) => (
            <tr
              key={entry.name}
              className={clsx("relative hover:bg-sunken", entry.control && "bg-sunken/60 text-muted")}
            >
              <td className="whitespace-nowrap tabular-nums">{rankLabel(entry)}</td>
              <td className="w-full wrap-anywhere max-sm:!px-0">
                <Link
                  prefetch={false}
                  href={systemUrl(choice, entry.name)}
                  className="font-medium after:absolute after:inset-0 hover:underline"
                >
                  {entry.name}
                </Link>
                <About entry={entry} />
              </td>
              {columns.map(([title, className, read]) => (
                <td key={title} className={clsx("whitespace-nowrap", className)}>
                  {read(entry)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      {showAll}
    </>
  );
}
