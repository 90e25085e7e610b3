"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, pollWhile } from "@/components/api";
import { sandboxName } from "@/components/main/system/notices";
import { When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { Table } from "@/components/ui/table";
import { visible } from "@/server/engine/base";
import type { FleetView, JobView, QueueView, WorkerView } from "@/server/platform";
import { JobAction } from "./job-parts";

const NUMBER = "text-right tabular-nums";
const TAKERS: Record<QueueView["taken_by"], ReactNode> = {
  server: "The server",
  workers: "Workers",
  nobody: <Status state="no_worker" />,
};

function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-4 py-5 text-sm text-muted">{children}</p>;
}

function WorkerRow({ worker }: { worker: WorkerView }): ReactNode {
  const { name, state, slots, sandbox, jobs, hindrances, seen_at } = worker;
  return (
    <tr className="align-top">
      <td>
        <Status state={state} />
      </td>
      <td className="w-full space-y-1 wrap-anywhere">
        <p className="font-medium">{name ?? "The server's own"}</p>
        {hindrances.map((text) => (
          <p key={text} className="text-warn">
            {visible(text)}
          </p>
        ))}
        {jobs.map((job) => (
          <p key={job.id} className="line-clamp-1 text-muted">
            <Link href={`/jobs/${job.id}`} className="link">
              {job.label}: {visible(job.title)}
            </Link>
            {job.step && ` · ${visible(job.step)}`}
          </p>
        ))}
      </td>
      <td className={`${NUMBER} whitespace-nowrap`}>
        {jobs.length} of {slots}
      </td>
      <td className="whitespace-nowrap max-md:hidden">{sandbox?.ready ? sandboxName(sandbox.kind) : "–"}</td>
      <td className="text-muted max-md:hidden">
        <When at={seen_at} />
      </td>
    </tr>
  );
}

function Queues({ queues }: { queues: QueueView[] }): ReactNode {
  if (queues.length === 0) return <Nothing>Nothing is waiting or running.</Nothing>;
  return (
    <Table
      columns={[
        "Stage",
        ["Queued", "text-right"],
        ["Running", "text-right"],
        ["Paused", "text-right max-sm:hidden"],
        ["Oldest", "max-md:hidden"],
        "Taken by",
      ]}
    >
      <tbody>
        {queues.map(({ kind, label, queued, running, paused, oldest, taken_by }) => (
          <tr key={kind}>
            <td className="w-full font-medium">{label}</td>
            {Object.entries({ queued, running, paused }).map(([state, count]) => (
              <td key={state} className={clsx(NUMBER, state === "paused" && "max-sm:hidden")}>
                {count === 0 ? (
                  0
                ) : (
                  <Link href={`/jobs?state=${state}&kind=${kind}`} className="link">
                    {count.toLocaleString("en")}
                  </Link>
                )}
              </td>
            ))}
            <td className="max-md:hidden">
              {oldest ? (
                <Link href={`/jobs/${oldest.job_id}`} className="link">
                  <When at={oldest.queued_at} />
                </Link>
              ) : (
                "–"
              )}
            </td>
            <td className="whitespace-nowrap">{TAKERS[taken_by]}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Failures({ failures }: { failures: JobView[] }): ReactNode {
  if (failures.length === 0) return <Nothing>No job is waiting for a retry.</Nothing>;
  return (
    <Table columns={["Job", ["Stage", "max-sm:hidden"], ["Worker", "max-sm:hidden"], ["Ended", "max-md:hidden"], ""]}>
      <tbody>
        {failures.map((job) => (
          <tr key={job.id} className="align-top">
            <td className="w-full wrap-anywhere">
              <Link href={`/jobs/${job.id}`} className="font-medium hover:underline">
                {visible(job.title)}
              </Link>
              <p className="line-clamp-2 text-muted">{visible(job.error ?? "")}</p>
            </td>
            <td className="whitespace-nowrap max-sm:hidden">{job.label}</td>
            <td className="whitespace-nowrap max-sm:hidden">{job.worker ?? "The server"}</td>
            <td className="text-muted max-md:hidden">{job.finished_at && <When at={job.finished_at} />}</td>
            <td className="!py-1.5">
              <JobAction job={job} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Advice({ redis, workers }: FleetView): ReactNode {
  if (redis === "down") {
    return (
      <Notice tone="warn" title="The server can't reach Redis">
        No job is lost. Workers finish what they have, and get more once it can. Check that Redis runs, and the address
        and password in <code>BUGSMITH_REDIS_URL</code>.{" "}
        <Link href="/system" className="link">
          System
        </Link>{" "}
        gives the reason.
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
  const query = useQuery(
    api.jobs.workers.queryOptions({
      refetchInterval: ({ state: { data } }) => pollWhile(data && (data.redis !== "off" || data.queues.length > 0)),
    }),
  );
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
              {fleet.workers.length === 0 ? (
                <Nothing>No worker is running. The server restarts its own by itself.</Nothing>
              ) : (
                <Table
                  columns={[
                    "State",
                    "Worker",
                    ["Jobs", "text-right"],
                    ["Sandbox", "max-md:hidden"],
                    ["Last seen", "whitespace-nowrap max-md:hidden"],
                  ]}
                >
                  <tbody>
                    {fleet.workers.map((worker) => (
                      <WorkerRow key={worker.id} worker={worker} />
                    ))}
                  </tbody>
                </Table>
              )}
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
