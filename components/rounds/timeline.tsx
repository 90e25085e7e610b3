"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { StartingStage } from "@/server/domain/rounds/round";
import type { TimelineView } from "@/server/views/candidates";
import { api, pollWhile } from "../api";
import { When } from "../ui/bits";
import { Card } from "../ui/card";
import { Loaded } from "../ui/loaded";
import { Retry } from "./retry";
import { Round, usageText } from "./round";

const FROM: Record<StartingStage, string> = {
  start: "",
  environment: ", from the environment",
  test: ", from the test",
  verify: ", verifying only",
};

interface AttemptProps {
  attempt: TimelineView["attempts"][number];
  number: number;
  isUnderWay: boolean;
}

function Attempt({ attempt, number, isUnderWay }: AttemptProps): ReactNode {
  const { stage, hint, asked_by, created_at, rounds } = attempt;
  return (
    <Card
      title={`Attempt ${number}${FROM[stage]}`}
      note={
        <>
          <When at={created_at} />
          {asked_by && `, asked for by ${asked_by}`}
        </>
      }
      actions={<span className="text-sm text-muted tabular-nums">{usageText(attempt)}</span>}
    >
      {hint && (
        <p className="border-b bg-sunken/60 px-4 py-2 text-sm whitespace-pre-wrap wrap-anywhere">
          <span className="mr-2 font-medium">Hint</span>
          {hint}
        </p>
      )}
      {rounds.length > 0 ? (
        <ol className="p-4">
          {rounds.map((round, index) => (
            <Round key={round.id} round={round} number={index + 1} isUnderWay={isUnderWay} />
          ))}
        </ol>
      ) : (
        <p className="p-4 text-sm text-muted">
          {isUnderWay ? "Its first round is being prepared." : "It ended before its first round."}
        </p>
      )}
    </Card>
  );
}

/** How a candidate was reproduced, the newest attempt first. */
export function Timeline({ candidateId }: { candidateId: string }): ReactNode {
  const query = useQuery(
    api.rounds.timeline.queryOptions({
      input: { id: candidateId },
      refetchInterval: ({ state }) => pollWhile(state.data?.is_active),
    }),
  );
  return (
    <Loaded query={query}>
      {({ attempts, is_active, obstacles }) => (
        <div className="space-y-5">
          {attempts
            .map((attempt, index) => (
              <Attempt
                key={attempt.id}
                attempt={attempt}
                number={index + 1}
                isUnderWay={is_active && index === attempts.length - 1}
              />
            ))
            .reverse()}
          {!is_active && <Retry id={candidateId} obstacles={obstacles} />}
        </div>
      )}
    </Loaded>
  );
}
