"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isOpen } from "@/server/domain/states";
import { plural } from "@/server/domain/text";
import type { ImportView } from "@/server/views/discovery";
import { api, POLL_MS } from "../api";
import { ButtonLink } from "../ui/button";
import { Notice } from "../ui/notice";

export function ImportedRelease({ name, instances, job_id }: ImportView["releases"][number]): ReactNode {
  const { data: job } = useQuery(
    api.jobs.get.queryOptions({
      input: { id: job_id ?? 0 },
      enabled: job_id !== null,
      refetchInterval: ({ state }) => isOpen(state.data?.state) && POLL_MS.busy,
    }),
  );
  const open = (
    <ButtonLink tone="primary" href={`/releases/${name}`}>
      Open the release
    </ButtonLink>
  );
  const seeJob = <ButtonLink href={`/jobs/${job_id}`}>See the job</ButtonLink>;

  if (job_id === null) {
    return (
      <Notice tone="good" title={`Release ${name} was here already`} action={open}>
        Nothing changed.
      </Notice>
    );
  }
  if (!job || isOpen(job.state)) {
    return (
      <Notice tone="accent" title={`Importing release ${name}…`} action={seeJob}>
        {job?.step ?? "It appears once its code has been fetched."}
      </Notice>
    );
  }
  return job.state === "done" ? (
    <Notice tone="good" title={`Imported release ${name}, with ${plural(instances, "instance")}`} action={open}>
      It was verified and reviewed elsewhere. Its controls show whether it holds here.
    </Notice>
  ) : (
    <Notice tone="bad" title={`Release ${name} was not added`} action={seeJob}>
      {job.error}
    </Notice>
  );
}
