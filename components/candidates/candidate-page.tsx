"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, RotateCw } from "lucide-react";
import { redirect, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { isActive } from "@/server/domain/states";
import type { CandidateView } from "@/server/views/candidates";
import type { JobView } from "@/server/views/jobs";
import { api, pinnedInstanceUrl, pollWhile } from "../api";
import { JobAction } from "../jobs/job-parts";
import { LiveLog } from "../jobs/live-log";
import { Timeline } from "../rounds/timeline";
import { OptInNotice } from "../system/opt-in";
import { WorkerNotice } from "../system/worker-notice";
import { Progress } from "../ui/bits";
import { Button, ButtonLink } from "../ui/button";
import { Loaded } from "../ui/loaded";
import { Notice } from "../ui/notice";
import { PageFrame, PageHeader } from "../ui/page";
import { stateTone, stateWord } from "../ui/status";

function Outcome({
  candidate: { state, reason, progress, instance_id, verification_id, job },
}: {
  candidate: CandidateView;
}): ReactNode {
  const action =
    state === "error"
      ? job && <JobAction job={job} />
      : verification_id !== null && (
          <ButtonLink
            tone={state === "verified" ? "primary" : "plain"}
            href={`${pinnedInstanceUrl({ instance_id, verification_id })}&tab=runs`}
          >
            {state === "verified" ? "Review it" : "See the evidence"}
          </ButtonLink>
        );
  return (
    <Notice
      tone={stateTone(state)}
      title={stateWord(state)}
      action={isActive(state) ? <Progress value={progress} label="Progress" className="w-48" /> : action}
    >
      {reason}
    </Notice>
  );
}

function Actions({ candidate: { id, state, origin, changes } }: { candidate: CandidateView }): ReactNode {
  const router = useRouter();
  const again = useMutation(api.candidates.reproduce.mutationOptions());
  const dismiss = useMutation(api.candidates.dismiss.mutationOptions({ onSuccess: () => router.push("/") }));
  if (isActive(state)) return null;
  return (
    <>
      {state !== "verified" && (
        <Button tone="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
          Dismiss
        </Button>
      )}
      <ButtonLink href={`/triage?show=all&id=${id}`}>See it in triage</ButtonLink>
      {(origin === "added" || (origin === "discovered" && changes !== "no_source" && changes !== "unknown")) && (
        <ButtonLink href={`/add?from=${id}`} icon={Pencil}>
          Change the inputs
        </ButtonLink>
      )}
      {state !== "error" && (
        <Button icon={RotateCw} busy={again.isPending} onClick={() => again.mutate({ id })}>
          Run again
        </Button>
      )}
    </>
  );
}

function Candidate({ candidate, job }: { candidate: CandidateView; job: JobView }): ReactNode {
  return (
    <>
      <PageHeader
        title={candidate.title}
        back={{ href: "/", label: "Overview" }}
        actions={<Actions candidate={candidate} />}
      >
        <span className="font-mono text-sm">{candidate.source_label}</span>
      </PageHeader>
      <WorkerNotice />
      {job.cause === "needs_opt_in" ? (
        <OptInNotice retry={<JobAction job={job} />} />
      ) : (
        <Outcome candidate={candidate} />
      )}
      {job.state !== "done" && <LiveLog key={job.id} job={job} />}
      <Timeline candidateId={candidate.id} />
    </>
  );
}

export function CandidatePage({ id }: { id: string }): ReactNode {
  const query = useQuery(
    api.candidates.get.queryOptions({
      input: { id },
      refetchInterval: ({ state }) => pollWhile(isActive(state.data?.state)),
    }),
  );
  return (
    <PageFrame>
      <Loaded query={query}>
        {(candidate) =>
          candidate.job ? (
            <Candidate candidate={candidate} job={candidate.job} />
          ) : (
            redirect(`/triage?show=all&id=${candidate.id}`)
          )
        }
      </Loaded>
    </PageFrame>
  );
}
