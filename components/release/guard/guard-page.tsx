"use client";

import type { ReactNode } from "react";
import { api, usePolled } from "@/components/api";
import { JobAction, LiveLog } from "@/components/platform/jobs/job-page";
import { LogButton } from "@/components/release/health/log-button";
import { When } from "@/components/ui/bits";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, List, PageHeader } from "@/components/ui/page";
import { Status, stateTone, stateWord } from "@/components/ui/status";
import { isActive } from "@/server/platform/rules";
import type { GuardView } from "@/server/release";
import type { GuardResult } from "@/server/release/rules";

function Result({ result: { instance_id, title, state, reason, notes, logs } }: { result: GuardResult }): ReactNode {
  return (
    <li className="grid gap-x-4 gap-y-1 px-4 py-3 text-sm sm:grid-cols-[9.5rem_minmax(0,1fr)]">
      <div>
        <Status state={state} />
      </div>
      <div className="space-y-2 wrap-anywhere">
        <div>
          <p className="font-medium">{title}</p>
          <p className="font-mono text-xs text-muted">{instance_id}</p>
        </div>
        <p>{reason}</p>
        {notes.map((note) => (
          <p key={note} className="text-muted">
            {note}
          </p>
        ))}
        <div className="flex flex-wrap gap-1.5 empty:hidden">
          {logs.map((log) => (
            <LogButton key={log.title + log.log_blob} blob={log.log_blob} title={`${log.title}: ${instance_id}`}>
              {log.title}
            </LogButton>
          ))}
        </div>
      </div>
    </li>
  );
}

function Guard({ guard }: { guard: GuardView }): ReactNode {
  const { repo, place, ref, commit, tests_from, state, passed, strict, reason, results, job, created_at } = guard;
  const failsAsStrict = state === "incomplete" && strict && !passed;
  return (
    <>
      <PageHeader
        title={`${repo} at ${commit?.slice(0, 12) ?? ref}`}
        back={{ href: "/guard", label: "Guard a commit" }}
      >
        {ref} of {place}, against {tests_from} · <When at={created_at} />
      </PageHeader>
      <Notice
        tone={failsAsStrict ? "bad" : stateTone(state)}
        title={stateWord(state)}
        action={job && !isActive(job.state) && <JobAction job={job} />}
      >
        {reason} {failsAsStrict && "It was asked to fail if a test no longer runs."}
      </Notice>
      {results.length > 0 ? (
        <Card title="Released bugs" note="Only the tests that showed a bug decide whether it is back.">
          <List of={results}>{(result) => <Result key={result.instance_id} result={result} />}</List>
        </Card>
      ) : (
        job && <LiveLog job={job} />
      )}
    </>
  );
}

export function GuardPage({ id }: { id: number }): ReactNode {
  const query = usePolled(api.guards.get.queryOptions({ input: { id } }), ({ state }) => isActive(state));
  return <LoadedPage query={query}>{(guard) => <Guard guard={guard} />}</LoadedPage>;
}
