import { createSerializer, parseAsInteger, parseAsString, parseAsStringLiteral } from "nuqs";
import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/bits";
import { type ReviewFilter, showSchema, TOPICS, type Topic, topicSchema } from "@/server/review/rules";

export const BACK = { href: "/quality", label: "Quality" };

export const TOPIC = parseAsStringLiteral(topicSchema.options).withDefault("decision");

export const FILTER = {
  show: parseAsStringLiteral(showSchema.options).withDefault("reviews"),
  reviewer: parseAsString,
  other: parseAsString,
  topic: TOPIC,
  answer: parseAsString,
  from: parseAsString,
  to: parseAsString,
  page: parseAsInteger.withDefault(1),
};

const withFilter = createSerializer(FILTER);

export const reviewsUrl = (filter: Partial<ReviewFilter> = {}): string => withFilter("/quality/reviews", filter);

export function answerLabel(topic: Topic, answer: string): string {
  return TOPICS[topic].answers.find(([value]) => String(value) === answer)?.[1] ?? answer;
}

export function dayLabel(day: string, parts: Intl.DateTimeFormatOptions = { dateStyle: "medium" }): string {
  return new Date(day).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
}

export function periodLabel({ from, to }: { from: string; to: string }): string {
  return from === to ? dayLabel(from) : `${dayLabel(from)} to ${dayLabel(to)}`;
}

export const right = (...titles: string[]): [string, string][] => titles.map((title) => [title, "text-right"]);

/** A count that leads to what it counts. */
export function Count({ of, filter }: { of: number; filter: Partial<ReviewFilter> }): ReactNode {
  if (of === 0) return <span className="text-muted">0</span>;
  return (
    <TextLink href={reviewsUrl(filter)} prefetch={false}>
      {of}
    </TextLink>
  );
}
