"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Activity, X } from "lucide-react";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, useAction, usePolled, withoutBlanks } from "@/components/api";
import { useStatus, WorkerNotice } from "@/components/main/system/system-page";
import { seconds, When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { ConfirmButton } from "@/components/ui/modal";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Status, stateWord } from "@/components/ui/status";
import { DataTable, OlderPager } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { JobView } from "@/server/platform";
import { isActive, isOpen, type JobState, jobStateSchema } from "@/server/platform/rules";
import { JobAction, JobTitle, jobState, Pauses } from "./job-page";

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

const took = ({ started_at, finished_at }: JobView): string | null =>
  started_at && finished_at && seconds(Date.parse(finished_at) - Date.parse(started_at));

function CancelPaused({ count }: { count: number }): ReactNode {
  const cancel = useAction(api.jobs.cancelPaused);
  return (
    <ConfirmButton
      className="sm:ml-auto"
      icon={X}
      busy={cancel.isPending}
      question={`Cancel ${plural(count, "paused job")}?`}
      warning="Left alone, they go on by themselves once they can. Cancelled, they wait until you ask again."
      action="Cancel them"
      onConfirm={() => cancel.mutate(undefined)}
    >
      Cancel {count} paused
    </ConfirmButton>
  );
}

function JobTable({ jobs }: { jobs: JobView[] }): ReactNode {
  return (
    <DataTable rows={jobs} rowClass="align-top">
      {(column) => [
        column("State", "", (job) => <Status state={jobState(job)} />),
        column("Kind", "max-sm:hidden", ({ label }) => label),
        column("Job", "w-full wrap-anywhere", (job) => <JobTitle job={job} />),
        column("Queued", "text-muted max-md:hidden", ({ created_at }) => <When at={created_at} />),
        column("Took", "text-right whitespace-nowrap text-muted max-md:hidden", took),
        column("", "!py-1.5 max-sm:hidden", (job) =>
          isOpen(job.state) ? (
            <JobAction job={job} />
          ) : (
            <ButtonLink tone="quiet" small href={job.link.url}>
              Result
            </ButtonLink>
          ),
        ),
      ]}
    </DataTable>
  );
}

export function JobsPage(): ReactNode {
  const [{ state, kind, before }, setFilter] = useQueryStates(FILTER);
  const input = { limit: A_PAGE, ...withoutBlanks({ state, kind, before }) };
  const options = api.jobs.list.queryOptions({ input, placeholderData: keepPreviousData });
  const query = usePolled(options, (jobs) => jobs.some((job) => isActive(job.state)));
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
