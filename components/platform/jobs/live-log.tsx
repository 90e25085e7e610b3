"use client";

import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { client } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Status } from "@/components/ui/status";
import { Viewer } from "@/components/viewers/line";
import { Log } from "@/components/viewers/log";
import type { ReaderProps } from "@/components/viewers/log/reader";
import type { JobLogView, JobView } from "@/server/platform";
import { isOpen, MAX_ATTEMPTS } from "@/server/platform/rules";
import { CancelJob, jobState } from "./job-parts";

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
