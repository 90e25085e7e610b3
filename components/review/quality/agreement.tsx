import { Users } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, Empty, Nothing } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { ReviewQualityView, TopicView } from "@/server/review";
import {
  type Agreement,
  coefficientLabel,
  type ReviewFilter,
  TOPICS,
  type Topic,
  WHY_KAPPA_MISLEADS,
} from "@/server/review/rules";
import { Count, reviewsUrl, right, TOPIC } from "./parts";
import { ReviewList } from "./reviews-page";

function Spread({ topic, answers }: TopicView): ReactNode {
  const most = Math.max(1, ...answers.map(({ reviews }) => reviews));
  return (
    <div className="bg-panel p-4">
      <h3 className="mb-2 text-sm font-medium">{TOPICS[topic].question}</h3>
      <ul className="space-y-1 text-sm">
        {answers.map(({ answer, reviews }, index) => {
          const [, short, meaning] = TOPICS[topic].answers[index] ?? [];
          return (
            <li key={answer} className="grid grid-cols-[1fr_3.5rem_2rem] items-center gap-2">
              <span className="truncate text-muted first-letter:uppercase">
                {/^\d$/.test(answer) ? `${short} · ${meaning}` : topic === "difficulty" ? meaning : short}
              </span>
              <span className="h-1.5 rounded-full bg-accent-fill" style={{ width: `${(reviews / most) * 100}%` }} />
              <span className="text-right tabular-nums">
                <Count of={reviews} filter={{ topic, answer }} />
              </span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

/** It needs no second curator, but does need the rubric to have been used. */
export function Answers({ topics }: { topics: readonly TopicView[] }): ReactNode {
  const isUsed = topics.some(
    ({ topic, answers }) => topic !== "decision" && answers.some(({ reviews }) => reviews > 0),
  );
  return (
    isUsed && (
      <Card title="What the reviews say" body="grid gap-px bg-line sm:grid-cols-2 lg:grid-cols-3">
        {topics.map((each) => (
          <Spread key={each.topic} {...each} />
        ))}
      </Card>
    )
  );
}

const MEASURES = right("n", "Observed", "Cohen's kappa", "Gwet's AC1", "Disagreed");
const ENOUGH_PAIRS = 30;
const FIRST_DISAGREEMENTS = 5;

function Measures({ of, filter }: { of: Agreement; filter: Partial<ReviewFilter> }): ReactNode {
  if (of.n === 0) {
    return (
      <td colSpan={MEASURES.length} className="text-right text-muted">
        No two curators have answered it for the same version
      </td>
    );
  }
  return (
    <>
      <td className="text-right">
        <Count of={of.n} filter={{ ...filter, show: "compared" }} />
      </td>
      {(["observed", "kappa", "ac1"] as const).map((name) => (
        <td key={name} className={of[name] === null ? "text-right text-muted" : "text-right"}>
          {coefficientLabel(of[name])}
        </td>
      ))}
      <td className="text-right">
        <Count of={of.n - of.agreed} filter={{ ...filter, show: "disagreements" }} />
      </td>
    </>
  );
}

function Overall({ topics }: { topics: readonly TopicView[] }): ReactNode {
  const hasUndefined = topics.some(({ pairs }) => pairs.some(({ kappa }) => kappa === null));
  return (
    <Card title="Agreement" note={WHY_KAPPA_MISLEADS}>
      <Table columns={["Question", ...MEASURES]}>
        <tbody>
          {topics.map(({ topic, overall }) => (
            <tr key={topic}>
              <td className="min-w-56 font-medium">{TOPICS[topic].question}</td>
              <Measures of={overall} filter={{ topic }} />
            </tr>
          ))}
        </tbody>
      </Table>
      <p className="border-t px-4 py-2.5 text-xs leading-5 text-muted">
        Pairs of curators are pooled: every two blind reviews of one version count once towards n, and kappa takes
        chance from each curator's own answers. A review counts even if it was undone once the others were shown.
        {hasUndefined && " Kappa is undefined where every answer was the same."}
      </p>
    </Card>
  );
}

function Disagreements({ topic }: { topic: Topic }): ReactNode {
  const filter = { show: "disagreements", topic } as const;
  const query = usePolled(api.quality.reviews.queryOptions({ input: filter }));
  const total = query.data?.total_versions ?? 0;
  return (
    <Card
      title="Disagreements"
      note={TOPICS[topic].question}
      actions={
        total > FIRST_DISAGREEMENTS && (
          <ButtonLink small href={reviewsUrl(filter)}>
            See all {total}
          </ButtonLink>
        )
      }
    >
      <Loaded query={query}>
        {({ versions }) =>
          versions.length > 0 ? (
            <ReviewList versions={versions.slice(0, FIRST_DISAGREEMENTS)} topic={topic} />
          ) : (
            <Nothing>No two curators have disagreed on this.</Nothing>
          )
        }
      </Loaded>
    </Card>
  );
}

export function AgreementCards({ quality: { agreement, reviews_needed } }: { quality: ReviewQualityView }): ReactNode {
  const [chosen, choose] = useQueryState("topic", TOPIC);
  const compared = agreement.filter(({ overall }) => overall.n > 0);
  const shown = compared.find(({ topic }) => topic === chosen) ?? compared[0];
  if (!shown) {
    return (
      <Card title="Agreement">
        <Empty icon={Users} title="It takes two blind reviews of the same version">
          {reviews_needed > 1
            ? `It shows here once an instance has its ${plural(reviews_needed, "review")}.`
            : "Ask for two reviews of each instance, or import a label sheet. On your own, audit a release to check your work."}
        </Empty>
      </Card>
    );
  }
  const { topic, pairs } = shown;
  const most = Math.max(...compared.map(({ overall }) => overall.n));
  return (
    <>
      {most < ENOUGH_PAIRS && (
        <Notice tone="warn" title="Too few reviews to rely on">
          These figures come from {plural(most, "pair")} of reviews. Below {ENOUGH_PAIRS}, one more disagreement can
          move them a lot.
        </Notice>
      )}
      <Overall topics={agreement} />
      <Card
        title="Agreement by pair"
        actions={
          <Select
            label="Question"
            value={topic}
            options={Object.fromEntries(compared.map((each) => [each.topic, TOPICS[each.topic].question]))}
            onChange={(value) => choose(value as Topic)}
            className="w-72"
          />
        }
      >
        <Table columns={["Curators", ...MEASURES]}>
          <tbody>
            {pairs.map(({ reviewer, other, ...measured }) => (
              <tr key={JSON.stringify([reviewer, other])}>
                <td className="min-w-56 font-medium wrap-anywhere">
                  {reviewer} <span className="font-normal text-muted">and</span> {other}
                </td>
                <Measures of={measured} filter={{ topic, reviewer, other }} />
              </tr>
            ))}
          </tbody>
        </Table>
      </Card>
      <Disagreements topic={topic} />
    </>
  );
}
