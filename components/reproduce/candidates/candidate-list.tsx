import { Bug } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { pinnedInstanceUrl } from "@/components/api";
import { JobAction } from "@/components/platform/jobs/job-page";
import { Progress, Tag } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Card, Empty, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { OverviewView } from "@/server/main";
import { isActive } from "@/server/platform/rules";

type Candidates = OverviewView["candidates"];

function CandidateRow({ candidate }: { candidate: Candidates[number] }): ReactNode {
  const { id, title, state, source_label, origin, reason, job, decided } = candidate;
  return (
    <li className="relative flex items-start gap-4 px-4 py-2.5 hover:bg-sunken/60">
      <div className="min-w-0 flex-1">
        <Link
          href={state === "verified" ? pinnedInstanceUrl(candidate) : `/candidates/${id}`}
          className="font-medium wrap-anywhere after:absolute after:inset-0"
        >
          {title}
        </Link>
        <p className="mt-0.5 flex items-center gap-2 text-xs text-muted">
          <span className="truncate font-mono">{source_label}</span>
          {origin === "starter" && <Tag>starter</Tag>}
        </p>
        {state !== "verified" && <p className="mt-1 line-clamp-3 text-sm text-muted wrap-anywhere">{reason}</p>}
      </div>
      <div className="flex w-30 shrink-0 flex-col items-end gap-2 pt-0.5">
        <Status state={(state === "verified" && decided) || state} />
        {isActive(state) && candidate.progress > 0 && (
          <Progress value={candidate.progress} label={title} className="w-full" />
        )}
        {state === "error" && job && (
          <span className="relative">
            {(job.cause === "bad_input" || job.cause === "unsupported") && origin === "added" ? (
              <ButtonLink small href={`/add?from=${id}`}>
                Change the inputs
              </ButtonLink>
            ) : (
              <JobAction job={job} />
            )}
          </span>
        )}
      </div>
    </li>
  );
}

interface CandidateListProps {
  /** One page of them. */
  candidates: Candidates;
  total: number;
  underWay: number;
  children: ReactNode;
}

export function CandidateList({ candidates, total, underWay, children }: CandidateListProps): ReactNode {
  // What a curator added or kept comes first, newest at the top; the starter set keeps the order that it runs in.
  const ordered = [
    ...candidates.filter(({ origin }) => origin !== "starter").reverse(),
    ...candidates.filter(({ origin }) => origin === "starter"),
  ];
  return (
    <Card
      id="candidates"
      title="Candidates"
      actions={
        underWay > 0 && (
          <span className="text-sm text-muted tabular-nums">
            {total - underWay} of {total} finished
          </span>
        )
      }
    >
      {total === 0 ? (
        <Empty icon={Bug} title="Nothing to reproduce yet" action={<ButtonLink href="/add">Add a bug</ButtonLink>}>
          Verify the starter set, keep a candidate in triage, or add a bug from a fix commit or two releases.
        </Empty>
      ) : (
        <List of={ordered}>{(candidate) => <CandidateRow key={candidate.id} candidate={candidate} />}</List>
      )}
      {children}
    </Card>
  );
}
