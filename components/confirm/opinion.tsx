"use client";

import { useMutation } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { isActive, isOpen } from "@/server/domain/states";
import type { PairView } from "@/server/views/boards";
import { api } from "../api";
import { useShortcut } from "../keyboard/use-shortcut";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";

/** Only on request, so that it leads nobody who would rather look first. */
export function AskModel({ pair: { id, opinion, opinion_job: job } }: { pair: PairView }): ReactNode {
  const asking = useMutation(api.confirm.ask.mutationOptions());
  const mayAsk = !opinion && !isOpen(job?.state);
  const ask = (): void => asking.mutate({ id });
  useShortcut({ keys: "m", label: "Ask the model for an opinion", group: "Confirm", enabled: mayAsk }, ask);
  return (
    !opinion && (
      <Button icon={Bot} disabled={!mayAsk} busy={asking.isPending || isActive(job?.state)} onClick={ask}>
        Ask the model
      </Button>
    )
  );
}

export function ModelOpinion({ pair: { opinion, opinion_job: job } }: { pair: PairView }): ReactNode {
  if (opinion) {
    return (
      <Notice tone="muted" title={`A model's opinion, which doesn't count: ${opinion.opinion}`}>
        {opinion.reason}{" "}
        <Link href={`/calls/${opinion.call_id}`} className="link">
          See what {opinion.model} was asked
        </Link>
      </Notice>
    );
  }
  return (
    job?.error && (
      <Notice tone="warn" title="The model has given no opinion">
        {job.error}{" "}
        <Link href={`/jobs/${job.id}`} className="link">
          Open the job
        </Link>
      </Notice>
    )
  );
}
