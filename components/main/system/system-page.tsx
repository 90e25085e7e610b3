"use client";

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { useMay, useMe } from "@/components/platform/accounts/me";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/modal";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, List, PageFrame, PageHeader } from "@/components/ui/page";
import { StatusIcon } from "@/components/ui/status";
import type { SandboxKind } from "@/server/engine/task";
import type { StatusView } from "@/server/main";
import { allows } from "@/server/platform/rules";

/** It has no data for those who are not curators. */
export function useStatus(): UseQueryResult<StatusView> {
  return usePolled(
    api.system.status.queryOptions({ enabled: allows(useMe().role, "curator") }),
    (data) => data.active_jobs > 0 || !data.sandbox,
  );
}

export function sandboxName(kind: SandboxKind): string {
  return { docker: "Docker", podman: "Podman", local: "Local sandbox" }[kind];
}

function needsOptIn(status: StatusView | undefined): boolean {
  return status?.sandbox?.kind === "local" && !status.sandbox.chosen_by_setting && !status.allow_unisolated;
}

export function WorkerNotice(): ReactNode {
  const { data: status } = useStatus();
  if (status?.awaits_workers && status.active_jobs > 0) {
    return (
      <Notice tone="warn" title="No worker can run tests, so they wait" next={{ href: "/workers", label: "See why" }} />
    );
  }
  return (
    status?.worker_running === false &&
    status.active_jobs > 0 && (
      <Notice tone="warn" title="No worker is running, so queued jobs wait">
        The server restarts its worker by itself. If this stays, look at the terminal where Bugsmith runs.
      </Notice>
    )
  );
}

/**
 * Explains what running with no container means and offers the opt-in, or says that it is in force.
 * `retry` is given where some work waits for it, and is offered once there may be an engine.
 */
export function OptInNotice({ retry }: { retry?: ReactNode }): ReactNode {
  const { data: status } = useStatus();
  const allow = useAction(api.system.allowUnisolated);
  const isAdmin = useMay("admin");
  const sandbox = status?.sandbox;

  if (sandbox && !sandbox.ready) {
    return (
      <Notice tone="warn" title="The container engine is down, so nothing can run">
        {sandbox.detail}
      </Notice>
    );
  }
  if (needsOptIn(status) || retry) {
    return (
      <Notice
        tone="warn"
        title={
          retry
            ? "Could not run: there was no container engine"
            : "There is no container engine, so other people's code won't run yet"
        }
        action={
          <>
            {!needsOptIn(status) && retry}
            {isAdmin && (
              <ConfirmButton
                small
                question="Run any patch or bug directly on this machine?"
                warning="Whenever there is no container engine, uploaded patches and added bugs will run with your account's rights. They can read and change your files, and reach the network. You can withdraw this at any time."
                action="Allow"
                onConfirm={() => allow.mutate({ allow: true })}
              >
                Allow running unisolated…
              </ConfirmButton>
            )}
          </>
        }
      >
        A patch or an added bug is code. With no container it would run as you, with your files and your network.{" "}
        {isAdmin
          ? "Start Docker or Podman, or allow it if you trust everything that is sent here."
          : "An admin can start Docker or Podman, or allow it."}{" "}
        What you send now is kept until then.
      </Notice>
    );
  }
  if (sandbox?.kind !== "local" && !status?.allow_unisolated) return null;

  const withdraw = isAdmin && status?.allow_unisolated && (
    <Button small busy={allow.isPending} onClick={() => allow.mutate({ allow: false })}>
      Withdraw
    </Button>
  );
  return (
    <Notice tone="muted" action={withdraw}>
      {sandbox?.kind === "local"
        ? "Patches and added bugs run unisolated on this machine"
        : "If the engine stops, code will run unisolated on this machine"}
      {status?.allow_unisolated ? ", as the operator allowed." : ", because BUGSMITH_SANDBOX is set to local."}
    </Notice>
  );
}

export function SystemPage(): ReactNode {
  const doctor = useQuery(api.system.doctor.queryOptions({ staleTime: "static", gcTime: 0 }));
  return (
    <PageFrame narrow>
      <PageHeader title="System">
        What works on this machine, what is missing, and how to get it. Scripts can use the{" "}
        <a className="link" href="/api/openapi.json">
          OpenAPI document
        </a>
        .
      </PageHeader>
      <WorkerNotice />
      <OptInNotice />
      <Card
        title="Checks"
        note={doctor.isFetching && "An engine that lacks a base image pulls it now, which can take minutes."}
        actions={
          <Button small icon={RefreshCw} busy={doctor.isFetching} onClick={() => doctor.refetch()}>
            Check again
          </Button>
        }
      >
        <Loaded query={doctor}>
          {({ checks }) => (
            <List of={checks}>
              {({ name, ok, required, detail, fix }) => (
                <li key={name} className="grid gap-x-4 gap-y-1 px-4 py-2.5 text-sm sm:grid-cols-[11rem_1fr]">
                  <span className="flex gap-2 font-medium">
                    <StatusIcon
                      state={ok ? "passed" : required ? "failed" : "error"}
                      label={ok ? "Works" : "Missing"}
                    />
                    {name}
                  </span>
                  <span className="min-w-0 wrap-anywhere">
                    <span className="text-muted">{detail}</span>
                    {fix && <span className="mt-1 block">{fix}</span>}
                  </span>
                </li>
              )}
            </List>
          )}
        </Loaded>
      </Card>
    </PageFrame>
  );
}
