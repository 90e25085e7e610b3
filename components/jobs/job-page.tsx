"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isActive } from "@/server/domain/states";
import { api, pollWhile } from "../api";
import { When } from "../ui/bits";
import { ButtonLink } from "../ui/button";
import { Loaded } from "../ui/loaded";
import { Notice } from "../ui/notice";
import { PageFrame, PageHeader } from "../ui/page";
import { stateWord } from "../ui/status";
import { JobAction, jobState, jobSubjectUrl } from "./job-parts";
import { LiveLog } from "./live-log";

export function JobPage({ id }: { id: number }): ReactNode {
  const query = useQuery(
    api.jobs.get.queryOptions({
      input: { id },
      refetchInterval: ({ state }) => pollWhile(isActive(state.data?.state)),
    }),
  );
  return (
    <PageFrame>
      <Loaded query={query}>
        {(job) => (
          <>
            <PageHeader
              title={job.title}
              back={{ href: "/jobs", label: "Jobs" }}
              actions={
                <ButtonLink href={jobSubjectUrl(job)}>
                  {job.kind === "evaluate" ? "Open the patch" : "Open the candidate"}
                </ButtonLink>
              }
            >
              Queued <When at={job.created_at} />
              {job.step && ` · ${job.step}`}
            </PageHeader>
            {job.error && !isActive(job.state) && (
              <Notice tone="warn" title={stateWord(jobState(job))} action={<JobAction job={job} />}>
                {job.error}
              </Notice>
            )}
            <LiveLog job={job} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
