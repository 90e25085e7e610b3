import clsx from "clsx";
import { EyeOff } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { pinnedInstanceUrl } from "@/components/api";
import { Tag, When } from "@/components/ui/bits";
import { type State, Status } from "@/components/ui/status";
import { clip } from "@/server/engine/base";
import type { ListedReview, ReviewListView } from "@/server/review";
import {
  answerTo,
  PROGRESS_WORDS,
  type Progress,
  QUESTION_NAMES,
  TOPICS,
  type Topic,
  timeLabel,
} from "@/server/review/rules";
import { answerLabel } from "./parts";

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
    <ul className="divide-y">
      {versions.map((each) => (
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
      ))}
    </ul>
  );
}
