import type { UseQueryResult } from "@tanstack/react-query";
import { api, usePolled } from "@/components/api";
import { useMe } from "@/components/platform/accounts/me";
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

export function needsOptIn(status: StatusView | undefined): boolean {
  return status?.sandbox?.kind === "local" && !status.sandbox.chosen_by_setting && !status.allow_unisolated;
}
