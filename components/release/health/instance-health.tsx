import { HeartPulse } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { api, client, useAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { seconds, Tag, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, Nothing } from "@/components/ui/page";
import { Status, StatusIcon } from "@/components/ui/status";
import { useFirst } from "@/components/ui/table";
import { isActive } from "@/server/platform/rules";
import type { CheckView } from "@/server/release";
import { ErrataCard, ReasonDialog } from "./errata";
import { LogButton } from "./log-button";

const STEPS = {
  build: ["Build failed", "Built"],
  gold: ["Gold did not resolve", "Gold resolved"],
  empty: ["Empty resolved", "Empty did not resolve"],
} as const;

function Step({ step }: { step: CheckView["steps"][number] }): ReactNode {
  const { kind, ok, reason, log_blob, sandbox, duration_ms } = step;
  const words = STEPS[kind][ok ? 1 : 0];
  const label = (
    <>
      {words}
      <StatusIcon state={ok ? "passed" : "failed"} label={ok ? "as it should" : "wrong"} />
    </>
  );
  if (!log_blob) return <span className="inline-flex h-7 items-center gap-1.5 px-2 text-xs text-muted">{label}</span>;
  return (
    <LogButton blob={log_blob} title={words} summary={`${reason} It took ${seconds(duration_ms)} (${sandbox}).`}>
      {label}
    </LogButton>
  );
}

export function CheckList({ checks }: { checks: readonly CheckView[] }): ReactNode {
  const hasVersions = new Set(checks.map(({ version }) => version)).size > 1;
  const hasHiddenLogs = checks.some(({ steps }) => steps.some(({ log_blob }) => !log_blob));
  return (
    <ul className="divide-y">
      {checks.map(({ id, job_id, at, state, reason, version, steps }) => (
        <li
          key={`${id}-${job_id}-${at}`}
          className="grid gap-x-4 gap-y-1 px-4 py-3 text-sm sm:grid-cols-[9.5rem_minmax(0,1fr)]"
        >
          <div>
            <Status state={state} />
            <p className="text-xs text-muted">
              <When at={at} />
            </p>
            {hasVersions && <Tag>{version.slice(0, 12)}</Tag>}
          </div>
          <div className="space-y-2">
            <p className="wrap-anywhere">
              {reason} <span className="text-muted">{steps.find(({ ok }) => !ok)?.reason}</span>
            </p>
            <div className="flex flex-wrap gap-1.5 empty:hidden">
              {steps.map((step, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: a check's steps never change
                <Step key={index} step={step} />
              ))}
              {id === null && job_id !== null && (
                <ButtonLink small href={`/jobs/${job_id}`}>
                  Open its log
                </ButtonLink>
              )}
            </div>
          </div>
        </li>
      ))}
      {hasHiddenLogs && (
        <li className="px-4 py-2.5 text-xs text-muted">
          The logs of builds, and all those of a sealed instance, are for curators only.
        </li>
      )}
    </ul>
  );
}

const FIRST_SHOWN = 5;

/** An instance's health history and errata. `release` says which of its versions a curator acts on. */
export function InstanceHealth({ id, release }: { id: string; release?: string }): ReactNode {
  const isCurator = useMay("curator");

  const query = usePolled(api.health.instance.queryOptions({ input: { id } }), ({ checks }) =>
    checks.some((each) => isActive(each.state)),
  );
  // The card is not there yet when the browser looks for what the address names.
  useEffect(() => {
    if (query.isSuccess && window.location.hash === "#health") document.getElementById("health")?.scrollIntoView();
  }, [query.isSuccess]);
  const check = useAction(api.health.check);
  const [checks, showAll] = useFirst(query.data?.checks ?? [], "check", FIRST_SHOWN);
  const isChecking = check.isPending || query.data?.checks.some(({ state }) => isActive(state));
  const actions = (
    <>
      <ReasonDialog
        title="Write an erratum"
        label="What is wrong with it"
        action="Publish the erratum"
        send={(reason) => client.errata.write({ instance_id: id, release, reason })}
      />
      <Button icon={HeartPulse} busy={isChecking} onClick={() => check.mutate({ release, instances: [id] })}>
        Check now
      </Button>
    </>
  );
  return (
    <>
      <Card
        id="health"
        title="Health"
        note="Each check builds it from scratch, and grades the gold and the empty patch."
        actions={isCurator && actions}
      >
        <Loaded query={query}>
          {() =>
            checks.length > 0 ? (
              <CheckList checks={checks} />
            ) : (
              <Nothing>It has not been checked since its release.</Nothing>
            )
          }
        </Loaded>
        {showAll}
      </Card>
      <ErrataCard instance={id} />
    </>
  );
}
