"use client";

import { useMutation } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useState } from "react";
import type { StartingStage } from "@/server/domain/rounds/round";
import type { TimelineView } from "@/server/views/candidates";
import { api } from "../api";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Field } from "../ui/field";
import { Segmented } from "../ui/segmented";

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

export function Retry({ id, obstacles }: { id: string; obstacles: TimelineView["obstacles"] }): ReactNode {
  const router = useRouter();
  const isOnCandidate = usePathname().startsWith("/candidates/");
  const [stage, setStage] = useState<StartingStage>("start");
  const [hint, setHint] = useState("");
  const onSuccess = (): void => (isOnCandidate ? setHint("") : router.push(`/candidates/${id}`));
  const retry = useMutation(api.rounds.retry.mutationOptions({ onSuccess }));
  const takesHint = stage !== "verify" && !obstacles.hint;

  function submit(event: FormEvent): void {
    event.preventDefault();
    retry.mutate({ id, stage, hint: takesHint ? hint : undefined });
  }
  return (
    <Card title="Retry from a stage" note="It gets a whole budget. A version that differs needs its own review.">
      <form onSubmit={submit} className="space-y-3 p-4">
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <Segmented<StartingStage> label="Stage" value={stage} options={STAGES} onChange={setStage} />
          <p className={obstacles[stage] ? "text-sm text-warn" : "text-sm text-muted"}>
            {obstacles[stage] ?? MEANINGS[stage]}
          </p>
        </div>
        {takesHint && (
          <Field label="Hint for the model" optional>
            {(control) => (
              <textarea
                {...control}
                rows={2}
                maxLength={4000}
                value={hint}
                onChange={({ target }) => setHint(target.value)}
                placeholder="What it missed: a package to install, or how the bug is reached"
                className="control h-auto w-full py-1.5"
              />
            )}
          </Field>
        )}
        <Button type="submit" icon={RotateCw} busy={retry.isPending} disabled={obstacles[stage] !== null}>
          Start a new attempt
        </Button>
      </form>
    </Card>
  );
}
