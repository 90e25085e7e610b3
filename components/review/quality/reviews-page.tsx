"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { ListChecks, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Pager } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import { MOST_LISTED, type QualityFilter, TOPICS } from "@/server/review/rules";
import { answerLabel, BACK, FILTER, periodLabel } from "./parts";
import { ReviewList } from "./review-list";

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
