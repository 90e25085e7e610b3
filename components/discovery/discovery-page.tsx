"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderUp, Play } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { plural } from "@/server/domain/text";
import type { DiscoveryView } from "@/server/views/discovery";
import { api, pollWhile } from "../api";
import { JobAction } from "../jobs/job-parts";
import { Pauses } from "../jobs/pauses";
import { WorkerNotice } from "../system/worker-notice";
import { When } from "../ui/bits";
import { Button, ButtonLink } from "../ui/button";
import { Card } from "../ui/card";
import { Loaded } from "../ui/loaded";
import { PageFrame, PageHeader } from "../ui/page";
import { Status } from "../ui/status";
import { PasteIssue } from "./paste-issue";
import { Repositories } from "./repositories";
import { Rules } from "./rules";
import { Sources } from "./sources";

function Standing({ discovery }: { discovery: DiscoveryView }): ReactNode {
  const { active_jobs, started_at, next_run_at, candidates, incomplete, has_token } = discovery;
  return (
    <section
      aria-label="How discovery stands"
      className="flex flex-wrap items-center gap-x-6 gap-y-1 rounded-lg border bg-panel px-4 py-3 text-sm"
    >
      {active_jobs > 0 ? (
        <Link href="/jobs" className="flex gap-2 hover:underline">
          <Status state="running" /> {plural(active_jobs, "step")} to go
        </Link>
      ) : (
        <span>
          {started_at ? (
            <>
              Last run <When at={started_at} />
            </>
          ) : (
            "It has not run yet"
          )}
        </span>
      )}
      {next_run_at && (
        <span className="text-muted">
          Next run <When at={next_run_at} />
        </span>
      )}
      {incomplete > 0 && <span className="text-muted">{plural(incomplete, "candidate")} to complete from GitHub</span>}
      {!has_token && (
        <Link href="/settings" className="text-warn hover:underline">
          No GitHub token: 60 requests an hour
        </Link>
      )}
      <Link href="/triage?origin=discovered&show=all" className="link ml-auto font-medium">
        {plural(candidates, "candidate")} found
      </Link>
    </section>
  );
}

function Failures({ failed }: Pick<DiscoveryView, "failed">): ReactNode {
  if (failed.length === 0) return null;
  return (
    <Card title="Could not run" note="The next run tries these again.">
      <ul className="max-h-64 divide-y overflow-y-auto text-sm">
        {failed.map((job) => (
          <li key={job.id} className="flex items-start justify-between gap-4 px-4 py-2">
            <div className="min-w-0 wrap-anywhere">
              <Link href={`/jobs/${job.id}`} className="font-medium hover:underline">
                {job.label}: {job.title}
              </Link>
              <p className="text-muted">{job.error}</p>
            </div>
            <JobAction job={job} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function DiscoveryPage(): ReactNode {
  const query = useQuery(
    api.discovery.get.queryOptions({ refetchInterval: ({ state }) => pollWhile(Boolean(state.data?.active_jobs)) }),
  );
  const start = useMutation(api.discovery.start.mutationOptions());
  return (
    <PageFrame>
      <PageHeader
        title="Discover"
        actions={
          <>
            <ButtonLink href="/import" icon={FolderUp}>
              Import
            </ButtonLink>
            <Button tone="primary" icon={Play} busy={start.isPending} onClick={() => start.mutate(undefined)}>
              Run now
            </Button>
          </>
        }
      >
        Finds agent projects, and in them the closed issues that a merged pull request fixed.
      </PageHeader>
      <WorkerNotice />
      <Loaded query={query}>
        {(discovery) => (
          <>
            <Standing discovery={discovery} />
            <Pauses pauses={discovery.paused} />
            <Failures failed={discovery.failed} />
            <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_19rem]">
              <div className="min-w-0 space-y-5">
                <Sources sources={discovery.sources} />
                <Repositories discovery={discovery} />
              </div>
              <div className="min-w-0 space-y-5">
                <Card title="One issue" note="Paste an issue or a pull request to make a candidate of it.">
                  <div className="p-4">
                    <PasteIssue />
                  </div>
                </Card>
                <Rules rules={discovery.rules} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
