"use client";

import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { CorrectnessCard } from "@/components/grade/confirm/pair";
import { OptInNotice, sandboxName, WorkerNotice } from "@/components/main/system/system-page";
import { JobAction, LiveLog } from "@/components/platform/jobs/job-page";
import { LogButton } from "@/components/release/health/log-button";
import { useInstanceUrl } from "@/components/release/releases/members";
import { WithheldPrediction } from "@/components/release/releases/notices";
import { describeRun, GROUPS, TestName } from "@/components/review/workbench/before-and-after";
import { seconds, TextLink, When } from "@/components/ui/bits";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { Status, stateTone, stateWord } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { PatchViewer } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import { listSome, visible } from "@/server/engine/base";
import type { Repeat } from "@/server/engine/task";
import type { PredictionDetail, PredictionView } from "@/server/grade";
import { isActive } from "@/server/platform/rules";
import { AgentRun } from "./agent-run";
import { Looks, whose } from "./flagged";
import { LocalisationCard } from "./localisation";

const WHOSE: Record<Repeat["of"], string> = { patch: "This patch", gold: "The gold patch" };

function Repeats({ repeats }: { repeats: readonly Repeat[] }): ReactNode {
  if (repeats.length === 0) return null;
  return (
    <Card
      title="The other runs"
      note="A time-out, a kill, or a missing or broken test counts only if it happens again, and not to the gold patch."
    >
      <DataTable rows={repeats}>
        {(column) => [
          column("Run of", "whitespace-nowrap", ({ of }) => WHOSE[of]),
          column("Result", "", ({ passed }) => <Status state={passed ? "passed" : "failed"} />),
          column("What was seen", "w-full text-muted wrap-anywhere max-sm:hidden", ({ reason }) => reason),
          column("Log", "", ({ of, reason, log_blob, duration_ms }) => (
            <LogButton blob={log_blob} title={WHOSE[of]} summary={`${reason} It took ${seconds(duration_ms)}.`}>
              Open
            </LogButton>
          )),
        ]}
      </DataTable>
    </Card>
  );
}

function RequiredTests({ tests }: { tests: PredictionView["tests"] }): ReactNode {
  const failingFirst = tests.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  return (
    <Card title="Required tests" note="From the runner's structured report, not from what the run printed.">
      <DataTable rows={failingFirst} rowClass="align-top">
        {(column) => [
          column("Result", "", ({ status }) => <Status state={status} />),
          column("Test", "w-full", ({ id }) => <TestName id={id} />),
          column("List", "font-mono text-xs text-muted max-sm:hidden", ({ group }) => GROUPS[group][0]),
        ]}
      </DataTable>
    </Card>
  );
}

function Reused({ from }: { from: PredictionDetail["reused_from"] }): ReactNode {
  return (
    <Notice tone="muted">
      This result is reused: the same patch had run on this version, in this environment and with this grader.{" "}
      {from && (
        <TextLink href={`/predictions/${from.prediction_id}`} className="underline">
          See the run of {whose(from)}, from <When at={from.ran_at} />
        </TextLink>
      )}
    </Notice>
  );
}

function Prediction({ prediction }: { prediction: PredictionDetail }): ReactNode {
  const { prediction_id: id, instance_id, submission, state, job, run, tests, repairs, set_aside } = prediction;
  const instanceUrl = useInstanceUrl();
  return (
    <>
      <PageHeader
        title={prediction.title}
        back={
          submission
            ? { href: `/submissions/${submission.id}`, label: submission.name }
            : { href: `/submit?instance=${instance_id}`, label: "Try another patch" }
        }
      >
        <TextLink href={instanceUrl(prediction)}>{instance_id}</TextLink> · <When at={prediction.created_at} />
      </PageHeader>
      <WorkerNotice />
      {job && prediction.cause === "needs_opt_in" ? (
        <OptInNotice retry={<JobAction job={job} />} />
      ) : (
        <Notice
          tone={stateTone(state)}
          title={stateWord(state)}
          action={job && state === "could_not_run" && <JobAction job={job} />}
        >
          {prediction.reason}
        </Notice>
      )}
      {prediction.withheld && <WithheldPrediction hasPatch={prediction.patch_blob !== null} />}
      {prediction.reused && <Reused from={prediction.reused_from} />}
      {prediction.correctness && <CorrectnessCard correctness={prediction.correctness} />}
      {prediction.looks && (
        <Card title="Flagged for a curator" note="Only curators see this. A note doesn't change the score.">
          <Looks id={id} looks={prediction.looks} />
        </Card>
      )}
      {set_aside.length > 0 && (
        <Notice tone="muted">
          The official tests, their runner and what the install makes win, so the patch's changes to{" "}
          {set_aside.join(", ")} were set aside.
        </Notice>
      )}
      {run?.planted?.length ? (
        <Notice tone="muted" title="Some failures in the log are on purpose">
          Bugsmith plants tests that must fail, to see that the patch can't turn a failure into a pass:{" "}
          <span className="font-mono text-xs">{visible(listSome(run.planted))}</span>
        </Notice>
      ) : null}
      {run ? (
        <StoredLog
          blob={run.log_blob}
          title="Test log"
          fileName={`prediction-${id}.log`}
          detail={<span className="max-sm:hidden">{`${sandboxName(run.sandbox)} · ${describeRun(run)}`}</span>}
          className="max-h-[26rem]"
        />
      ) : (
        job && <LiveLog job={job} />
      )}
      {tests.length > 0 && <RequiredTests tests={tests} />}
      <Repeats repeats={prediction.repeats} />
      {prediction.localisation && <LocalisationCard localisation={prediction.localisation} />}
      <AgentRun prediction={prediction} />
      {prediction.patch_blob && (
        <PatchViewer blob={prediction.patch_blob} fileName={`prediction-${id}.patch`}>
          <h2 className="text-base font-semibold text-ink">The patch, as graded</h2>
          {repairs.join(" ")}
        </PatchViewer>
      )}
    </>
  );
}

export function PredictionPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.predictions.get.queryOptions({ input: { id } }), ({ state }) => isActive(state));
  return <LoadedPage query={query}>{(prediction) => <Prediction prediction={prediction} />}</LoadedPage>;
}
