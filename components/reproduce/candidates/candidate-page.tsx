"use client";

import { Pencil, RotateCw } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { api, pinnedInstanceUrl, useAction, usePolled } from "@/components/api";
import { OptInNotice, WorkerNotice } from "@/components/main/system/system-page";
import { JobAction, LiveLog } from "@/components/platform/jobs/job-page";
import { Timeline } from "@/components/reproduce/rounds/timeline";
import { Progress } from "@/components/ui/bits";
import { ActionButton, Button, ButtonLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { stateTone, stateWord } from "@/components/ui/status";
import type { CandidateView } from "@/server/collect";
import type { JobView } from "@/server/platform";
import { isActive } from "@/server/platform/rules";

function Outcome({ candidate }: { candidate: CandidateView }): ReactNode {
  const { state, reason, progress, instance_id, verification_id, job } = candidate;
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
  const dismiss = useAction(api.candidates.dismiss, { opens: () => "/" });
  if (isActive(state)) return null;
  return (
    <>
      {state !== "verified" && (
        <Button tone="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
          Dismiss
        </Button>
      )}
      <ButtonLink href={`/triage?show=all&id=${id}`}>See it in triage</ButtonLink>
      {(origin === "added" ||
        origin === "mined" ||
        (origin === "discovered" && changes !== "no_source" && changes !== "unknown")) && (
        <ButtonLink href={`/add?from=${id}`} icon={Pencil}>
          Change the inputs
        </ButtonLink>
      )}
      {state !== "error" && (
        <ActionButton action={api.candidates.reproduce} input={{ id }} icon={RotateCw}>
          Run again
        </ActionButton>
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
  const query = usePolled(api.candidates.get.queryOptions({ input: { id } }), ({ state }) => isActive(state));
  return (
    <LoadedPage query={query}>
      {(candidate) =>
        candidate.job ? (
          <Candidate candidate={candidate} job={candidate.job} />
        ) : (
          redirect(`/triage?show=all&id=${candidate.id}`)
        )
      }
    </LoadedPage>
  );
}
