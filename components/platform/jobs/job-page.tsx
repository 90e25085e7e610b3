"use client";

import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { CallTable } from "@/components/platform/models/call";
import { When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { stateWord } from "@/components/ui/status";
import type { JobView } from "@/server/platform";
import { isActive } from "@/server/platform/rules";
import { JobAction, jobState, LiveLog } from "./job-parts";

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
