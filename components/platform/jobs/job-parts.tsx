"use client";

import { useMutation } from "@tanstack/react-query";
import { RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import type { State } from "@/components/ui/status";
import type { JobView } from "@/server/platform";
import { isOpen } from "@/server/platform/rules";

/** A job that failed gave no answer, which is not the same as a test that failed. */
export const jobState = ({ state }: Pick<JobView, "state">): State => (state === "failed" ? "could_not_run" : state);

export function CancelJob({ job }: { job: JobView }): ReactNode {
  const cancel = useMutation(api.jobs.cancel.mutationOptions());
  return (
    <Button tone="quiet" small icon={X} busy={cancel.isPending} onClick={() => cancel.mutate({ id: job.id })}>
      Cancel
    </Button>
  );
}

/** Cancel while it is under way, and retry once it has failed or while it waits out a rate limit. */
export function JobAction({ job }: { job: JobView }): ReactNode {
  const retry = useMutation(api.jobs.retry.mutationOptions());
  if (job.state === "done") return null;
  const isLimited = job.state === "paused" && job.cause === "rate_limit";
  return (
    <span className="inline-flex items-center gap-1">
      {(isLimited || !isOpen(job.state)) && (
        <Button small icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate({ id: job.id })}>
          {isLimited ? "Try now" : "Retry"}
        </Button>
      )}
      {isOpen(job.state) && <CancelJob job={job} />}
    </span>
  );
}
