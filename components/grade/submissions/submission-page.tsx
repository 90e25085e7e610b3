"use client";

import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { api, blobUrl, usePolled } from "@/components/api";
import { ManageEntry } from "@/components/grade/systems/manage-entry";
import { OptInNotice, WorkerNotice } from "@/components/main/system/system-page";
import { useMay } from "@/components/platform/accounts/me";
import { Progress, TextLink, When } from "@/components/ui/bits";
import { ActionButton, ButtonLink, DownloadLink } from "@/components/ui/button";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { dollars, listSome, percent, plural } from "@/server/engine/base";
import type { LocalisationRate, SubmissionDetail, SubmissionView, UnfinishedRun } from "@/server/grade";
import { boardUrl } from "@/server/grade/rules";
import { isActive, USAGE_FIELDS } from "@/server/platform/rules";
import { SystemCard, USAGE_LOOKS } from "./agent-run";
import { Results } from "./results";

function RetrySubmission({ id }: { id: number }): ReactNode {
  return (
    <ActionButton action={api.submissions.retry} input={{ id }} small icon={RotateCw}>
      Retry
    </ActionButton>
  );
}

export function progressOf({ id, name, state, total, results, may_manage }: SubmissionView): UnfinishedRun | null {
  if (state === "graded") return null;
  const left = results.filter((result) => (state === "grading" ? isActive(result.state) : result.state === state));
  return { id, name, state, total, may_manage, left: left.length, reason: left[0]?.reason ?? null };
}

/** A run with no rate yet: how far it has got, or why it could not run. */
export function Unfinished({ run, isNamed }: { run: UnfinishedRun; isNamed?: boolean }): ReactNode {
  const { id, name, state, total, left, reason, may_manage } = run;
  const open = isNamed && (
    <ButtonLink href={`/submissions/${id}`} small>
      Open
    </ButtonLink>
  );
  if (state === "grading") {
    return (
      <Notice
        tone="accent"
        title={isNamed ? `${name} is being graded` : "Grading"}
        action={open || <Progress value={1 - left / total} label="Grading" className="w-48" />}
      >
        {total - left} of {total} finished.
      </Notice>
    );
  }
  const actions = (
    <>
      {open}
      {may_manage && <RetrySubmission id={id} />}
    </>
  );
  return (
    <Notice
      tone="warn"
      title={`${isNamed ? `${name}: ` : ""}${left} of ${total} could not run, so there is no rate yet`}
      action={actions}
    >
      {reason}
    </Notice>
  );
}

function Rate({
  label,
  rate: { located, total, rate, unmeasured },
}: {
  label: string;
  rate: LocalisationRate;
}): ReactNode {
  return (
    <div>
      <dt className="text-sm text-muted">{label}</dt>
      <dd className="text-xl font-semibold tabular-nums">{rate === null ? "Not measured" : percent(rate)}</dd>
      {rate !== null && (
        <dd className="text-sm text-muted tabular-nums">
          {located} of {total}
          {unmeasured > 0 && `; ${unmeasured} sealed or not measured`}
        </dd>
      )}
    </div>
  );
}

function usageFacts({ usage, stated_cost_usd, total, missing }: SubmissionDetail): Record<string, string | null> {
  const facts = USAGE_FIELDS.map((field) => {
    const [label, format] = USAGE_LOOKS[field];
    const sum = usage[field];
    const isPartial = sum && sum.predictions < total - missing;
    return [label, sum && format(sum.total) + (isPartial ? `, for ${plural(sum.predictions, "prediction")}` : "")];
  });
  return { "Stated total": stated_cost_usd === null ? null : dollars(stated_cost_usd), ...Object.fromEntries(facts) };
}

function SubmissionSummary({ submission }: { submission: SubmissionDetail }): ReactNode {
  const { agent, model, configuration, localisation, state } = submission;
  const facts = { Agent: agent, Model: model, ...usageFacts(submission) };
  return (
    <div className="grid items-start gap-5 md:grid-cols-2">
      <Card title="Localisation" note="How often a patch touches all the places that the gold patch does.">
        {state === "graded" ? (
          <dl className="grid grid-cols-2 gap-4 px-4 py-3">
            <Rate label="Files" rate={localisation.file} />
            <Rate label="Functions" rate={localisation.function} />
          </dl>
        ) : (
          <p className="px-4 py-3 text-sm text-muted">Shown once everything has run.</p>
        )}
      </Card>
      <SystemCard note="As its submitter reported it." facts={facts} configuration={configuration} />
    </div>
  );
}

export function scopeOf({ release, split }: Pick<SubmissionView, "release" | "split">): string {
  return split ? `the ${split} split of ${release}` : release;
}

const HIDDEN = {
  private: "Private: only its submitter and the curators see it.",
  withdrawn: "Withdrawn: it is on no board, and only its submitter and the curators see it.",
};

function Submission({ submission }: { submission: SubmissionDetail }): ReactNode {
  const { id, name, release, split, state, resolved, total, results, ignored_ids, file_blob, carried_from, missing } =
    submission;
  const { visibility } = submission;
  const progress = progressOf(submission);
  const isCurator = useMay("curator");
  return (
    <>
      <PageHeader
        title={name}
        back={
          submission.control || !submission.may_manage
            ? { href: `/releases/${release}`, label: `Release ${release}` }
            : { href: "/submit", label: "Submit" }
        }
        actions={
          <>
            {submission.may_manage && !submission.control && <ManageEntry name={name} />}
            <ButtonLink
              tone={state === "graded" ? "primary" : "plain"}
              href={boardUrl({ name: release, split: split ?? undefined, private: visibility === "private" })}
            >
              See the leaderboard
            </ButtonLink>
          </>
        }
      >
        {state === "graded" && total > 0 && (
          <strong className="font-semibold text-ink">{percent(resolved / total)} resolved · </strong>
        )}
        Submission {id}, on {scopeOf(submission)} · <When at={submission.created_at} />
      </PageHeader>
      <WorkerNotice />
      {visibility !== "public" && <Notice tone="accent">{HIDDEN[visibility]}</Notice>}
      {isCurator && results.some((result) => result.cause === "needs_opt_in") ? (
        <OptInNotice retry={<RetrySubmission id={id} />} />
      ) : (
        progress && <Unfinished run={progress} />
      )}
      {ignored_ids.length > 0 && (
        <Notice tone="muted">
          {plural(ignored_ids.length, "id in the file is", "ids in the file are")} not in {scopeOf(submission)}, and so
          not graded: {listSome(ignored_ids)}.
        </Notice>
      )}
      {carried_from && (
        <Notice tone="muted">
          Carried over from{" "}
          <TextLink href={`/submissions/${carried_from.id}`} className="underline">
            submission {carried_from.id}, on {carried_from.release}
          </TextLink>
          . Results are reused where nothing changed.
          {missing > 0 && ` It has no prediction for ${plural(missing, "instance")} of ${release}.`}
        </Notice>
      )}
      {!submission.control && <SubmissionSummary submission={submission} />}
      <Card
        title={state === "graded" ? `Resolved ${resolved} of ${total}` : "Results so far"}
        actions={
          <>
            {file_blob && (
              <DownloadLink tone="quiet" small href={blobUrl(file_blob, `submission-${id}.txt`)}>
                Uploaded file
              </DownloadLink>
            )}
            <DownloadLink tone="quiet" small href={`/api/v1/submissions/${id}/report`} download={`report-${id}.json`}>
              Run report
            </DownloadLink>
          </>
        }
      >
        <Results results={results} />
      </Card>
    </>
  );
}

export function SubmissionPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.submissions.get.queryOptions({ input: { id } }), ({ state }) => state === "grading");
  return <LoadedPage query={query}>{(submission) => <Submission submission={submission} />}</LoadedPage>;
}
