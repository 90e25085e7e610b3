"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import Link from "next/link";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { FlaggedNotice } from "@/components/grade/submissions/flagged";
import { sandboxName, useStatus, WorkerNotice } from "@/components/main/system/system-page";
import { Pauses } from "@/components/platform/jobs/job-page";
import { SuspectNotice } from "@/components/release/health/suspect-notice";
import { ReleaseDue } from "@/components/release/releases/notices";
import { CandidateList } from "@/components/reproduce/candidates/candidate-list";
import { Progress } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { Pager } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { JobView } from "@/server/platform";
import { Funnel, NextStep } from "./next-step";

const A_PAGE = 25;

function RunningJobs({ jobs, total }: { jobs: JobView[]; total: number }): ReactNode {
  const running = jobs.filter((job) => job.state === "running");
  const queued = total - running.length;
  return (
    <Card
      title="Running now"
      actions={
        <ButtonLink href="/jobs" tone="quiet" small>
          All jobs
        </ButtonLink>
      }
    >
      <ul className="divide-y text-sm">
        {running.map((job) => (
          <li key={job.id}>
            <Link href={`/jobs/${job.id}`} className="block px-4 py-3 -outline-offset-2 hover:bg-sunken">
              <span className="block truncate font-medium">
                {job.label}: {job.title}
              </span>
              <span className="block truncate text-muted">{job.step ?? "Starting"}</span>
              <Progress value={job.progress} label={job.title} className="mt-2" />
            </Link>
          </li>
        ))}
        {(queued > 0 || running.length === 0) && (
          <li className="px-4 py-3 text-muted">
            {queued > 0 ? `${plural(queued, "job")} waiting.` : "Nothing is running."}
          </li>
        )}
      </ul>
    </Card>
  );
}

function WhereItRuns(): ReactNode {
  const { sandbox, awaits_workers } = useStatus().data ?? {};
  const lacking = awaits_workers
    ? "Tests run on workers, and none can take one just now."
    : "Looking for Docker or Podman. Pulling a base image can take a few minutes.";
  const meaning = !sandbox?.ready
    ? "Nothing can run until it is back."
    : sandbox.kind === "local"
      ? "Tests run locally with this machine's toolchain, unisolated, and Dockerfiles are not built."
      : "Tests run in containers, with no network.";
  return (
    <Card
      title={sandbox ? sandboxName(sandbox.kind) : "Sandbox"}
      actions={
        <ButtonLink href={awaits_workers ? "/workers" : "/system"} tone="quiet" small>
          Details
        </ButtonLink>
      }
      body="space-y-2 px-4 py-3 text-sm wrap-anywhere"
    >
      <p>{sandbox ? meaning : lacking}</p>
      {sandbox && <p className="line-clamp-4 text-xs text-muted">{sandbox.detail}</p>}
    </Card>
  );
}

export function Overview(): ReactNode {
  const [offset, setOffset] = useQueryState("offset", parseAsInteger.withDefault(0));
  const query = usePolled(
    api.system.overview.queryOptions({
      input: { limit: A_PAGE, offset: Math.max(offset, 0) },
      placeholderData: keepPreviousData,
    }),
    ({ active_jobs }) => active_jobs.length > 0,
  );
  const bench = useQuery(api.bench.get.queryOptions()).data;
  return (
    <PageFrame>
      <PageHeader
        title={bench?.name ?? "Overview"}
        actions={
          <ButtonLink href="/add" icon={Plus}>
            Add a bug
          </ButtonLink>
        }
      >
        {bench?.description}
      </PageHeader>
      <WorkerNotice />
      <Pauses pauses={useStatus().data?.paused} />
      <Loaded query={query}>
        {(overview) => (
          <>
            <FlaggedNotice count={overview.awaiting_look} />
            <SuspectNotice suspects={overview.suspects} />
            <ReleaseDue due={overview.release_due} />
            <NextStep overview={overview} />
            <Funnel overview={overview} />
            <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_19rem]">
              <CandidateList
                candidates={overview.candidates}
                total={overview.funnel.candidates}
                underWay={overview.under_way}
              >
                <Pager offset={offset} size={A_PAGE} total={overview.funnel.candidates} onChange={setOffset} />
              </CandidateList>
              <div className="min-w-0 space-y-5">
                <RunningJobs jobs={overview.active_jobs} total={overview.total_active_jobs} />
                <WhereItRuns />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
