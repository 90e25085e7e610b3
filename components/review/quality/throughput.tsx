import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { TextLink, When } from "@/components/ui/bits";
import { Card, Headlines } from "@/components/ui/page";
import { DataTable } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { ThroughputView } from "@/server/review";
import { type ReviewFilter, timeLabel } from "@/server/review/rules";
import { Count, dayLabel, periodLabel, reviewsUrl } from "./parts";

type Props = { throughput: ThroughputView };

export function Headline({ throughput }: Props): ReactNode {
  const { reviews, curators, hidden, settled, timed, median_seconds, waiting } = throughput;
  return (
    <Headlines
      label="In all"
      figures={[
        {
          label: "Reviews",
          value: String(reviews),
          note: `by ${plural(curators.length, "curator")}${hidden > 0 ? `, ${hidden} still blind` : ""}`,
          href: reviewsUrl(),
        },
        {
          label: "Settled",
          value: String(settled.approved + settled.rejected),
          note: `${settled.approved} approved, ${settled.rejected} rejected`,
          href: reviewsUrl({ show: "settled" }),
        },
        {
          label: "Median time",
          value: timed > 0 ? timeLabel(median_seconds) : "–",
          note: timed > 0 ? `a review, of ${timed} timed` : "Reviews in the browser are timed",
          href: timed > 0 ? reviewsUrl({ show: "timed" }) : undefined,
        },
        {
          label: "Waiting",
          value: String(waiting.unreviewed + waiting.under_review + waiting.disputed),
          note: (
            <>
              <Count of={waiting.unreviewed} filter={{ show: "unreviewed" }} /> new,{" "}
              <Count of={waiting.under_review} filter={{ show: "under_review" }} /> under review,{" "}
              <Count of={waiting.disputed} filter={{ show: "disputed" }} /> disputed
            </>
          ),
          href: reviewsUrl({ show: "waiting" }),
        },
      ]}
    />
  );
}

const SERIES = [
  { show: "reviews", name: "Reviews", noun: "review", look: "bg-accent-fill" },
  { show: "settled", name: "Instances settled", noun: "settled instance", look: "border border-accent bg-accent-soft" },
] as const;
const MOST_TICKS = 7;

/** Its bars are links and not a drawing, so the keyboard reaches each one's reviews. */
export function OverTime({ throughput: { unit, periods } }: Props): ReactNode {
  const tallest = Math.max(1, ...periods.flatMap(({ reviews, settled }) => [reviews, settled]));
  const tickEvery = Math.ceil(periods.length / MOST_TICKS);
  const tick =
    unit === "month" ? ({ month: "short", year: "numeric" } as const) : ({ day: "numeric", month: "short" } as const);
  return (
    <Card
      title={`Throughput by ${unit}`}
      actions={SERIES.map(({ name, look }) => (
        <span key={name} className="ml-2 flex items-center gap-1.5 text-xs text-muted">
          <span className={clsx("size-2.5 rounded-xs", look)} />
          {name}
        </span>
      ))}
    >
      {/* Reversed, so that a narrow screen starts at the newest end. */}
      <div className="flex flex-row-reverse overflow-x-auto">
        <ol className="flex min-w-xl flex-1 gap-1 px-6 pt-7 pb-8">
          {periods.map(({ from, to, ...counts }, index) => (
            <li key={from} className="relative flex h-32 min-w-0 flex-1 items-end justify-center gap-px border-b">
              {SERIES.map(
                ({ show, noun, look }) =>
                  counts[show] > 0 && (
                    <Link
                      key={show}
                      href={reviewsUrl({ show, from, to })}
                      prefetch={false}
                      title={`${plural(counts[show], noun)}, ${periodLabel({ from, to })}`}
                      aria-label={`${plural(counts[show], noun)}, ${periodLabel({ from, to })}`}
                      className={clsx("relative min-h-1 max-w-6 flex-1 rounded-t-xs hover:brightness-110", look)}
                      style={{ height: `${(counts[show] / tallest) * 100}%` }}
                    >
                      {(periods.length <= 24 || counts[show] === tallest) && (
                        <span className="absolute bottom-full left-1/2 -translate-x-1/2 text-[11px] text-muted tabular-nums">
                          {counts[show]}
                        </span>
                      )}
                    </Link>
                  ),
              )}
              {(periods.length - 1 - index) % tickEvery === 0 && (
                <span className="absolute top-full mt-1.5 text-xs whitespace-nowrap text-muted">
                  {dayLabel(from, tick)}
                </span>
              )}
            </li>
          ))}
        </ol>
      </div>
    </Card>
  );
}

export function Curators({ throughput: { curators, hidden } }: Props): ReactNode {
  const counted =
    (figure: "reviews" | "approved" | "rejected" | "hidden", filter?: Partial<ReviewFilter>) =>
    (own: (typeof curators)[number]): ReactNode => (
      <Count of={own[figure]} filter={{ reviewer: own.reviewer, ...filter }} />
    );
  return (
    <Card title="By curator">
      <DataTable rows={curators}>
        {(column) => [
          column("Curator", "min-w-40 font-medium wrap-anywhere", ({ reviewer }) => reviewer),
          column("Reviews", "text-right", counted("reviews")),
          column("Approved", "text-right", counted("approved", { answer: "approve" })),
          column("Rejected", "text-right", counted("rejected", { answer: "reject" })),
          ...(hidden > 0 ? [column("Still blind", "text-right", counted("hidden", { show: "blind" }))] : []),
          column("Median time", "text-right whitespace-nowrap", ({ reviewer, timed, median_seconds }) =>
            timed > 0 ? (
              <TextLink href={reviewsUrl({ reviewer, show: "timed" })}>{timeLabel(median_seconds)}</TextLink>
            ) : (
              <span className="text-muted">not timed</span>
            ),
          ),
          column("Latest", "text-right text-muted", ({ last_at }) => <When at={last_at} />),
        ]}
      </DataTable>
    </Card>
  );
}
