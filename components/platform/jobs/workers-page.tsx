"use client";

import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { sandboxName } from "@/components/main/system/system-page";
import { TextLink, When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, Nothing, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { visible } from "@/server/engine/base";
import { whole } from "@/server/grade/rules";
import type { FleetView, JobQueueView, JobView, WorkerView } from "@/server/platform";
import { JobAction, JobTitle } from "./job-page";

const NUMBER = "text-right tabular-nums";
const WIDE = "whitespace-nowrap max-md:hidden";
const TAKERS: Record<JobQueueView["taken_by"], ReactNode> = {
  server: "The server",
  workers: "Workers",
  nobody: <Status state="no_worker" />,
};

function Work({ name, hindrances, jobs }: WorkerView): ReactNode {
  return (
    <>
      <p className="font-medium">{name ?? "The server's own"}</p>
      {hindrances.map((text) => (
        <p key={text} className="text-warn">
          {visible(text)}
        </p>
      ))}
      {jobs.map((job) => (
        <p key={job.id} className="line-clamp-1 text-muted">
          <TextLink href={`/jobs/${job.id}`}>
            {job.label}: {visible(job.title)}
          </TextLink>
          {job.step && ` · ${visible(job.step)}`}
        </p>
      ))}
    </>
  );
}

function Machines({ workers }: { workers: WorkerView[] }): ReactNode {
  if (workers.length === 0) return <Nothing>No worker is running. The server restarts its own by itself.</Nothing>;
  return (
    <DataTable rows={workers} rowClass="align-top">
      {(column) => [
        column("State", "", ({ state }) => <Status state={state} />),
        column("Worker", "w-full space-y-1 wrap-anywhere", (worker) => <Work {...worker} />),
        column("Jobs", `${NUMBER} whitespace-nowrap`, ({ jobs, slots }) => `${jobs.length} of ${slots}`),
        column("Sandbox", WIDE, ({ sandbox }) => (sandbox?.ready ? sandboxName(sandbox.kind) : "–")),
        column("Last seen", `${WIDE} text-muted`, ({ seen_at }) => <When at={seen_at} />),
      ]}
    </DataTable>
  );
}

function Queues({ queues }: { queues: JobQueueView[] }): ReactNode {
  if (queues.length === 0) return <Nothing>Nothing is waiting or running.</Nothing>;
  const counted =
    (state: "queued" | "running" | "paused") =>
    (queue: JobQueueView): ReactNode =>
      queue[state] && <TextLink href={`/jobs?state=${state}&kind=${queue.kind}`}>{whole(queue[state])}</TextLink>;
  return (
    <DataTable rows={queues}>
      {(column) => [
        column("Stage", "w-full font-medium", ({ label }) => label),
        column("Queued", NUMBER, counted("queued")),
        column("Running", NUMBER, counted("running")),
        column("Paused", `${NUMBER} max-sm:hidden`, counted("paused")),
        column("Oldest", WIDE, ({ oldest }) =>
          oldest ? (
            <TextLink href={`/jobs/${oldest.job_id}`}>
              <When at={oldest.queued_at} />
            </TextLink>
          ) : (
            "–"
          ),
        ),
        column("Taken by", "whitespace-nowrap", ({ taken_by }) => TAKERS[taken_by]),
      ]}
    </DataTable>
  );
}

function Failures({ failures }: { failures: JobView[] }): ReactNode {
  if (failures.length === 0) return <Nothing>No job is waiting for a retry.</Nothing>;
  return (
    <DataTable rows={failures} rowClass="align-top">
      {(column) => [
        column("Job", "w-full wrap-anywhere", (job) => <JobTitle job={job} />),
        column("Stage", "whitespace-nowrap max-sm:hidden", ({ label }) => label),
        column("Worker", "whitespace-nowrap max-sm:hidden", ({ worker }) => worker ?? "The server"),
        column("Ended", "text-muted max-md:hidden", ({ finished_at }) => finished_at && <When at={finished_at} />),
        column("", "!py-1.5", (job) => <JobAction job={job} />),
      ]}
    </DataTable>
  );
}

function Advice({ redis, workers }: FleetView): ReactNode {
  if (redis === "down") {
    return (
      <Notice tone="warn" title="The server can't reach Redis">
        No job is lost. Workers finish what they have, and get more once it can. Check that Redis runs, and the address
        and password in <code>BUGSMITH_REDIS_URL</code>. <TextLink href="/system">System</TextLink> gives the reason.
      </Notice>
    );
  }
  if (workers.some(({ name, state }) => name !== null && state !== "lost")) return null;
  return redis === "off" ? (
    <Notice tone="muted" title="Everything runs on this machine">
      To share the work, start the server with <code>BUGSMITH_REDIS_URL</code> and <code>BUGSMITH_WORKER_TOKEN</code>.
    </Notice>
  ) : (
    <Notice tone="warn" title="No worker has joined, so tests wait">
      Run <code>bugsmith worker</code> on a machine with a container engine. Give it the server's{" "}
      <code>BUGSMITH_REDIS_URL</code> and <code>BUGSMITH_WORKER_TOKEN</code>, and this site's address as{" "}
      <code>BUGSMITH_SERVER_URL</code>.
    </Notice>
  );
}

export function WorkersPage(): ReactNode {
  const query = usePolled(api.jobs.workers.queryOptions(), ({ redis, queues }) => redis !== "off" || queues.length > 0);
  return (
    <PageFrame>
      <PageHeader title="Workers" actions={<ButtonLink href="/jobs">All jobs</ButtonLink>}>
        Who is doing the work, what is waiting, and what could not run.
      </PageHeader>
      <Loaded query={query}>
        {(fleet) => (
          <>
            <Advice {...fleet} />
            <Card title="Machines">
              <Machines workers={fleet.workers} />
            </Card>
            <Card title="Queues" note="Submissions take turns, and leave every fourth start to other work.">
              <Queues queues={fleet.queues} />
            </Card>
            <Card title="Failures" note="These gave no answer, which says nothing about a bug or a patch.">
              <Failures failures={fleet.failures} />
            </Card>
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
