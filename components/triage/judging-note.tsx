"use client";

import { useMutation } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { plural } from "@/server/domain/text";
import type { JudgingView } from "@/server/views/triage";
import { api } from "../api";
import { StatusIcon } from "../ui/status";

/** Whether the judge is at work, and if not, why. */
export function JudgingNote({
  judging: { waiting, waits_for, failed, last_failure },
}: {
  judging: JudgingView;
}): ReactNode {
  const again = useMutation(api.judge.start.mutationOptions());
  if (waiting + failed === 0) return null;
  return (
    <div role="status" className="space-y-2 border-b bg-sunken px-3 py-2 text-xs leading-4 wrap-anywhere">
      {waiting > 0 && (
        <div className="flex gap-2">
          <StatusIcon state={waits_for ? "paused" : "running"} />
          {waits_for ? (
            <p>
              {plural(waiting, "candidate waits", "candidates wait")} for the judge.{" "}
              {waits_for.cause === "no_model" ? "No model is configured." : waits_for.reason}{" "}
              <Link href="/settings" className="link">
                {waits_for.cause === "no_model" ? "Connect one" : "Settings"}
              </Link>
            </p>
          ) : (
            <p>The judge has {plural(waiting, "candidate")} to go.</p>
          )}
        </div>
      )}
      {last_failure && (
        <div className="flex gap-2">
          <StatusIcon state="could_not_run" />
          <p>
            <Link href={`/jobs/${last_failure.job_id}`} className="link" title={last_failure.reason}>
              {failed} got no verdict
            </Link>
            .{" "}
            <button type="button" className="link" disabled={again.isPending} onClick={() => again.mutate({})}>
              Try again
            </button>
          </p>
        </div>
      )}
    </div>
  );
}
