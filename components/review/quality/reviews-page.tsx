"use client";

import { keepPreviousData } from "@tanstack/react-query";
import clsx from "clsx";
import { EyeOff, ListChecks, X } from "lucide-react";
import Link from "next/link";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, pinnedInstanceUrl, usePolled } from "@/components/api";
import { Tag, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, List, PageFrame, PageHeader } from "@/components/ui/page";
import { type State, Status } from "@/components/ui/status";
import { Pager } from "@/components/ui/table";
import { clip, plural } from "@/server/engine/base";
import type { ListedReview, ReviewListView } from "@/server/review";
import {
  answerTo,
  MOST_LISTED,
  PROGRESS_WORDS,
  type Progress,
  QUESTION_NAMES,
  type QualityFilter,
  TOPICS,
  type Topic,
  timeLabel,
} from "@/server/review/rules";
import { answerLabel, BACK, FILTER, periodLabel } from "./parts";

const LOOKS: Record<Progress, State> = {
  unreviewed: "new",
  under_review: "new",
  disputed: "split",
  approved: "approved",
  rejected: "rejected",
  unverified: "skipped",
  replaced: "skipped",
};

function Review({ review, topic }: { review: ListedReview; topic: Topic }): ReactNode {
  const { reviewer, opinion, kind, withdrawn, seconds, imported_from, created_at } = review;
  const answers = QUESTION_NAMES.flatMap((name) => {
    const answer = opinion && answerTo(name, { reviewer, ...opinion });
    return answer ? { name, text: `${TOPICS[name].label}: ${answerLabel(name, answer)}` } : [];
  });
  return (
    <li className="grid gap-x-4 gap-y-0.5 text-sm md:grid-cols-[13rem_6.5rem_1fr_auto]">
      <span className="wrap-anywhere">{reviewer}</span>
      <span>
        {opinion ? (
          <Status state={opinion.decision === "approve" ? "approved" : "rejected"} />
        ) : (
          <span className="inline-flex items-center gap-1.5 align-top text-muted">
            <EyeOff aria-hidden className="size-4" />
            Still blind
          </span>
        )}
      </span>
      <div className="min-w-0">
        {opinion?.note && <p className="line-clamp-3 whitespace-pre-line wrap-anywhere">{opinion.note}</p>}
        <p className="flex flex-wrap items-center gap-x-3 text-xs leading-5 text-muted">
          {kind === "adjudication" && <Tag>adjudication</Tag>}
          {withdrawn && <Tag>undone</Tag>}
          {answers.map(({ name, text }) => (
            <span key={name} className={clsx(name === topic && "font-semibold text-ink")}>
              {text}
            </span>
          ))}
        </p>
      </div>
      <span className="text-xs leading-5 text-muted tabular-nums">
        {imported_from && `${clip(imported_from, 24)} · `}
        {seconds !== null && `${timeLabel(seconds)} · `}
        <When at={created_at} />
      </span>
    </li>
  );
}

export function ReviewList({ versions, topic }: { versions: ReviewListView["versions"]; topic: Topic }): ReactNode {
  return (
    <List of={versions}>
      {(each) => (
        <li key={each.version} className="px-4 py-3">
          <div className="flex items-start justify-between gap-4">
            <div className="min-w-0 wrap-anywhere">
              <Link
                href={
                  each.progress === "replaced" && each.verification_id
                    ? pinnedInstanceUrl(each)
                    : `/review/${each.instance_id}`
                }
                prefetch={false}
                className="font-medium hover:underline"
              >
                {each.title}
              </Link>
              <p className="font-mono text-xs text-muted">{each.instance_id}</p>
            </div>
            <Status state={LOOKS[each.progress]}>{PROGRESS_WORDS[each.progress]}</Status>
          </div>
          {each.reviews.length > 0 && (
            <ul className="mt-2 space-y-1.5 border-l-2 pl-3">
              {each.reviews.map((review) => (
                <Review key={review.id} review={review} topic={topic} />
              ))}
            </ul>
          )}
        </li>
      )}
    </List>
  );
}

const TITLES: Record<QualityFilter, string> = {
  reviews: "Reviews",
  timed: "Timed reviews",
  blind: "Reviews that are still blind",
  settled: "Settled instances",
  waiting: "Waiting",
  unreviewed: "Not yet reviewed",
  under_review: "Under review",
  disputed: "Disputed",
  compared: "Reviews that were compared",
  disagreements: "Disagreements",
};

export function ReviewsPage(): ReactNode {
  const [filter, setFilter] = useQueryStates(FILTER, { history: "push", scroll: true });
  const { show, reviewer, other, topic, answer, from, to, page } = filter;
  const input = Object.fromEntries(Object.entries(filter).filter(([, value]) => value !== null));
  const query = usePolled(api.quality.reviews.queryOptions({ input, placeholderData: keepPreviousData }));
  const turnTo = (offset: number): unknown => setFilter({ page: offset / MOST_LISTED + 1 });
  const chips = [
    { text: [reviewer, other].filter(Boolean).join(" and "), clear: { reviewer: null, other: null } },
    { text: answer && `${TOPICS[topic].label}: ${answerLabel(topic, answer)}`, clear: { answer: null } },
    { text: from && to && periodLabel({ from, to }), clear: { from: null, to: null } },
  ].flatMap(({ text, clear }) =>
    text ? (
      <Button key={text} small icon={X} title="Remove this filter" onClick={() => setFilter({ ...clear, page: null })}>
        {text}
      </Button>
    ) : (
      []
    ),
  );

  return (
    <PageFrame>
      <PageHeader title={TITLES[show]} back={BACK}>
        {(show === "compared" || show === "disagreements") && TOPICS[topic].question}
      </PageHeader>
      <Loaded query={query}>
        {({ versions, total_versions, total_reviews }) => (
          <Card title={`${plural(total_reviews, "review")} of ${plural(total_versions, "version")}`} actions={chips}>
            <ReviewList versions={versions} topic={topic} />
            {versions.length === 0 && (
              <Empty
                icon={ListChecks}
                title="Nothing here"
                action={<ButtonLink href="/review">Go to review</ButtonLink>}
              >
                No review or instance fits this at present.
              </Empty>
            )}
            <Pager offset={(page - 1) * MOST_LISTED} size={MOST_LISTED} total={total_versions} onChange={turnTo} />
          </Card>
        )}
      </Loaded>
    </PageFrame>
  );
}
