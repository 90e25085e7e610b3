"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isOpen, MAX_ATTEMPTS } from "@/server/domain/states";
import type { JobLogView, JobView } from "@/server/views/jobs";
import { client } from "../api";
import { Loaded } from "../ui/loaded";
import { Status } from "../ui/status";
import { Viewer } from "../viewers/lines";
import { Log } from "../viewers/log";
import { JOB_KINDS, JobAction, jobState } from "./job-parts";

const TAIL_MS = 500;

/** Asks only for what was added since the last look. */
async function readOn(id: number, known: JobLogView): Promise<JobLogView> {
  const page = await client.jobs.log({ id, offset: known.next });
  const joined = { ...page, text: known.text + page.text };
  return page.text === "" || page.active ? joined : readOn(id, joined);
}

export function LiveLog({ job }: { job: JobView }): ReactNode {
  const log = useQuery({
    queryKey: ["job-log", job.id],
    queryFn: ({ client: cache, queryKey }) =>
      readOn(job.id, cache.getQueryData<JobLogView>(queryKey) ?? { text: "", next: 0, active: true }),
    refetchInterval: ({ state }) => (state.data?.active ? TAIL_MS : false),
  });
  const title = `${JOB_KINDS[job.kind]}, job ${job.id}${job.attempts > 1 ? `, attempt ${job.attempts} of ${MAX_ATTEMPTS}` : ""}`;
  return (
    <Viewer
      title={title}
      actions={
        <>
          <span className="px-1.5">
            <Status state={jobState(job)} />
          </span>
          {isOpen(job.state) && <JobAction job={job} />}
        </>
      }
    >
      <Loaded query={log}>
        {({ text }) => <Log text={text} label={`Log of job ${job.id}`} follow className="max-h-[60vh]" />}
      </Loaded>
    </Viewer>
  );
}
