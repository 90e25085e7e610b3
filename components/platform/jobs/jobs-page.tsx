"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Activity, X } from "lucide-react";
import Link from "next/link";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { api, pollWhile } from "@/components/api";
import { useStatus, WorkerNotice } from "@/components/main/system/notices";
import { seconds, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Confirm } from "@/components/ui/modal";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Status, stateWord } from "@/components/ui/status";
import { OlderPager, Table } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { JobView } from "@/server/platform";
import { isActive, isOpen, type JobState, jobStateSchema } from "@/server/platform/rules";
import { JobAction, jobState, Pauses } from "./job-parts";

/** With no filter, this many that are active and as many that ended. */
const A_PAGE = 40;

const FILTER = {
  state: parseAsStringLiteral(jobStateSchema.options),
  kind: parseAsString,
  before: parseAsInteger,
};
const STATES: Partial<Record<JobState, string>> = Object.fromEntries(
  jobStateSchema.options.map((state) => [state, stateWord(jobState({ state }))]),
);

function JobRow({ job }: { job: JobView }): ReactNode {
  const took = job.started_at && job.finished_at && seconds(Date.parse(job.finished_at) - Date.parse(job.started_at));
  return (
    <tr className="align-top">
      <td>
        <Status state={jobState(job)} />
      </td>
      <td className="max-sm:hidden">{job.label}</td>
      <td className="w-full wrap-anywhere">
        <Link href={`/jobs/${job.id}`} className="font-medium hover:underline">
          {job.title}
        </Link>
        <p className="line-clamp-2 text-muted">{isActive(job.state) ? (job.step ?? job.error) : job.error}</p>
      </td>
      <td className="text-muted max-md:hidden">
        <When at={job.created_at} />
      </td>
      <td className="text-right whitespace-nowrap text-muted max-md:hidden">{took}</td>
      <td className="!py-1.5 max-sm:hidden">
        {isOpen(job.state) ? (
          <JobAction job={job} />
        ) : (
          <ButtonLink tone="quiet" small href={job.link.url}>
            Result
          </ButtonLink>
        )}
      </td>
    </tr>
  );
}

function CancelPaused({ count }: { count: number }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const cancel = useMutation(api.jobs.cancelPaused.mutationOptions());
  return (
    <>
      <Button className="sm:ml-auto" icon={X} busy={cancel.isPending} onClick={() => setAsking(true)}>
        Cancel {count} paused
      </Button>
      <Confirm
        open={isAsking}
        title={`Cancel ${plural(count, "paused job")}?`}
        action="Cancel them"
        tone="danger"
        onConfirm={() => cancel.mutate(undefined)}
        onClose={() => setAsking(false)}
      >
        Left alone, they go on by themselves once they can. Cancelled, they wait until you ask again.
      </Confirm>
    </>
  );
}

function JobTable({ jobs }: { jobs: JobView[] }): ReactNode {
  return (
    <Table
      columns={[
        "State",
        ["Kind", "max-sm:hidden"],
        "Job",
        ["Queued", "max-md:hidden"],
        ["Took", "text-right max-md:hidden"],
        ["", "max-sm:hidden"],
      ]}
    >
      <tbody>
        {jobs.map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </tbody>
    </Table>
  );
}

export function JobsPage(): ReactNode {
  const [{ state, kind, before }, setFilter] = useQueryStates(FILTER);
  const query = useQuery(
    api.jobs.list.queryOptions({
      input: { limit: A_PAGE, state: state ?? undefined, kind: kind ?? undefined, before: before ?? undefined },
      placeholderData: keepPreviousData,
      refetchInterval: ({ state: { data } }) => pollWhile(data?.some((job) => isActive(job.state))),
    }),
  );
  const { data: stages = [] } = useQuery(api.jobs.stages.queryOptions());
  const pauses = useStatus().data?.paused;
  const paused = pauses?.reduce((sum, { jobs }) => sum + jobs, 0) ?? 0;
  const isFiltered = state !== null || kind !== null;
  const older = query.data?.length === A_PAGE ? query.data.at(-1)?.id : undefined;
  const turnTo = (id: number | null): unknown => setFilter({ before: id }, { history: "push" });
  const empty = isFiltered ? (
    <Empty icon={Activity} title={before === null ? "No job matches" : "No older job matches"}>
      Choose another state or kind.
    </Empty>
  ) : (
    <Empty icon={Activity} title="Nothing has run yet" action={<ButtonLink href="/add">Add a bug</ButtonLink>}>
      Adding a bug or submitting a patch starts a job.
    </Empty>
  );
  return (
    <PageFrame>
      <PageHeader title="Jobs" actions={<ButtonLink href="/workers">Workers and queues</ButtonLink>}>
        Everything that is discovered, judged, fetched, verified or graded runs as a job, and keeps its log.
      </PageHeader>
      <WorkerNotice />
      <Pauses pauses={pauses} />
      <search className="flex flex-wrap gap-2">
        <Select
          label="State"
          none="Any state"
          value={state}
          options={STATES}
          className="flex-1 basis-36 sm:max-w-44"
          onChange={(chosen) => setFilter({ state: chosen, before: null })}
        />
        <Select
          label="Kind"
          none="Any kind"
          value={kind}
          options={Object.fromEntries(stages.map((stage) => [stage.kind, stage.label]))}
          className="flex-1 basis-36 sm:max-w-44"
          onChange={(chosen) => setFilter({ kind: chosen, before: null })}
        />
        {paused > 0 && <CancelPaused count={paused} />}
      </search>
      <Card
        title={isFiltered ? "Newest first" : "Active and recent"}
        note={!isFiltered && "Choose a state or a kind to go further back."}
        actions={isFiltered && <OlderPager before={before} older={older ?? null} onTurn={turnTo} />}
      >
        <Loaded query={query}>{(jobs) => (jobs.length === 0 ? empty : <JobTable jobs={jobs} />)}</Loaded>
      </Card>
    </PageFrame>
  );
}
