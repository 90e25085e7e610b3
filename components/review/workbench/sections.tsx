import clsx from "clsx";
import { FlaskConical, Pencil, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAction } from "@/components/api";
import { Facts, OutsideLink, Tag, TextLink, When } from "@/components/ui/bits";
import { ActionButton, Button, ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/panes";
import { Status } from "@/components/ui/status";
import { visible } from "@/server/engine/base";
import { isActive } from "@/server/platform/rules";
import type { InstanceView, ReviewView } from "@/server/review";
import { QUESTION_NAMES, QUESTIONS, type Rubric } from "@/server/review/rules";

function OtherVersion({ other }: { other: InstanceView["other_versions"][number] }): ReactNode {
  const { version, state, candidate_id } = other;
  const restore = useAction(api.rounds.retry, { opens: () => `/candidates/${candidate_id}` });
  return (
    <li className="flex flex-wrap items-center gap-x-2">
      <TextLink href={`/candidates/${candidate_id}`} className="font-mono text-xs">
        {version.slice(0, 7)}
      </TextLink>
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

export function OtherVersions({ instance }: { instance: InstanceView }): ReactNode {
  // The drafts that failed on the way to this one are among its rounds.
  const others = instance.other_versions.filter(
    ({ state, candidate_id }) =>
      candidate_id !== instance.candidate_id || (state !== "error" && state !== "not_reproduced"),
  );
  if (!instance.is_current || others.length === 0) return null;
  return (
    <Section title="Other versions">
      <ul className="space-y-1">
        {others.map((other) => (
          <OtherVersion key={other.version} other={other} />
        ))}
      </ul>
    </Section>
  );
}

export function Rerun({ instance }: { instance: InstanceView }): ReactNode {
  const { instance_id: id, job, verification, verified, origin, candidate_id } = instance;
  const isUnderWay = isActive(job?.state);
  return (
    <>
      {verification && job && job.id !== verification.job_id && (
        <p className="mt-2 text-xs text-muted">
          <TextLink href={`/jobs/${job.id}`}>A newer verification</TextLink>{" "}
          {isUnderWay ? "is under way." : "could not run."}
        </p>
      )}
      <div className="mt-3 flex flex-wrap gap-2">
        <ActionButton action={api.instances.verify} input={{ id }} small icon={RotateCw} busy={isUnderWay}>
          {isUnderWay ? "Verifying" : job ? "Verify again" : "Verify here"}
        </ActionButton>
        {!verified && !isUnderWay && origin === "added" && (
          <ButtonLink small icon={Pencil} href={`/add?from=${candidate_id}`}>
            Change the inputs
          </ButtonLink>
        )}
        {verified && (
          <ButtonLink prefetch={false} small icon={FlaskConical} href={`/submit?instance=${id}`}>
            Try a patch
          </ButtonLink>
        )}
      </div>
    </>
  );
}

function Answers({ rubric }: { rubric: Rubric }): ReactNode {
  return (
    <p className="mt-1 flex flex-wrap gap-x-2.5 text-xs">
      {QUESTION_NAMES.map((name) => {
        const { label, question, answers } = QUESTIONS[name];
        const [, short, meaning] = answers.find(([value]) => value === rubric[name]) ?? [];
        return (
          short && (
            <span key={name} title={`${question} ${meaning}`}>
              <span className="text-muted">{label}</span> {short}
            </span>
          )
        );
      })}
    </p>
  );
}

export function ReviewList({ reviews, onUndo }: { reviews: readonly ReviewView[]; onUndo?(): void }): ReactNode {
  const ruling = reviews.find(({ kind, standing }) => kind === "adjudication" && standing === "stands");
  const mine = reviews.find(({ is_mine, standing }) => is_mine && standing !== "taken_back");
  const undoable = !ruling || ruling === mine ? mine : undefined;
  return (
    <ul className="space-y-3 text-sm">
      {reviews.map((review) => (
        <li key={review.id} className={clsx("wrap-anywhere", review.standing !== "stands" && "text-muted")}>
          <div className="flex items-center gap-1.5">
            <Status state={review.decision === "approve" ? "approved" : "rejected"} />
            {review.kind === "adjudication" && <Tag>ruling</Tag>}
            {review.standing !== "stands" && <Tag>{review.standing === "replaced" ? "outdated" : "taken back"}</Tag>}
            {review === undoable && onUndo && (
              <Button tone="quiet" small className="-my-1 -mr-2 ml-auto" onClick={onUndo}>
                Undo
              </Button>
            )}
          </div>
          <p className="flex flex-wrap gap-x-2 text-xs text-muted">
            <span>{review.reviewer}</span> <When at={review.created_at} />
            {review.imported_from && <span>from {review.imported_from}</span>}
          </p>
          {review.rubric && <Answers rubric={review.rubric} />}
          {review.note && <p className="mt-1 whitespace-pre-wrap">{visible(review.note)}</p>}
        </li>
      ))}
    </ul>
  );
}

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

export function About({ instance }: { instance: InstanceView }): ReactNode {
  const { content, version, candidate_id, released_in } = instance;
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
          <TextLink
            href={`/candidates/${candidate_id}`}
            className="font-mono text-xs"
            title="How this version was made"
          >
            {version.slice(0, 12)}
          </TextLink>
        ),
        "In bench":
          released_in.length > 0 &&
          released_in.map(({ release, split, version: released }) => (
            <span key={release} className="block">
              <TextLink href={`/releases/${release}`}>{release}</TextLink>, {split}
              {released !== version && " (another version)"}
            </span>
          )),
      }}
    />
  );
}
