import { RotateCw } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, Segmented, TextArea } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Nothing } from "@/components/ui/page";
import type { TimelineView } from "@/server/reproduce";
import type { StartingStage } from "@/server/reproduce/rules";
import { Round, usageText } from "./round";

const STAGES: Record<StartingStage, string> = {
  start: "Start",
  environment: "Environment",
  test: "Test",
  verify: "Verify",
};

const MEANINGS: Record<StartingStage, string> = {
  start: "Fetches the fix and applies the rules anew. The model steps in if they fail.",
  environment: "The model revises the Dockerfile, and the test stays.",
  test: "The model writes a new test.",
  verify: "Runs the current version again, and changes nothing.",
};

function Retry({ id, obstacles }: { id: string; obstacles: TimelineView["obstacles"] }): ReactNode {
  const router = useRouter();
  const isOnCandidate = usePathname().startsWith("/candidates/");
  const [stage, setStage] = useState<StartingStage>("start");
  const [hint, setHint] = useState("");
  const onSuccess = (): void => (isOnCandidate ? setHint("") : router.push(`/candidates/${id}`));
  const retry = useAction(api.rounds.retry, { onSuccess });
  const takesHint = stage !== "verify" && !obstacles.hint;
  return (
    <Card title="Retry from a stage" note="It gets a whole budget. A version that differs needs its own review.">
      <Form className="space-y-3 p-4" onSend={() => retry.mutate({ id, stage, hint: takesHint ? hint : undefined })}>
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <Segmented<StartingStage> label="Stage" value={stage} options={STAGES} onChange={setStage} />
          <p className={obstacles[stage] ? "text-sm text-warn" : "text-sm text-muted"}>
            {obstacles[stage] ?? MEANINGS[stage]}
          </p>
        </div>
        {takesHint && (
          <TextArea
            label="Hint for the model"
            optional
            rows={2}
            maxLength={4000}
            value={hint}
            onValue={setHint}
            placeholder="What it missed: a package to install, or how the bug is reached"
            look="h-auto w-full py-1.5"
          />
        )}
        <Button type="submit" icon={RotateCw} busy={retry.isPending} disabled={obstacles[stage] !== null}>
          Start a new attempt
        </Button>
      </Form>
    </Card>
  );
}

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
        <Nothing>{isUnderWay ? "Its first round is being prepared." : "It ended before its first round."}</Nothing>
      )}
    </Card>
  );
}

/** How a candidate was reproduced, the newest attempt first. */
export function Timeline({ candidateId }: { candidateId: string }): ReactNode {
  const query = usePolled(
    api.rounds.timeline.queryOptions({ input: { id: candidateId } }),
    ({ is_active }) => is_active,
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
