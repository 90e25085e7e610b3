"use client";

import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Pencil, RotateCw } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { isActive } from "@/server/domain/states";
import type { InstanceView } from "@/server/views/instances";
import { api } from "../api";
import { Facts, OutsideLink, When } from "../ui/bits";
import { Button, ButtonLink } from "../ui/button";
import { Notice } from "../ui/notice";
import { Section } from "../ui/panes";
import { Status } from "../ui/status";
import { Decide } from "./decide";
import { Findings } from "./findings";

/** Wraps after its slash, rather than in the middle of a word. */
function ScopedName({ name }: { name: string }): ReactNode {
  const afterSlash = name.indexOf("/") + 1;
  return (
    <>
      {name.slice(0, afterSlash)}
      <span className="inline-block">{name.slice(afterSlash)}</span>
    </>
  );
}

function About({ instance: { content, version, candidate_id, released_in } }: { instance: InstanceView }): ReactNode {
  const { source } = content;
  const commit = source.fix_commit && <span className="font-mono text-xs">{source.fix_commit.slice(0, 7)}</span>;
  return (
    <Facts
      facts={{
        Repository: <ScopedName name={content.repo} />,
        Package: source.kind !== "git" && <ScopedName name={source.package} />,
        Releases: source.kind !== "git" && `${source.buggy} → ${source.fixed}`,
        Report: content.issue_url && (
          <OutsideLink href={content.issue_url}>
            {content.issue_url.replace(/^https?:\/\/(github\.com\/[^/]+\/[^/]+\/)?/, "")}
          </OutsideLink>
        ),
        "Pull request": content.pull && `#${content.pull}`,
        "Fix commit": commit,
        [source.kind !== "git" ? "Published" : "Committed"]: content.fixed_at.slice(0, 10),
        Licence: content.licence ?? "Not known",
        Version: (
          <Link
            href={`/candidates/${candidate_id}`}
            className="link font-mono text-xs"
            title="How this version was made"
          >
            {version.slice(0, 12)}
          </Link>
        ),
        "In bench":
          released_in.length > 0 &&
          released_in.map(({ release, split, version: released }) => (
            <span key={release} className="block">
              <Link href={`/releases/${release}`} className="link">
                {release}
              </Link>
              , {split}
              {released !== version && " (another version)"}
            </span>
          )),
      }}
    />
  );
}

function Rerun({
  instance: { instance_id: id, job, verification, verified, origin, candidate_id },
}: {
  instance: InstanceView;
}): ReactNode {
  const verify = useMutation(api.instances.verify.mutationOptions());
  const isUnderWay = isActive(job?.state);
  return (
    <>
      {verification && job && job.id !== verification.job_id && (
        <p className="mt-2 text-xs text-muted">
          <Link href={`/jobs/${job.id}`} className="link">
            A newer verification
          </Link>{" "}
          {isUnderWay ? "is under way." : "could not run."}
        </p>
      )}
      <div className="mt-3 flex flex-wrap gap-2">
        <Button small icon={RotateCw} busy={verify.isPending || isUnderWay} onClick={() => verify.mutate({ id })}>
          {isUnderWay ? "Verifying" : "Verify again"}
        </Button>
        {!verified && !isUnderWay && origin === "added" && (
          <ButtonLink small icon={Pencil} href={`/add?from=${candidate_id}`}>
            Change the inputs
          </ButtonLink>
        )}
        {verified && (
          <ButtonLink small icon={FlaskConical} href={`/submit?instance=${id}`}>
            Try a patch
          </ButtonLink>
        )}
      </div>
    </>
  );
}

function OtherVersion({
  other: { version, state, candidate_id },
}: {
  other: InstanceView["other_versions"][number];
}): ReactNode {
  const router = useRouter();
  const restore = useMutation(
    api.rounds.retry.mutationOptions({ onSuccess: () => router.push(`/candidates/${candidate_id}`) }),
  );
  return (
    <li className="flex flex-wrap items-center gap-x-2">
      <Link href={`/candidates/${candidate_id}`} className="link font-mono text-xs">
        {version.slice(0, 7)}
      </Link>
      <Status state={state} />
      <Button
        tone="quiet"
        small
        className="-mr-2 ml-auto"
        title="Make it the current version, and verify it again"
        busy={restore.isPending}
        onClick={() => restore.mutate({ id: candidate_id, stage: "verify", version })}
      >
        Restore
      </Button>
    </li>
  );
}

export function DecisionPane({ instance }: { instance: InstanceView }): ReactNode {
  // The drafts that failed on the way to this one are among its rounds.
  const others = instance.other_versions.filter(
    ({ state, candidate_id }) =>
      candidate_id !== instance.candidate_id || (state !== "error" && state !== "not_reproduced"),
  );
  return (
    <aside aria-label="Decision" className="overflow-y-auto bg-panel max-lg:border-t lg:border-l">
      <Section title="Decision">
        {instance.is_current ? (
          <Decide instance={instance} />
        ) : (
          <Notice tone="accent" title="This is earlier evidence">
            <Link href={`/review/${instance.instance_id}`} className="link">
              Open the current version
            </Link>{" "}
            to decide.
          </Notice>
        )}
        <ul aria-label="Reviews" className="space-y-3 text-sm not-empty:mt-4">
          {instance.reviews.map(({ id, decision, reviewer, note, created_at }) => (
            <li key={id} className="wrap-anywhere">
              <Status state={decision === "approve" ? "approved" : "rejected"} />
              <p className="text-xs text-muted">
                {reviewer} · <When at={created_at} />
              </p>
              {note && <p className="mt-1 whitespace-pre-wrap">{note}</p>}
            </li>
          ))}
        </ul>
      </Section>
      <Section title="What verification found">
        <Findings instance={instance} />
        {instance.is_current && <Rerun instance={instance} />}
      </Section>
      {instance.is_current && others.length > 0 && (
        <Section title="Other versions">
          <ul className="space-y-1">
            {others.map((other) => (
              <OtherVersion key={other.version} other={other} />
            ))}
          </ul>
        </Section>
      )}
      <Section title="About">
        <About instance={instance} />
      </Section>
    </aside>
  );
}
