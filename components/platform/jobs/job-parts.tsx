"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { api, client } from "@/components/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { type State, Status } from "@/components/ui/status";
import { Viewer } from "@/components/viewers/line";
import { Log } from "@/components/viewers/log";
import type { ReaderProps } from "@/components/viewers/log/reader";
import { plural } from "@/server/engine/base";
import type { JobLogView, JobView, PauseView } from "@/server/platform";
import { isOpen, MAX_ATTEMPTS } from "@/server/platform/rules";

/** A job that failed gave no answer, which is not the same as a test that failed. */
export const jobState = ({ state }: Pick<JobView, "state">): State => (state === "failed" ? "could_not_run" : state);

function CancelJob({ job }: { job: JobView }): ReactNode {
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

const TAIL_MS = 500;
const CAUGHT_UP = 100_000;

/** Asks only for what was added since the last look. */
async function readOn(id: number, known: JobLogView): Promise<JobLogView> {
  const page = await client.jobs.log({ id, offset: known.next });
  const joined = { ...page, text: known.text + page.text };
  // An ended job's log is read to its end, and a running one's until the reader has caught up.
  return page.text.length > (page.active ? CAUGHT_UP : 0) ? readOn(id, joined) : joined;
}

function save(text: string, name: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function LiveLog({ job }: { job: JobView }): ReactNode {
  const log = useQuery({
    queryKey: ["job-log", job.id],
    queryFn: ({ client: cache, queryKey }) =>
      readOn(job.id, cache.getQueryData<JobLogView>(queryKey) ?? { text: "", next: 0, active: true }),
    refetchInterval: ({ state }) => (state.data?.active ? TAIL_MS : false),
  });
  const label = `Log of job ${job.id}`;
  const title = `${job.label}, job ${job.id}${job.attempts > 1 ? `, attempt ${job.attempts} of ${MAX_ATTEMPTS}` : ""}`;
  const frame: ReaderProps["frame"] = ({ ref, tools, body }) => (
    <Viewer
      ref={ref}
      title={title}
      actions={
        <>
          <span className="px-1.5">
            <Status state={jobState(job)} />
          </span>
          {isOpen(job.state) && <CancelJob job={job} />}
          <span className="flex">
            {tools}
            <Button
              tone="quiet"
              small
              icon={Download}
              aria-label={`Download: ${label}`}
              disabled={!log.data?.text}
              onClick={() => save(log.data?.text ?? "", `job-${job.id}.log`)}
            />
          </span>
        </>
      }
    >
      {body}
    </Viewer>
  );
  if (!log.data) return frame({ body: <Loaded query={log}>{() => null}</Loaded> });
  return (
    <Log
      key={job.id}
      id={`job-${job.id}`}
      text={log.data.text}
      label={label}
      follow
      className="max-h-[60vh]"
      frame={frame}
    />
  );
}

/** What is paused, why, and where to change that. */
export function Pauses({
  pauses,
  linked = true,
}: {
  pauses: readonly PauseView[] | undefined;
  linked?: boolean;
}): ReactNode {
  return pauses?.map(({ cause, reason, jobs }) => (
    <Notice
      key={cause}
      tone="warn"
      title={`${plural(jobs, "job is", "jobs are")} paused`}
      action={
        linked && (
          <ButtonLink small href="/settings">
            See the settings
          </ButtonLink>
        )
      }
    >
      {reason}
    </Notice>
  ));
}
