"use client";

import { useQuery } from "@tanstack/react-query";
import { Download, RotateCw, X } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, client, saveAs, useAction, usePolled } from "@/components/api";
import { CallTable } from "@/components/platform/models/call";
import { When } from "@/components/ui/bits";
import { ActionButton, Button, ButtonLink } from "@/components/ui/button";
import { Loaded, LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { type State, Status, stateWord } from "@/components/ui/status";
import { Viewer } from "@/components/viewers/line";
import { Log } from "@/components/viewers/log";
import type { ReaderProps } from "@/components/viewers/log/reader";
import { isTimedPause, plural, visible } from "@/server/engine/base";
import type { JobLogView, JobView, PauseView } from "@/server/platform";
import { isActive, isOpen, MAX_ATTEMPTS } from "@/server/platform/rules";

/** A job that failed gave no answer, which is not the same as a test that failed. */
export const jobState = ({ state }: Pick<JobView, "state">): State => (state === "failed" ? "could_not_run" : state);

function CancelJob({ job }: { job: JobView }): ReactNode {
  return (
    <ActionButton action={api.jobs.cancel} input={{ id: job.id }} tone="quiet" small icon={X}>
      Cancel
    </ActionButton>
  );
}

function RetryJob({ id, children }: { id: number; children: ReactNode }): ReactNode {
  const router = useRouter();
  const retry = useAction(api.jobs.retry, {
    onSuccess(next) {
      const open = (): void => router.push(`/jobs/${next.id}`);
      if (window.location.pathname === `/jobs/${id}`) open();
      else toast(`Job ${next.id} tries it again`, { action: { label: "Watch", onClick: open } });
    },
  });
  return (
    <Button small icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate({ id })}>
      {children}
    </Button>
  );
}

/** Cancel while it is under way, and retry once it has failed or while it waits out a rate limit. */
export function JobAction({ job }: { job: JobView }): ReactNode {
  if (job.state === "done") return null;
  const isLimited = isTimedPause(job);
  return (
    <span className="inline-flex items-center gap-1">
      {(isLimited || !isOpen(job.state)) && <RetryJob id={job.id}>{isLimited ? "Try now" : "Retry"}</RetryJob>}
      {isOpen(job.state) && <CancelJob job={job} />}
    </span>
  );
}

/** With the step that it is at, or what went wrong. */
export function JobTitle({ job: { id, title, state, step, error } }: { job: JobView }): ReactNode {
  return (
    <>
      <Link href={`/jobs/${id}`} className="font-medium hover:underline">
        {visible(title)}
      </Link>
      <p className="line-clamp-2 text-muted">{visible((isActive(state) && step) || error || "")}</p>
    </>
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
              onClick={() =>
                saveAs(new Blob([log.data?.text ?? ""], { type: "application/octet-stream" }), `job-${job.id}.log`)
              }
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
export function Pauses({ pauses, linked = true }: { pauses?: readonly PauseView[]; linked?: boolean }): ReactNode {
  return pauses?.map(({ cause, reason, jobs }) => (
    <Notice
      key={cause}
      tone="warn"
      title={`${plural(jobs, "job is", "jobs are")} paused`}
      next={linked && { href: "/settings", label: "See the settings" }}
    >
      {reason}
    </Notice>
  ));
}

function Calls({ job }: { job: JobView }): ReactNode {
  const options = api.model.calls.queryOptions({ input: { job: job.id } });
  const { data: calls = [] } = usePolled(options, () => isActive(job.state));
  return (
    calls.length > 0 && (
      <Card title="Model calls">
        <CallTable calls={calls} />
      </Card>
    )
  );
}

export function JobPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.jobs.get.queryOptions({ input: { id } }), ({ state }) => isActive(state));
  return (
    <LoadedPage query={query}>
      {(job) => (
        <>
          <PageHeader
            title={job.title}
            back={{ href: "/jobs", label: "Jobs" }}
            actions={<ButtonLink href={job.link.url}>Open the {job.link.noun}</ButtonLink>}
          >
            Queued <When at={job.created_at} />
            {job.worker && ` · On ${job.worker}`}
            {job.step && ` · ${job.step}`}
          </PageHeader>
          {job.error && !isActive(job.state) && (
            <Notice tone="warn" title={stateWord(jobState(job))} action={<JobAction job={job} />}>
              {job.error}
            </Notice>
          )}
          <Calls key={job.state} job={job} />
          <LiveLog job={job} />
        </>
      )}
    </LoadedPage>
  );
}
