"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { DownloadPanel } from "@/components/release/downloads/download-panel";
import { ErrataNotices } from "@/components/release/health/errata";
import { ReleaseHealth } from "@/components/release/health/release-health";
import { ReleaseImages } from "@/components/release/images/images";
import { When } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Loaded, LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { StatusIcon, stateWord } from "@/components/ui/status";
import { plural } from "@/server/engine/base";
import type { SubmissionSummary } from "@/server/grade";
import { controlHolds } from "@/server/grade/rules";
import { ReleaseHub } from "./hub";
import { Members, ReleaseDifference } from "./members";
import { ReleaseSeal } from "./notices";

function ControlRow({ submission }: { submission: SubmissionSummary }): ReactNode {
  const { id, control, state, resolved, total } = submission;
  return (
    <li>
      <Link href={`/submissions/${id}`} className="flex gap-2.5 px-4 py-2.5 text-sm -outline-offset-2 hover:bg-sunken">
        <span className="pt-0.5">
          <StatusIcon
            state={
              state !== "graded"
                ? state
                : controlHolds({ control, total, resolved: resolved ?? 0 })
                  ? "passed"
                  : "failed"
            }
          />
        </span>
        <span className="flex-1">
          <span className="font-medium">{control === "gold" ? "Gold patches" : "Empty patches"}</span>
          <span className="block text-xs text-muted">Must resolve {control === "gold" ? "everything" : "nothing"}</span>
        </span>
        <span className="font-medium tabular-nums">
          {state === "graded" ? `${resolved} of ${total}` : stateWord(state)}
        </span>
      </Link>
    </li>
  );
}

function Controls({ release }: { release: string }): ReactNode {
  const query = usePolled(api.submissions.summaries.queryOptions({ input: { release, only: "controls" } }), (all) =>
    all.some((each) => each.state === "grading"),
  );
  return (
    <Card title="Controls" note="Graded exactly as a submission is.">
      <Loaded query={query}>
        {(all) => (
          <ul className="divide-y">
            {all
              .toReversed()
              .map((submission) => submission.control && <ControlRow key={submission.id} submission={submission} />)}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

export function ReleasePage({ name }: { name: string }): ReactNode {
  const query = useQuery(api.releases.get.queryOptions({ input: { name } }));
  return (
    <LoadedPage query={query}>
      {(release) => (
        <>
          <PageHeader
            title={`${release.bench.name} ${name}`}
            back={{ href: "/releases", label: "Releases" }}
            actions={
              <>
                <ButtonLink href={`/leaderboard?release=${name}`}>Leaderboard</ButtonLink>
                <ButtonLink tone="primary" href={`/submit?release=${name}`}>
                  Submit predictions
                </ButtonLink>
              </>
            }
          >
            {release.imported ? "Imported" : "Published"} <When at={release.created_at} />
            {release.published_by && ` by ${release.published_by}`}
          </PageHeader>
          <ReleaseSeal release={release} />
          {release.imported && (
            <Notice tone="muted" title="Imported from another installation">
              Its test lists are as its file gave them, and its reviews stayed behind. The controls below run here.
            </Notice>
          )}
          <ErrataNotices release={name} />
          <div className="grid items-start gap-5 md:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
            <DownloadPanel name={name} />
            <Controls release={name} />
          </div>
          <Card
            title={plural(release.instances, "instance")}
            note="Each opens as it was released."
            actions={
              <ButtonLink small href={`/instances?release=${name}`}>
                Search and filter
              </ButtonLink>
            }
          >
            <Members members={release.members} />
          </Card>
          <ReleaseHealth release={name} />
          <ReleaseDifference name={name} />
          <ReleaseHub name={name} />
          <ReleaseImages release={release} />
        </>
      )}
    </LoadedPage>
  );
}
